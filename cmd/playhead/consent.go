package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// askToStart shows what an imported run would start, and wants yes typed.
func askToStart(run trace.Run) error {
	say("run %s is imported, so someone else may have chosen its command and its tool calls. In the sandbox, this starts:\n%s",
		run.ID, whatStarts(run))
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		hint := "give --yes once you have read it, or a command of your own after --"
		if !run.External {
			hint += "; `playhead trust` accepts the whole store"
		}
		return withHint(errors.New("that needs your consent, and there is no terminal to ask at"), hint)
	}
	fmt.Fprint(os.Stderr, "Type yes to start it: ")
	// A terminal hands over one line at a time, so the rest is left for the agent.
	if answer, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(answer) != "yes" {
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
