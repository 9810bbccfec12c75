package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/internal/view"
)

func newIntegrationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "integration add|list|test|rm",
		Short: "Connect this project to Slack, Discord, GitHub or a webhook",
		Long: `Connect this project to Slack, Discord, GitHub or a webhook: to hear when a run ends
or needs you, to get a pull request for each task that you accept, and to give
commands from there. docs/integrations.md has each service's steps.`,
		Example: `  playhead integration add slack --on approval,task     it asks for the webhook URL
  playhead integration test slack
  playhead integration add github --repo shop/cart --pull-requests
  playhead integration rm slack`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newIntegrationAddCommand(), newIntegrationListCommand(), newIntegrationTestCommand(), newIntegrationRmCommand())
	return cmd
}

func warnOfIntegrations(err error) { say("warning: integrations: %v", err) }

// withAnnouncer makes the body of a command that is a person's. It makes no store.
func withAnnouncer(run func(a *announce.Announcer, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := trust.RequirePerson(); err != nil {
			return err
		}
		root, err := projectRoot()
		if err != nil {
			return err
		}
		st, err := openStore()
		if err == nil {
			defer st.Close()
		} else if !errors.Is(err, errNoStore) {
			return err
		}
		err = run(announce.At(st, root), args)
		if errors.Is(err, integration.ErrNotFound) {
			return withHint(err, "`playhead integration list` shows the names")
		}
		return err
	}
}

func newIntegrationListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show this project's integrations, and what has not reached them", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withAnnouncer(func(a *announce.Announcer, _ []string) error {
		statuses, err := a.Statuses()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(statuses)
		case len(statuses) == 0:
			say("this project has no integrations; `playhead integration add --help` shows how to add one")
			return nil
		}
		rows := [][]string{{"NAME", "KIND", "IS SENT", "TAKES COMMANDS FROM", "UNSENT"}}
		for _, s := range statuses {
			rows = append(rows, []string{s.Name, string(s.Kind), cmp.Or(s.Sent(), "-"), cmp.Or(strings.Join(s.Allow, ", "), "-"), strconv.Itoa(s.Unsent())})
		}
		err = printTable(rows)
		for _, s := range statuses {
			if s.Problem != "" {
				say("%s: %s. `playhead integration test %[1]s` tries again", s.Name, s.Problem)
			}
		}
		return err
	})
	return cmd
}

func newIntegrationTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Send a test message, and then whatever waits",
		Long:  "Send a test message, and then whatever waits. For pull requests, check the remote and gh's login.\nIt exits 1 if something does not work.",
		Args:  wantArgs(1, 1, "a name, as `playhead integration list` shows it"),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withAnnouncer(func(a *announce.Announcer, args []string) error {
		trial, err := a.Test(cmd.Context(), args[0])
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(trial)
		case len(trial.Passed) > 0:
			say("%s: %s", trial.Name, strings.Join(trial.Passed, "; "))
		}
		if err == nil && trial.Problem != "" {
			return exitError{exitDifference, errors.New(trial.Name + ": " + trial.Problem)}
		}
		return err
	})
	return cmd
}

func newIntegrationRmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rm NAME", Short: "Delete an integration, with its secrets and what waits for it", Args: wantArgs(1, 1, "a name")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withAnnouncer(func(a *announce.Announcer, args []string) error {
		dropped, err := a.Remove(args[0])
		if err != nil {
			return err
		}
		var also string
		if dropped > 0 {
			also = ", and " + view.Count(dropped, "message") + " that waited for it"
		}
		return finishChange(*asJSON, map[string]any{"removed": args[0], "dropped": dropped}, vault.Keys{}, "removed %s%s", args[0], also)
	})
	return cmd
}
