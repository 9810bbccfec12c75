package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/boardtools"
	"github.com/playhead/playhead/internal/runner"
)

func newMCPBoardCommand() *cobra.Command {
	return &cobra.Command{
		Use:   boardtools.Name,
		Short: "Serve the board's tools to the agent of a run",
		Long: `Serve the board's tools over stdio: tasks, notes, notices and secrets. The
caller is the run that this is part of, and no argument says otherwise.

Claude Code, Codex, Gemini CLI and opencode get it by themselves in a thread or a
task. Give this command to any other client that runs under playhead record.`,
		Args: wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			run, err := active.Around(func(message string) { say("%s", message) })
			if errors.Is(err, active.ErrNoRun) {
				return withHint(errors.New("the board serves only an agent that is part of a run"), "start it with `playhead record -- AGENT`")
			} else if err != nil {
				return exitError{runner.ExitFailure, err}
			}
			return boardtools.Toolbox(run.URL).Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
}
