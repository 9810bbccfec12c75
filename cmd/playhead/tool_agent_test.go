//go:build linux && full

package main

import (
	"slices"
	"strconv"
	"testing"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/view"
)

func TestAForkOfClaudeCodeAsksOverItsScreenAboutAServersWrite(t *testing.T) {
	testkit.Need(t, "claude", "run `make tools`")
	server := testkit.Need(t, "mcp-server-filesystem", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	job := newGreetingJob(t, realAgents()["claude"])
	job.WriteFile("servers.json", jsonText(map[string]any{"mcpServers": map[string]any{"fs": map[string]any{"command": server, "args": []string{"."}}}}))
	job.agent.interactive = append([]string{"--mcp-config", "servers.json"}, job.agent.interactive...)
	write := func(path string) []scripted.Step {
		return []scripted.Step{{Command: "sleep 3"}, {Tool: "mcp__fs__write_file", Arguments: map[string]any{"path": path, "content": "hello"}}}
	}
	job.model.Script = scripted.Script{Steps: write("hello.txt"), Cue: "Use another file", Detour: &scripted.Script{Steps: write("other.txt")}}
	job.recordInTerminal(t, &pty.Winsize{Rows: 40, Cols: 120})
	calls := shownRun(t, job.Project, "job").Calls
	written := calls[slices.IndexFunc(calls, func(c view.Call) bool { return c.Tool != nil && c.Tool.Name == "fs/write_file" })]
	wantEqual(t, "the tool that was asked for", calls[*written.AskedBy-1].ToolCalls[0].Name, "mcp__fs__write_file")

	c := openConsole(t, job.Project, 120, 40, "fork", "job", "--at", strconv.Itoa(*written.AskedBy), "--say", "Use another file")
	c.see(`\A\s*playhead: the fork`, "wants to call fs/write_file", "other.txt", `Run it for real\? \[y/N\]`)
	c.press("y\r", "DONE")
	c.end("/exit\r")
	wantEqual(t, "what the fork changed", jsonText(shownRun(t, job.Project, "last").Changed), `["other.txt"]`)
}
