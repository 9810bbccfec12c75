package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

func TestRealAgentsFork(t *testing.T) {
	const words = "Greet them in French instead."
	test := func(t *testing.T, agent realAgent) {
		job := newGreetingJob(t, agent)
		french := scripted.Greeting()
		french.Steps[2].Command, french.Last = "cat README.md hello.txt > both.txt; echo bonjour > hello.txt", "FINI"
		job.model.Strict, job.model.Script.Cue, job.model.Script.Detour = true, words, &french
		job.MustRun(slices.Concat([]string{"record", "--name", "job", "--", agent.program}, agent.headless)...)
		recorded, before := job.show(t, "job"), len(modelCalls(job.model))

		job.WriteFile("README.md", "# Changed since\n")
		if err := os.Remove(filepath.Join(job.Dir, "hello.txt")); err != nil {
			t.Fatal(err)
		}
		result := job.MustRun("fork", "job", "--name", "fork", "--at", jsonText(recorded.mainCalls()[2].N), "--say", words)
		wantText(t, result.Stdout, "FINI")

		var said []int
		for _, request := range modelCalls(job.model)[before:] {
			if body := string(request.Body); strings.Contains(body, "hello.txt") || request.Message {
				said = append(said, strings.Count(body, words))
			} else if agent.host == "" {
				t.Errorf("the provider got %s", request.URI)
			}
		}
		want := []int{1, 1}
		if agent.webSocket {
			want[1] = 0 // the provider has them
		}
		wantEqual(t, "the words in each of the provider's calls", jsonText(said), jsonText(want))
		previous := 0
		for i, call := range job.show(t, "fork").mainCalls() {
			if (call.Source == "live") != (i >= 2) || i > 0 && call.Follows != previous {
				t.Errorf("main call %d of the fork is %+v", i+1, call)
			}
			previous = call.N
		}

		wantEqual(t, "the checkout's README", job.ReadFile("README.md"), "# Changed since\n")
		kept := t.TempDir()
		job.MustRun("restore", "fork", "--to", kept)
		wantEqual(t, "the fork's files", job.ReadFile(filepath.Join(kept, "both.txt"))+job.ReadFile(filepath.Join(kept, "hello.txt")), greetingReadme+"hello\nbonjour\n")

		job.stopProvider()
		wantText(t, job.MustRun("replay", "fork", "--strict").Stderr, "identical")
	}
	for name, agent := range realAgents() {
		if (agent.host != "" || name == "gemini" || name == "opencode") && !testkit.Full() {
			continue // the same agents again, through the proxy, and the two that are slow to start
		}
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, agent.program, "run `make tools`")
			if testkit.Isolate(t) {
				test(t, agent)
			}
		})
	}
}
