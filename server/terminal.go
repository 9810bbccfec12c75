package server

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/pty"
	"github.com/playhead/playhead/store"
	"github.com/playhead/playhead/ui"
)

// A terminal is one action, running in a PTY.
type terminal struct {
	id      string
	action  action.Action
	session *pty.Session
	started time.Time

	done     chan struct{} // closed once the two below are set
	ended    time.Time
	exitCode int
}

// startTerminal runs this same binary, and calls ended when that has exited.
func startTerminal(planned action.Action, dir string, ended func()) (*terminal, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, planned.Args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor")
	t := &terminal{id: strings.ToLower(rand.Text()[:10]), action: planned, started: time.Now(), done: make(chan struct{})}
	// The first viewer corrects the size.
	if t.session, err = pty.Start(cmd, pty.Size{Cols: 100, Rows: 30}); err != nil {
		return nil, err
	}
	go func() {
		t.exitCode = t.session.Wait()
		t.ended = time.Now()
		close(t.done)
		ended()
	}()
	return t, nil
}

func (t *terminal) hasEnded() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (t *terminal) state() ui.Terminal {
	state := ui.Terminal{ID: t.id, Action: t.action.Name, Args: t.action.Args, Run: t.action.Run}
	if t.hasEnded() {
		state.ExitCode = &t.exitCode
	}
	return state
}

// madeRun returns the child of the action's run that began while the terminal
// ran. If there are several, it cannot tell which is ours, and returns nil.
func (t *terminal) madeRun(st *store.Store) (*trace.Run, error) {
	const lookBack = 100
	runs, err := st.Runs(lookBack)
	if err != nil {
		return nil, err
	}
	var made *trace.Run
	for _, run := range runs {
		if run.Parent != t.action.Run.ID || run.Started.Before(t.started) || t.hasEnded() && run.Started.After(t.ended) {
			continue
		}
		if made != nil {
			return nil, nil
		}
		made = &run
	}
	return made, nil
}
