package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/toolcall"
)

// wrappedVariable has the id of the run in which a wrapper has started this
// process. A second wrapper would store each call again, for no replay to make.
const wrappedVariable = "PLAYHEAD_MCP_WRAPPED"

// A Server is one that speaks over stdio.
type Server struct {
	Name    string   // on the timeline; by default it is made from the command
	Command []string // empty for one that only a recording can answer for
}

// A StartError means that the server's command could not be started.
type StartError struct{ Cause error }

func (e StartError) Error() string { return "cannot start the server: " + e.Cause.Error() }

// startError leaves out the program's name, which the caller has.
func startError(err error) StartError {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return StartError{fs.ErrNotExist}
	} else if errno, known := errors.AsType[syscall.Errno](err); known {
		return StartError{errno}
	}
	return StartError{err}
}

// Wrap serves this process's standard input and output as the server, for a
// client in dir, and returns the exit code. With no run to tell, it says why and
// becomes the server.
func Wrap(ctx context.Context, server Server, dir string, say func(message string)) (int, error) {
	run, err := active.Find(dir, say)
	if errors.Is(err, active.ErrNoRun) {
		return 0, server.passThrough(err, say)
	} else if err != nil {
		return 0, err
	}
	tape := toolcall.NewClient(run.URL)
	status, err := tape.Status(ctx)
	switch {
	case err != nil && run.Replays():
		return 0, fmt.Errorf("the server is not started, since in a %s it could repeat what was recorded: %w", run.Kind, err)
	case err != nil:
		return 0, server.passThrough(err, say)
	case os.Getenv(wrappedVariable) == status.Run && len(server.Command) > 0, server.isBoard():
		return 0, server.become()
	}
	c, err := newConnection(ctx, cmp.Or(server.Name, nameOf(server.Command, dir)), tape, status.Mode)
	if err != nil {
		return 0, err
	}
	w := &wrapper{connection: c, out: os.Stdout, exit: make(chan int, 1), process: &process{
		command: server.Command, env: append(os.Environ(), wrappedVariable+"="+status.Run), signalled: make(chan struct{}),
	}}
	c.warn, c.tell = say, w.send
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	if c.recording && len(server.Command) == 0 {
		return 0, errors.New("without a command there is only a recording to answer from, and this run is no replay")
	} else if c.recording {
		if err := w.startServer(); err != nil {
			return 0, startError(err)
		}
	}
	return w.serve(ctx, os.Stdin, signals), nil
}

// isBoard reports whether the server is `playhead mcp board`, whose calls the sidecar records itself.
func (s Server) isBoard() bool {
	return len(s.Command) == 3 && filepath.Base(s.Command[0]) == "playhead" && s.Command[1] == "mcp" && s.Command[2] == "board"
}

func (s Server) passThrough(reason error, say func(message string)) error {
	if len(s.Command) == 0 {
		return fmt.Errorf("without a command there is only a recording to answer from, and %w", reason)
	}
	say(fmt.Sprintf("%v; calls pass straight through, and are not recorded", reason))
	return s.become()
}

// become returns only if it fails.
func (s Server) become() error {
	path, err := exec.LookPath(s.Command[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = syscall.Exec(path, s.Command, os.Environ())
	}
	return startError(err)
}
