//go:build full && linux

package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
)

func TestRealAgentsShowTheirQuestionsAndPlans(t *testing.T) {
	const question, plan = "Which database?", "# Move to SQLite\n\n1. Export the tables"
	ask := func(tool, field string, value any) scripted.Script {
		options := []any{map[string]any{"label": "SQLite", "description": "One file"}, map[string]any{"label": "Postgres", "description": "A server"}}
		asked := map[string]any{"question": question, "header": "Database", "options": options, field: value}
		return scripted.Script{Steps: []scripted.Step{{Tool: tool, Arguments: map[string]any{"questions": []any{asked}}}}}
	}
	for name, c := range map[string]struct {
		script scripted.Script
		flags  []string
		want   string
	}{
		"claude question": {ask("AskUserQuestion", "multiSelect", false), nil, "Postgres: A server"},
		"codex question":  {ask("request_user_input", "id", "database"), []string{"--enable", "default_mode_request_user_input"}, "Postgres: A server"},
		"gemini question": {ask("ask_user", "type", "choice"), nil, "Postgres: A server"},
		"claude plan": {
			scripted.Script{Steps: []scripted.Step{{Tool: "ExitPlanMode", Arguments: map[string]any{}}}},
			[]string{"--permission-mode", "plan"}, plan,
		},
		"codex plan": {scripted.Script{Last: "<proposed_plan>\n" + plan + "\n</proposed_plan>\n"}, nil, plan},
		"gemini plan": {
			scripted.Script{Steps: []scripted.Step{
				{Tool: "write_file", Arguments: map[string]any{"file_path": "move.md", "content": plan}},
				{Tool: "exit_plan_mode", Arguments: map[string]any{"plan_filename": "move.md"}},
			}},
			[]string{"--approval-mode", "plan"}, plan,
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent := realAgents()[strings.Fields(name)[0]]
			testkit.Need(t, agent.program, "run `make tools`")
			if !testkit.Isolate(t) {
				return
			}
			job := newGreetingJob(t, agent)
			job.model.Script = c.script
			job.beforeEachAnswer(t, func(request []byte) { // Claude Code names the file that a model is to write
				if path := regexp.MustCompile(`/[\w/.-]+/\.claude/plans/[\w-]+\.md`).Find(request); path != nil {
					job.WriteFile(string(path), plan)
				}
			})
			job.writeHome(agent.firstRun)
			job.MustRun("hooks", "install", agent.program)
			// The first of its usual flags would answer for the person.
			command := must(json.Marshal(slices.Concat([]string{agent.program}, c.flags, codexTrustsHooks(agent), agent.interactive[1:])))(t)
			job.writeHome(map[string]string{".config/playhead/config.toml": fmt.Sprintf("[[agent]]\nname = %q\ncommand = %s\n", agent.program, command)})
			d := startDashboard(t, job.Project, "--no-open")
			screen := d.view(d.start("POST /api/actions/record", fmt.Sprintf(`{"agent": %q}`, agent.program)), 100, 40)
			screen.await("SQLite")
			info := d.awaitState(screen.id, terminal.Waiting)
			if !strings.Contains(info.Asks.Text, c.want) {
				t.Errorf("the terminal is %+v", info)
			}
		})
	}
}

// Codex would stop to ask about hooks that are new to it, and take the recording's keys for the answer.
func TestHooksInstalledSinceARecordingStayOutOfItsReplay(t *testing.T) {
	testkit.Need(t, "codex", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	job := newGreetingJob(t, realAgents()["codex"])
	job.recordInTerminal(t, &pty.Winsize{Rows: 40, Cols: 120})
	job.MustRun("hooks", "install", "codex")
	job.MustRun("replay", "--strict", "job")
}
