package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/terminal"
)

func newAttachCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "attach TERMINAL",
		Short:   "Join one of the dashboard's terminals from this one",
		Example: "  playhead attach 3f9c",
		Long: `Show a terminal here, and type on it, beside any other viewers. It needs no
dashboard. TERMINAL is an id from ` + "`playhead terminals`" + `, or the start of one.

` + terminal.DetachKey + ` detaches, and leaves the terminal running. If its program ends,
attach exits as that did.`,
		Args: wantArgs(1, 1, "a terminal's id, which `playhead terminals` lists"),
		RunE: func(_ *cobra.Command, args []string) error {
			folder, err := terminalFolder()
			if err != nil {
				return err
			}
			id, err := folder.Find(args[0])
			if err != nil {
				return withHint(err, listTerminalsHint)
			}
			say("joining terminal %s; %s detaches", id, terminal.DetachKey)
			code, err := folder.Join(id, os.Stdin, os.Stdout)
			switch {
			case errors.Is(err, terminal.ErrDetached):
				fmt.Fprintln(os.Stderr)
				say("detached; terminal %s goes on", id)
				return nil
			case err != nil:
				return err
			}
			say("terminal %s has exited with %d", id, code)
			return exitError{code: code}
		},
	}
}
