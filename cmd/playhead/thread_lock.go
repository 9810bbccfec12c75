package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/trust"
)

func newThreadLockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lock THREAD FOLDER...",
		Short: "Confine a thread's terminals to some folders",
		Long: `Confine a thread's terminals to some folders. Each shell and each recording that
starts in one can write those, and read the system and your toolchains. The rest
of the project and of home is absent. The network stays as it is.

It offers to restart the thread's shells that are running, which ends what runs in them.`,
		Example: `  playhead thread lock "Billing" services/billing docs`,
		Args:    wantArgs(2, -1, "a thread and a folder"),
	}
	restart := cmd.Flags().Bool("restart", false, "restart its running shells without asking")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withControls(func(c sealing.Controls) error {
			thread, loose, err := c.Lock(args[0], args[1:])
			if err != nil {
				return err
			}
			say("locked %s to %s", thread.Title, strings.Join(thread.Folders, ", "))
			for _, t := range loose {
				if t.Kind != terminal.Shell || !*restart && !agreesToRestart(t) {
					sayIfLoose(t)
				} else if fresh, err := c.Restart(t.ID); err != nil {
					return err
				} else {
					say("restarted terminal %s as %s", t.ID, fresh.ID)
				}
			}
			if *asJSON {
				return printJSON(thread)
			}
			return nil
		})
	}
	return cmd
}

func agreesToRestart(t sealing.Terminal) bool {
	return canAsk() && saysYes(fmt.Sprintf("Terminal %s (%s) is not confined. End what runs in it, and restart it?", t.ID, t.Label()))
}

func newThreadUnlockCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unlock THREAD", Short: "Let a thread's terminals start unconfined", Args: wantArgs(1, 1, "a thread")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withControls(func(c sealing.Controls) error {
			thread, err := c.Unlock(args[0])
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(thread)
			}
			say("unlocked %s; a shell that is confined stays so until `playhead terminals restart`", thread.Title)
			return nil
		})
	}
	return cmd
}

// newConfinedShellCommand is what a holder starts for a shell in a locked thread.
func newConfinedShellCommand() *cobra.Command {
	return &cobra.Command{
		Use: terminal.ConfineCommand + " SHELL FOLDER...", Hidden: true, Args: wantArgs(2, -1, "a shell and a folder"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			spec := runner.Spec{Command: []string{"-" + filepath.Base(args[0])}, Folders: args[1:]}
			if spec.Dir, err = os.Getwd(); err != nil {
				return exitError{runner.ExitFailure, err}
			}
			if spec.Config, err = trustedSettings(spec.Dir, trust.Concern{Reach: true}); err != nil {
				return err
			}
			say("this shell is confined to %s. What it writes elsewhere ends with it", strings.Join(spec.Folders, ", "))
			code, err := runner.RunShell(cmd.Context(), spec, args[0])
			if err != nil {
				return explainRunError(err)
			}
			return exitError{code: code}
		},
	}
}
