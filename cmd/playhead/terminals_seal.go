package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
)

func sealingCommands() []*cobra.Command {
	return []*cobra.Command{
		newOpenTerminalCommand(), newSealCommand(), newUnsealCommand(), newHandCommand(), newMoveTerminalCommand(), newRestartCommand(),
	}
}

// withControls gives a person, and no agent, the hold on the current project's terminals.
func withControls(use func(sealing.Controls) error) error {
	folder, err := terminalFolder()
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the current folder: %w", err)
	}
	err = atDesk(func(d desk) error { return use(sealing.Controls{Board: d.Board, Folder: folder, Dir: here}) })
	if errors.Is(err, terminal.ErrNotFound) {
		return withHint(err, listTerminalsHint)
	}
	return err
}

// changesTerminal completes a command that changes a terminal. The words get that one's id.
func changesTerminal(cmd *cobra.Command, words string, change func(c sealing.Controls, args []string) (sealing.Terminal, error)) *cobra.Command {
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withControls(func(c sealing.Controls) error {
			t, err := change(c, args)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(t)
			}
			say(words, t.ID)
			sayIfLoose(t)
			return nil
		})
	}
	return cmd
}

func sayIfLoose(t sealing.Terminal) {
	switch {
	case t.Loose && t.Kind == terminal.Shell:
		say("terminal %s started before its thread's lock; `playhead terminals restart %[1]s` confines it", t.ID)
	case t.Loose:
		say("the agent in terminal %s started before its thread's lock, and keeps its reach until it ends", t.ID)
	}
}

func newOpenTerminalCommand() *cobra.Command {
	var place board.Terminal
	cmd := &cobra.Command{Use: "open", Short: "Open a terminal with your shell, for a thread or sealed", Args: wantArgs(0, 0, "")}
	cmd.Flags().StringVar(&place.Thread, "thread", "", "in this `THREAD`, and within the folders that it is locked to")
	cmd.Flags().BoolVar(&place.Sealed, "sealed", false, "sealed from the start")
	return changesTerminal(cmd, "opened terminal %s; `playhead attach %[1]s` joins it", func(c sealing.Controls, _ []string) (sealing.Terminal, error) {
		if cmd.Flags().Changed("thread") && place.Thread == "" { // an unset variable in a script must not go round a lock
			return sealing.Terminal{}, usageError(cmd, errors.New("--thread cannot be empty"))
		}
		id, err := c.Open(terminal.LoginShell(c.Dir), place)
		if err != nil {
			return sealing.Terminal{}, err
		}
		return c.Find(id)
	})
}

func newSealCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "seal TERMINAL", Short: "Cut a terminal's agent off from board, notes, vault and notifications", Args: wantArgs(1, 1, "a terminal's id"),
	}
	return changesTerminal(cmd, "sealed terminal %s: its runs have only what you hand to it", func(c sealing.Controls, args []string) (sealing.Terminal, error) {
		return c.Seal(args[0], true)
	})
}

func newUnsealCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unseal TERMINAL", Short: "Give all of those back", Args: wantArgs(1, 1, "a terminal's id")}
	return changesTerminal(cmd, "unsealed terminal %s", func(c sealing.Controls, args []string) (sealing.Terminal, error) {
		return c.Seal(args[0], false)
	})
}

func newHandCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "hand TERMINAL", Short: "Let a terminal have a note or a secret, even when it is sealed", Args: wantArgs(1, 1, "a terminal's id"),
	}
	note := cmd.Flags().String("note", "", "a `NOTE`, by its id or title")
	secret := cmd.Flags().String("secret", "", "a secret of the vault's, by its `NAME`")
	back := cmd.Flags().Bool("back", false, "take it back")
	cmd.MarkFlagsOneRequired("note", "secret")
	cmd.MarkFlagsMutuallyExclusive("note", "secret")
	return changesTerminal(cmd, "that holds in terminal %s from its agent's next call", func(c sealing.Controls, args []string) (sealing.Terminal, error) {
		if cmd.Flags().Changed("secret") {
			return c.HandSecret(args[0], *secret, !*back)
		}
		return c.HandNote(args[0], *note, !*back)
	})
}

func newMoveTerminalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "move TERMINAL [THREAD]", Short: "Give a terminal to a thread, or to none", Args: wantArgs(1, 2, "a terminal's id"),
	}
	return changesTerminal(cmd, "moved terminal %s; a run that is going on there stays where it began", func(c sealing.Controls, args []string) (sealing.Terminal, error) {
		return c.Move(args[0], append(args, "")[1])
	})
}

func newRestartCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restart TERMINAL", Short: "End a shell, and open one under its thread's lock as that is now", Args: wantArgs(1, 1, "a terminal's id"),
	}
	return changesTerminal(cmd, "restarted it as terminal %s", func(c sealing.Controls, args []string) (sealing.Terminal, error) {
		return c.Restart(args[0])
	})
}
