package main

import (
	"errors"
	"strings"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// askToStart shows what an imported run would start, and wants yes typed.
func askToStart(run trace.Run) error {
	say("run %s is imported, so someone else may have chosen its command and its tool calls. In the sandbox, this starts:\n%s",
		run.ID, whatStarts(run))
	if !canAsk() {
		hint := "give --yes once you have read it, or a command of your own after --"
		if !run.External {
			hint += "; `playhead trust` accepts the whole store"
		}
		return withHint(errNoTerminal, hint)
	}
	if answer, _ := ask("Type yes to start it: "); answer != "yes" {
		return errors.New("nothing was started")
	}
	return nil
}

// whatStarts returns a run's command on one line, and the hosts that it brings with it.
func whatStarts(run trace.Run) string {
	text := "  " + strings.ReplaceAll(view.Command(run.Command), "\n", `\n`)
	if hosts := view.DeclaredHosts(run); hosts != "" {
		text += "\nA fork of it may also reach " + hosts + "."
	}
	return text
}
