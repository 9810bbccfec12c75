package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/playhead/playhead/internal/termout"
)

// Agent is the demo's coding agent. It asks the model at ANTHROPIC_BASE_URL
// what to do, and runs its commands in the working folder until it is done.
func Agent(ctx context.Context, stdout io.Writer) error {
	baseURL := os.Getenv("ANTHROPIC_BASE_URL")
	if _, err := os.Stat(markerFile); err != nil || baseURL == "" {
		return errors.New("this agent works only inside `playhead demo`")
	}
	out := screen{stdout}
	out.print(termout.Magenta, "> "+prompt+"\n\n")

	history := []message{{Role: "user", Content: []block{{Type: "text", Text: prompt}}}}
	for {
		answer, err := ask(ctx, baseURL, history, out)
		if err != nil {
			return fmt.Errorf("ask the model: %w", err)
		}
		var results []block
		for _, part := range answer {
			if part.Type == "tool_use" {
				results = append(results, runTool(ctx, part, out))
			}
		}
		fmt.Fprintln(stdout)
		if results == nil {
			return nil
		}
		history = append(history, message{Role: "assistant", Content: answer}, message{Role: "user", Content: results})
	}
}

// runTool runs a command. A failure is a result like any other, for the model
// to deal with.
func runTool(ctx context.Context, call block, out screen) block {
	var input struct{ Command string }
	var output []byte
	err := json.Unmarshal(call.Input, &input)
	if err == nil {
		out.command(input.Command)
		output, err = exec.CommandContext(ctx, "sh", "-c", input.Command).CombinedOutput()
	}
	if err != nil {
		output = fmt.Appendln(output, err)
	}
	out.output(string(output))
	return block{Type: "tool_result", ToolUseID: call.ID, Content: string(output), IsError: err != nil}
}
