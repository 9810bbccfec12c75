//go:build full

package main

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestRealAgentsRecordInteractively(t *testing.T) {
	forEachRealAgent(t, func(t *testing.T, agent realAgent) { recordInteractively(t, agent) })
}

func TestRealAgentsWorkInteractivelyInTheSandbox(t *testing.T) {
	forEachRealAgent(t, func(t *testing.T, agent realAgent) { recordInteractively(t, agent, "--sandbox") })
}

func recordInteractively(t *testing.T, agent realAgent, flags ...string) {
	job := newGreetingJob(t, agent)
	job.recordInTerminal(t, &pty.Winsize{Rows: 40, Cols: 120}, flags...)
	job.checkRecording(t)
}

// recordInTerminal records the run "job", and leaves the agent once it has said DONE.
func (job greetingJob) recordInTerminal(t *testing.T, size *pty.Winsize, flags ...string) {
	job.writeHome(job.agent.firstRun)
	job.Setenv("TERM", "xterm-256color")
	cmd := job.Command(slices.Concat([]string{"record"}, flags, []string{"--name", "job", "--", job.agent.program}, job.agent.interactive)...)
	terminal, err := pty.StartWithSize(cmd, size)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	watchdog := time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })
	defer watchdog.Stop()

	screen := &agentScreen{keyboard: terminal, jobDone: make(chan struct{})}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = io.Copy(screen, terminal) // a terminal's end reads as an error
	}()
	select {
	case <-screen.jobDone:
		pressCtrlCUntil(closed, terminal)
	case <-closed:
	}
	err = cmd.Wait()
	if !watchdog.Stop() || !screen.showsDone() || err != nil && cmd.ProcessState.ExitCode() != 130 {
		t.Fatalf("want the job done and an exit by Ctrl-C, got %v after:\n%s", err, screen.text())
	}
}

// pressCtrlCUntil keeps pressing, as a person does: most agents want two
// presses close together, and one that is still drawing spends a press on that.
func pressCtrlCUntil(closed <-chan struct{}, keyboard io.Writer) {
	for {
		_, _ = io.WriteString(keyboard, "\x03") // fails once the terminal is closed
		select {
		case <-closed:
			return
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// An agentScreen is just enough of a terminal for the agents to start.
type agentScreen struct {
	keyboard io.Writer
	jobDone  chan struct{}
	output   []byte
	answered bool
}

var agentEscapes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|.)`)

func (s *agentScreen) Write(data []byte) (int, error) {
	s.output = append(s.output, data...)
	for query, answer := range map[string]string{"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c"} {
		if bytes.Contains(data, []byte(query)) {
			if _, err := io.WriteString(s.keyboard, answer); err != nil {
				return 0, err
			}
		}
	}
	if !s.answered && s.showsDone() {
		s.answered = true
		close(s.jobDone)
	}
	return len(data), nil
}

func (s *agentScreen) text() []byte    { return agentEscapes.ReplaceAll(s.output, nil) }
func (s *agentScreen) showsDone() bool { return bytes.Contains(s.text(), []byte("DONE")) }
