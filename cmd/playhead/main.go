// Playhead records coding agents, replays them offline, and shows what they did.
//
// Each command is one file here: flags in, text out.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/store"
)

func main() {
	if len(os.Args) > 1 {
		switch os.Args[1] {
		case supervisor.Command:
			os.Exit(supervisor.Main())
		case terminal.Command:
			os.Exit(terminal.Main())
		}
	}
	os.Exit(report(newRoot().ExecuteContext(context.Background())))
}

// Exit codes of playhead's own. A command that runs an agent exits as that did.
const (
	exitDifference = 1
	exitBadInput   = 2 // wrong usage and refusals too; any error without a code of its own
	exitClosedPipe = 128 + int(syscall.SIGPIPE)
)

// An exitError ends playhead with a code. Without a cause it prints nothing.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }
func (e exitError) Unwrap() error { return e.cause }

// A hintError adds the next step to an error.
type hintError struct {
	error
	hint string
}

func (e hintError) Unwrap() error { return e.error }

func withHint(err error, hint string) error { return hintError{err, hint} }

// report prints an error, and returns the exit code for it.
func report(err error) int {
	if err == nil {
		return 0
	}
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE) {
		return exitClosedPipe
	}
	exit, hasCode := errors.AsType[exitError](err)
	if !hasCode {
		exit = exitError{exitBadInput, err}
	}
	if exit.cause != nil {
		say("%v", err)
	}
	if hinted, ok := errors.AsType[hintError](err); ok {
		say("%s", hinted.hint)
	}
	if store.IsDamage(err) {
		say("`playhead doctor --store` says what can be saved")
	}
	return exit.code
}

// outliveClosedPipes is for a command that must clean up, or has more to say on
// stderr. Any other is killed by its first write that nobody reads, as under `| head`.
// Here the write fails instead, and [report] ends as quietly.
func outliveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// say prints playhead's own words, which may quote a recording.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "playhead: "+termtext.Escape(fmt.Sprintf(format, args...)))
}
