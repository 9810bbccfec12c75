package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestRealAgentsReplayWithoutTheirSettings(t *testing.T) {
	names := []string{"codex"}
	if testkit.Full() {
		names = append(names, "gemini", "opencode")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			agent := realAgents()[name]
			testkit.Need(t, agent.program, "run `make tools`")
			if !testkit.Isolate(t) {
				return
			}
			if name == "codex" {
				agent.config[".codex/config.toml"] = "model = \"gpt-5\"\n" + agent.config[".codex/config.toml"]
			}
			job := newGreetingJob(t, agent)
			job.MustRun(slices.Concat([]string{"record", "--name", "job", "--", agent.program}, agent.headless)...)
			job.stopProvider()
			job.Unsetenv(agent.keyVar)
			job.Unsetenv(agent.baseURLVar)
			for _, folder := range []string{".codex", ".gemini", ".config/opencode", ".local"} {
				if err := os.RemoveAll(filepath.Join(job.Home, folder)); err != nil {
					t.Fatal(err)
				}
			}
			wantText(t, job.MustRun("replay", "job").Stdout, job.show(t, "job").lastText())
		})
	}
}
