package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/standin"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vault"
)

func newVaultRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run NAME... [flags] -- CMD...",
		Short: "Run one command with secrets",
		Long: `Run one command with secrets that are granted to this project. It is recorded, in
the sandbox, with playhead as its only road out. Inside a run it is part of that
run, and is confined as that is.

A secret that is bound to hosts arrives as a stand-in in the variable NAME. One
with no host arrives as it is. That value is masked in the output and never
stored, and a known agent is refused it. This is a seat belt: the command can
read the value, and a bound host is still a way out.

It exits as the command did, and with 2 if a secret is refused.`,
		Example: `  playhead vault run GITHUB_TOKEN -- gh pr list
  playhead vault run NPM_TOKEN -- npm install
  playhead vault run API_KEY -- sh -c 'curl -H "Authorization: Bearer $API_KEY" https://api.example.com/me'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 1 || dash == len(args) {
				return usageError(cmd, errors.New("vault run needs the names of secrets, then --, then a command"))
			}
			wish := standin.Wish{Names: slices.Compact(slices.Sorted(slices.Values(args[:dash]))), Command: args[dash:]}
			for _, name := range wish.Names {
				if err := vault.CheckName(name); err != nil {
					return usageError(cmd, err)
				}
			}
			return runWithSecrets(cmd, wish)
		},
	}
}

func runWithSecrets(cmd *cobra.Command, wish standin.Wish) error {
	if trust.RequirePerson() != nil || os.Getenv("PLAYHEAD_URL") != "" { // an agent's own sandbox hides its ancestors
		around, err := active.Find(".", func(message string) { say("%s", message) })
		if err != nil {
			return err
		}
		code, err := runner.RunInside(cmd.Context(), around.URL, wish)
		if err != nil {
			return explainRunError(err)
		}
		return exitError{code: code}
	}
	result, err := record(cmd, runner.Spec{Command: wish.Command, Secrets: wish.Names, Sandbox: true})
	if err != nil {
		return err
	}
	if result.Problem != "" {
		say("%s", result.Problem)
	}
	return exitError{code: *result.ExitCode}
}
