//go:build linux

package main

import (
	"strconv"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

func TestWorkflowSendsFailingTestsBackToRealAgents(t *testing.T) {
	names := []string{"claude", "codex"}
	if testkit.Full() {
		names = append(names, "gemini", "opencode", "claude-proxy", "codex-websocket")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			agent := realAgents()[name]
			testkit.Need(t, agent.program, "run `make tools`")
			if testkit.Isolate(t) {
				implementWithRealAgent(t, agent, testkit.Full() || name == "codex")
			}
		})
	}
}

func implementWithRealAgent(t *testing.T, agent realAgent, thoroughly bool) {
	const role = "You are a senior engineer"
	agent.env = nil // playhead has to spare it every question
	job := newGreetingJob(t, agent)
	job.model.Script = scripted.Script{
		Steps: []scripted.Step{{Command: "echo wrong > answer.txt"}},
		Cue:   "A check failed", Detour: &scripted.Script{Steps: []scripted.Step{{Command: "echo right > answer.txt"}}},
	}
	p := flowProject{job.Project, t}
	p.trust("playhead.toml", "[workflow]\ndescription = 'A shop'\ntest = 'cat answer.txt; grep -q right answer.txt'\n")
	args := []string{"implement", "--agent", agent.program, "Write the answer"}
	first := strings.TrimSuffix(p.MustRun(append([]string{"workflow", "run", "--print-prompt"}, args...)...).Stdout, "\n")

	result := p.run(0, args...)
	if len(result.Runs) != 2 || !strings.HasPrefix(result.Answer, "DONE") || p.ReadFile("answer.txt") != "right\n" {
		t.Fatalf("want two attempts and a mended file: %+v", result)
	}
	const known, tests = "check passed: a test command is known", `branch taken: on to "tests", as "a test command is known" passed`
	p.wantTimeline(result.Runs[0], known, tests, "check failed: tests", `branch taken: back to the agent, as "tests" failed (retry 1 of 3)`)
	p.wantTimeline(result.Runs[1], tests, "check passed: tests")

	opening := func(run string) string {
		return p.MustRun("show", run, "--call", strconv.Itoa(job.show(t, run).mainCalls()[0].N), "--request").Stdout
	}
	quoted := strconv.Quote(first)
	wantParts(t, opening(result.Runs[0]), quoted[1:len(quoted)-1], "!A check failed")
	history, retry, _ := strings.Cut(opening(result.Runs[1]), "A check failed")
	if strings.Count(history, role) != 1 || job.show(t, result.Runs[1]).Parent != result.Runs[0] {
		t.Errorf("the second run should resume the first, whose prompt alone has the role:\n%s", history)
	}
	wantParts(t, retry, `wrong\nexit 1`, "!"+role, "!A shop", "!Read these as you need")

	later := []string{"workflow", "run", "implement", "--agent", agent.program, "--print-prompt"}
	wantParts(t, p.MustRun(append(later, "And more")...).Stdout, "# Task", "And more", "!"+role, "!A shop", "!README.md")
	wantParts(t, p.MustRun(append(later, "--clear", "And more")...).Stdout, role, "A shop", "README.md")
	if !thoroughly {
		return
	}
	for _, run := range result.Runs {
		p.MustRun("replay", "--strict", run)
	}
	if testkit.Full() {
		p.MustRun("fork", result.Runs[1], "--at", strconv.Itoa(job.show(t, result.Runs[1]).mainCalls()[1].N))
	}
	p.WriteFile("question.md", "Why is it right?\n")
	asked := p.run(0, "implement", "--agent", agent.program)
	history, question, _ := strings.Cut(opening(asked.Runs[0]), "Answer the question")
	wantParts(t, history, role, "A check failed", "DONE")
	wantParts(t, question, "Why is it right?", "!"+role)
}
