package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
)

// recorded returns a project with one recording of the given request bodies,
// and no upstream any more.
func recorded(t *testing.T, bodies ...string) *testkit.Project {
	t.Helper()
	var over atomic.Bool
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if over.Load() {
			t.Error("a replay called the provider")
		}
		echoModel(w, r)
	})
	agent := recordPuppet(t, p)
	for _, body := range bodies {
		agent.post(messagesURL, body)
	}
	agent.wantEnd(0)
	over.Store(true)
	return p
}

func TestReplayServesParallelCallsInAnyOrder(t *testing.T) {
	t.Parallel()
	p := recorded(t, promptBody("A"), promptBody("B"), promptBody("C"))
	agent := replayPuppet(t, p, "--strict", "--name", "again")
	wantText(t, agent.ask("C").body, "re: C")
	var calls sync.WaitGroup
	for _, prompt := range []string{"B", "A"} {
		calls.Go(func() { wantText(t, agent.ask(prompt).body, "re: "+prompt) })
	}
	calls.Wait()
	agent.wantEnd(0, "identical (3 calls)")

	run := shownRun(t, p, "again")
	first := run.Calls[0]
	wantEqual(t, "the replay", fmt.Sprintln(run.Kind, *run.Parent, *run.Verdict, *run.Cost, first.Source, *first.Match, *first.Matched, first.Text),
		fmt.Sprintln("replay", firstRun(t, p).ID, "identical", 0, "recorded", "exact", 3, "re: C"))
}

func TestReplayServesEqualRequestsInRecordedOrder(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	p, upstream := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		echoModel(w, r)
	})
	agent := recordPuppet(t, p)
	agent.ask("hi")
	agent.ask("hi")
	agent.wantEnd(0, "2 calls (1 failed)", "$0.0045")
	upstream.Close()

	agent = replayPuppet(t, p)
	first, second, third := agent.ask("hi"), agent.ask("hi"), agent.ask("hi")
	wantEqual(t, "statuses", fmt.Sprintln(first.StatusCode, first.Header.Get("Retry-After"), second.StatusCode, third.StatusCode), "429 1 200 400\n")
	agent.wantEnd(1, "recorded: 2 times", "at least 3 times")
}

