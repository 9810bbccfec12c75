//go:build linux && full

package main

import (
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

func TestMCPOverHTTPOfClaudeCodeReplaysWhenAbsent(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "claude", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	claude := realAgents()["claude"]
	job := newGreetingJob(t, claude)
	stop := serveEverything(t, job.Project)
	job.writeHome(map[string]string{".claude.json": `{"hasCompletedOnboarding": true, "mcpServers": {"ev": {"type": "http", "url": "` + everythingURL + `"}}}`})
	job.model.Script.Steps = []scripted.Step{{Tool: "mcp__ev__echo", Arguments: map[string]any{"message": "anybody there"}}}
	job.MustRun(append([]string{"record", "--name", "job", "--", claude.program}, claude.headless...)...)
	wantText(t, job.MustRun("show", "job").Stdout, `127.0.0.1:3001/mcp/echo {"message":"anybody there"} -> Echo: anybody there`)

	stop()
	job.stopProvider()
	wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")
}
