// Command sdkagents is a small agent on each maker's Go SDK. It knows nothing of
// playhead. Its arguments are a client and a model. It does one job with whole
// answers and one with streams, and prints the last answer of each.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
)

const prompt = "Run a command."

type job func(ctx context.Context, model string, stream bool) (string, error)

func main() {
	jobs := map[string]job{"anthropic": askAnthropic, "openai": askOpenAI, "google": askGoogle, "converse": askBedrock}
	for _, stream := range []bool{false, true} {
		text, err := jobs[os.Args[1]](context.Background(), os.Args[2], stream)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(text)
	}
}

func schema() map[string]any {
	return map[string]any{"type": "object", "properties": map[string]any{"command": map[string]any{"type": "string"}}}
}

func bash(command string) string {
	output, err := exec.Command("sh", "-c", command).Output()
	if err != nil {
		log.Fatal(err)
	}
	return string(output)
}
