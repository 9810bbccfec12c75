//go:build full

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// A sitting is a person at playhead's terminal.
type sitting struct {
	t        *testing.T
	cmd      *exec.Cmd
	terminal *os.File
	screen   *agentScreen
	output   chan []byte
	closed   chan struct{}
}

func (job countingJob) sit(args ...string) *sitting {
	s := &sitting{t: job.t, cmd: job.Command(args...), output: make(chan []byte, 1<<16), closed: make(chan struct{})}
	s.terminal = must(pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 60, Cols: 120}))(job.t)
	s.screen = &agentScreen{keyboard: s.terminal, jobDone: make(chan struct{})}
	watchdog := time.AfterFunc(4*time.Minute, func() { _ = s.cmd.Process.Signal(syscall.SIGTERM) })
	job.t.Cleanup(func() { watchdog.Stop() })
	go func() {
		defer close(s.closed)
		defer close(s.output)
		for {
			data := make([]byte, 32<<10)
			n, err := s.terminal.Read(data)
			if err != nil {
				return
			}
			s.output <- data[:n]
		}
	}()
	return s
}

// await waits until the screen has shown a text, and has come to rest.
func (s *sitting) await(text string) {
	s.t.Helper()
	squeeze := func(b []byte) []byte { return bytes.Join(bytes.Fields(b), nil) }
	for !bytes.Contains(squeeze(s.screen.text()), squeeze([]byte(text))) {
		data, open := <-s.output
		if !open {
			s.t.Fatalf("waiting for %q, the screen has shown:\n%s", text, s.screen.text())
		}
		_, _ = s.screen.Write(data)
	}
	time.Sleep(2 * time.Second) // no agent says when it is done drawing
	s.screen.output = nil
}

func (s *sitting) send(prompt string) {
	s.t.Helper()
	fmt.Fprint(s.terminal, "\x1b[200~"+prompt+"\x1b[201~")
	s.await(prompt)
	fmt.Fprint(s.terminal, "\r")
}

// leave ends the agent, and returns what was shown meanwhile.
func (s *sitting) leave() string {
	pressCtrlCUntil(s.closed, s.terminal)
	_ = s.cmd.Wait()
	_ = s.terminal.Close()
	for data := range s.output {
		s.screen.output = append(s.screen.output, data...)
	}
	return string(s.screen.text())
}

func TestRealAgentsRewindAnInteractiveRun(t *testing.T) {
	forEachRewinder(t, func(t *testing.T, job countingJob) {
		job.writeHome(job.agent.firstRun)
		job.Setenv("TERM", "xterm-256color")
		const again = "Count again."
		job.model.Script.Detour = &scripted.Script{Steps: slices.Repeat(job.model.Script.Steps, 2), Last: "OVER"}
		job.model.Script.Cue = again
		options := job.agent.interactive[:len(job.agent.interactive)-1]
		s := job.sit(slices.Concat([]string{"record", "--name", "job", "--", job.agent.program}, options, []string{firstPrompt})...)
		s.await("DONE")
		s.send(again)
		s.await("OVER")
		s.leave()
		turns := job.turns("job")
		if len(turns) != 2 || turns[0].Prompt != firstPrompt || turns[1].Prompt != again {
			t.Fatalf("the prompts are %+v", turns)
		}
		const before = "abab"
		job.checkCount(before)
		job.model.Script.Cue, job.model.Script.Detour = newWords, &scripted.Script{Last: "STOPPED"}

		s = job.sit("rewind", "job", "--at", fmt.Sprint(turns[1].Call), "--yes")
		s.await(again)
		fmt.Fprint(s.terminal, strings.Repeat("\x7f", len(again))) // it is filled in, and not sent
		time.Sleep(time.Second)
		s.send(newWords)
		s.await("STOPPED")
		said := s.leave()
		job.checkSent("job", turns[1].Call, again)
		job.checkCount("ab")
		job.undo(said)
		job.checkCount(before)

		middle := job.show(t, "job").mainCalls()[1].N
		s = job.sit("rewind", "job", "--at", fmt.Sprint(middle), "--yes", "--say", newWords)
		s.await("STOPPED")
		said = s.leave()
		job.checkSent("job", middle, "")
		job.checkCount("a")
		job.undo(said)
		job.checkCount(before)
		if calls := job.show(t, "last").mainCalls(); len(calls) != 1 {
			t.Errorf("the rewind made the main calls %+v, want one", calls)
		}
	})
}

func TestRealAgentsReplayARunThatAScriptResumed(t *testing.T) {
	forEachRewinder(t, func(_ *testing.T, job countingJob) {
		script := `"$@"`
		if job.agent.program == "codex" { // it ignores the variable
			script = `shift; codex -c openai_base_url="$OPENAI_BASE_URL" "$@"`
		}
		job.record("one", firstPrompt)
		job.MustRun(append([]string{"record", "--name", "two", "--", "sh", "-c", script, "sh"}, job.command(secondPrompt, job.latest()...)...)...)
		job.stopProvider()
		job.MustRun("replay", "two")
	})
}

func TestClaudeRewindsAcrossACompactionAndASubagent(t *testing.T) {
	testkit.Need(t, "claude", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	job := newCountingJob(t, realAgents()["claude"])
	job.model.Script.Steps = slices.Insert(job.model.Script.Steps, 1, scripted.Step{
		Tool: "Agent", Arguments: map[string]any{"description": "Count", "prompt": "Count once.", "subagent_type": "general-purpose"},
	})
	subagent := &scripted.Provider{Script: scripted.Script{Steps: []scripted.Step{{Command: "echo s >> count.txt"}}, Last: "COUNTED"}}
	summarizer := &scripted.Provider{Script: scripted.Script{Last: "<summary>It ran echo a >> count.txt</summary>"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.Body = io.NopCloser(bytes.NewReader(body)); {
		case r.Header.Get("X-Claude-Code-Agent-Id") != "":
			subagent.ServeHTTP(w, r)
		case bytes.Contains(body, []byte("summary of the conversation so far")):
			summarizer.ServeHTTP(w, r)
		default:
			job.model.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	job.Setenv("ANTHROPIC_BASE_URL", server.URL)
	job.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	job.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	const claude = "claude --dangerously-skip-permissions"
	job.MustRun("record", "--name", "job", "--", "sh", "-ec", fmt.Sprintf("%s -p %q; %[1]s -c -p /compact; %[1]s -c -p %[3]q", claude, firstPrompt, secondPrompt))
	job.checkCount("asbasb")
	run, turns := job.show(t, "job"), job.turns("job")
	if len(turns) != 2 || turns[1].Prompt != secondPrompt || len(summarizer.Requests()) == 0 {
		t.Fatalf("want two prompts and a compaction, got %+v and %+v", turns, run)
	}

	_, compacted := job.rewind("job", turns[1].Call, secondPrompt, "asb"), job.model.Requests()
	if last := compacted[len(compacted)-1].Body; !bytes.Contains(last, []byte("It ran echo")) || bytes.Contains(last, []byte(firstPrompt)) {
		t.Errorf("want the summary in place of the first job, got %q", conversation("/v1/messages", last))
	}
	job.rewind("job", run.mainCalls()[1].N, "", "a")  // before the sub-agent
	job.rewind("job", run.mainCalls()[2].N, "", "as") // after it
	inSubagent := run.Calls[slices.IndexFunc(run.Calls, func(c greetingCall) bool { return c.Role == "subagent" })]
	wantText(t, job.Run("rewind", "job", "--at", fmt.Sprint(inSubagent.N)).Stderr, "not in the agent's main conversation")
}
