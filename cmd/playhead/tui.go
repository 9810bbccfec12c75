package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/tui"
)

func newTUICommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tui",
		Short: "Browse runs, steps and diffs in this terminal",
		Long: `Browse this project's runs, their steps and their diffs, and replay, fork,
restore, compare or delete them, without a browser. The keys are at the bottom
of each screen, and ? lists them all.`,
		Args: wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			const instead = "use `playhead runs`, `playhead show RUN`, `playhead diff A B` or `playhead search TEXT`, each of which takes --json"
			if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
				return withHint(errors.New("tui needs a terminal, which over SSH is `ssh -t`"), "without one, "+instead)
			}
			if os.Getenv("TERM") == "dumb" {
				return withHint(errors.New("tui needs a terminal that can move its cursor, and TERM is dumb"), instead)
			}
			dir, err := storeDir()
			if err != nil {
				return err
			}
			return tui.Run(cmd.Context(), dir)
		},
	}
}