func TestReplayReportsDriftOnceAndServesIt(t *testing.T) {
	t.Parallel()
	body := func(system, result string, more ...string) string {
		return fmt.Sprintf(`{"model":"m","system":[{"type":"text","text":%q}],"messages":[{"role":"user","content":"go"},`+
			`{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"test","input":{}}]},`+
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":%q}]}%s]}`, system, result, strings.Join(more, ""))
	}
	const next = `,{"role":"user","content":"more"}`
	p := recorded(t, body("Be brief.", "ok 1.2s"), body("Be brief.", "ok 1.2s", next))
	for code, flags := range [][]string{nil, {"--strict"}} {
		agent := replayPuppet(t, p, flags...)
		agent.post(messagesURL, body("Be kind.", "ok 3.4s"))
		wantText(t, agent.post(messagesURL, body("Be kind.", "ok 3.4s", next)).body, "re: more")
		words := agent.wantEnd(code, ": drifted",
			"in messages.2.content.0.content\n    recorded: \"ok 1.2s\"\n    now:      \"ok 3.4s\"",
			"in system.0.text\n    recorded: \"Be brief.\"\n    now:      \"Be kind.\"")
		wantEqual(t, "times that the drift is reported", strings.Count(words, "Be kind."), 1)
	}
}

func TestReplayExplainsAMiss(t *testing.T) {
	t.Parallel()
	p := recorded(t, promptBody("List the files"), promptBody("Write a greeting to hello.txt"))
	agent := replayPuppet(t, p)
	agent.ask("List the files")
	answer := agent.ask("Write a farewell to hello.txt")
	wantEqual(t, "the refusal", fmt.Sprint(answer.StatusCode, answer.Header["X-Should-Retry"]), "400 [false]")
	wantText(t, answer.body, "playhead: call 2 is not in the recording")
	agent.wantEnd(1, "the nearest is recorded call 2", `"Write a greeting to hello.txt"`, `"Write a farewell to hello.txt"`,
		"never made recorded call 2", "diverged")
	wantEqual(t, "match", *shownRun(t, p, "last").Calls[1].Match, trace.Miss)
}

func TestReplaySaysFirstThatTheAgentsVersionChanged(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	install := func(version string) {
		p.WriteFile("claude", "#!/bin/sh\n[ \"$1\" = --version ] && exec echo "+version+"\n"+puppetScript)
		if err := os.Chmod(filepath.Join(p.Dir, "claude"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	install("1.0.0")
	agent := startPuppet(t, p, "record", "--", "./claude")
	agent.ask("old")
	agent.wantEnd(0)

	install("2.0.0")
	agent = replayPuppet(t, p, "--files", "current")
	wantEqual(t, "the status that stops Claude Code", agent.ask("new").StatusCode, http.StatusConflict)
	first, _, _ := strings.Cut(agent.wantEnd(1), "\n")
	wantText(t, first, "version has changed", "1.0.0", "2.0.0")
}

func TestReplayDivergesOnAnUnusedCallOrAnotherExitCode(t *testing.T) {
	t.Parallel()
	p := recorded(t, promptBody("hi"))
	replayPuppet(t, p).wantEnd(1, "never made recorded call 1")

	agent := replayPuppet(t, p)
	agent.ask("hi")
	result := agent.exit(9)
	wantEqual(t, "exit code", result.Code, 1)
	wantText(t, result.Stderr, "exited with 9, and in the recording with 0")
}

func TestReplayReportsSideCallsAndIsNotDecidedByThem(t *testing.T) {
	t.Parallel()
	const withTools = `{"model":"m","tools":[{"name":"bash"}],"messages":[{"role":"user","content":"go"}]}`
	asClaude := []string{"User-Agent", "claude-cli/2.0.0"}
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p)
	agent.post(messagesURL, promptBody("a title"), asClaude...)
	agent.post(messagesURL, withTools, asClaude...)
	agent.post(messagesURL, withTools, append(asClaude, "X-Claude-Code-Agent-Id", "a1")...)
	agent.post("$ANTHROPIC_BASE_URL/api/event_logging", "{}", asClaude...)
	agent.wantEnd(0, "3 calls")
	calls := shownRun(t, p, "last").Calls
	wantEqual(t, "roles", fmt.Sprintln(calls[0].Role, calls[1].Role, calls[2].Role), "side main subagent\n")

	agent = replayPuppet(t, p, "--strict")
	agent.post(messagesURL, promptBody("another title"), asClaude...)
	agent.post(messagesURL, withTools, asClaude...)
	agent.post(messagesURL, withTools, asClaude...)
	wantEqual(t, "housekeeping", agent.post("$ANTHROPIC_BASE_URL/api/event_logging", "{}", asClaude...).StatusCode, http.StatusNotFound)
	agent.wantEnd(0, "side call 1, which decides nothing, is not in the recording", "never made recorded side call 1", "identical")
}

func TestReplayOfAMovedProjectNeedsNoKeyAndMasksItsPaths(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"content":[]}`) })
	p.Setenv("ANTHROPIC_API_KEY", "sk-ant-"+randomText(20))
	ask := func(agent *puppet) {
		agent.ask(fmt.Sprint(agent.env["PWD"], " ", agent.env["HOME"], " ", agent.env["PLAYHEAD_URL"], " ", agent.env["ANTHROPIC_API_KEY"]))
	}
	agent := recordPuppet(t, p)
	ask(agent)
	agent.wantEnd(0)

	moved := testkit.NewProject(t)
	if err := os.CopyFS(moved.Dir, os.DirFS(p.Dir)); err != nil {
		t.Fatal(err)
	}
	moved.MustRun("trust", "--yes")
	agent = replayPuppet(t, moved, "--strict")
	wantText(t, agent.env["PWD"], moved.Temp)
	wantEqual(t, "a key that the recording did not have", agent.env["OPENAI_API_KEY"], "")
	ask(agent)
	agent.wantEnd(0, "identical")
}

func TestAReplayCanBeReplayedAfterItsParentIsGone(t *testing.T) {
	t.Parallel()
	p := recorded(t, promptBody("hi"))
	for range 2 {
		parent := firstRun(t, p).ID
		agent := replayPuppet(t, p)
		wantText(t, agent.ask("hi").body, "re: hi")
		wantText(t, p.Run("rm", parent).Stderr, "is in use by")
		agent.wantEnd(0, "identical")
		p.MustRun("rm", parent)
		wantEqual(t, "parent", firstRun(t, p).Parent, nil)
	}
}

func TestReplayOfAFailedReplayFailsAgain(t *testing.T) {
	t.Parallel()
	p := recorded(t, promptBody("hi"))
	for range 2 {
		startPuppet(t, p, "replay", "last").wantEnd(1, "never made recorded call 1")
	}
}

func TestReplayHasTheCallsOfAnAgentsChildren(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	p.WriteFile("claude", "#!/bin/sh\n"+puppetScript)
	if err := os.Chmod(filepath.Join(p.Dir, "claude"), 0o700); err != nil {
		t.Fatal(err)
	}
	agent := startPuppet(t, p, "record", "--", "./claude")
	agent.post("$OPENAI_BASE_URL/embeddings", `{"input":"a&grant_type=b"}`)
	agent.ask("no tools")
	agent.post("$ANTHROPIC_BASE_URL/api/telemetry", "{}")
	agent.wantEnd(0, "2 calls")
	replayPuppet(t, p).wantEnd(1, "never made recorded calls 1, 2")
}
