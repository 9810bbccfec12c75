package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/askvault"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/internal/view"
)

func newVaultListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List names, hosts and grants; inside a run, what that run may use", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	forPerson := withVault(func(v *vault.Vault, _ []string) error { return listSecrets(v, *asJSON) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if trust.RequirePerson() != nil {
			return listHeld(cmd.Context(), *asJSON)
		}
		return forPerson(cmd, args)
	}
	return cmd
}

func listSecrets(v *vault.Vault, asJSON bool) error {
	secrets, err := v.List()
	if err != nil {
		return err
	}
	if keys, err := v.Keys(); err == nil {
		defer sayKeys(keys)
	}
	root, err := projectRoot()
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(secrets)
	case len(secrets) == 0:
		say("the vault is empty; add a secret with `playhead vault set NAME --host HOST`, or `playhead vault import .env`")
		return nil
	}
	rows := [][]string{{"NAME", "HOSTS", "GRANTED HERE", "ELSEWHERE", "SET"}}
	for _, s := range secrets {
		var here []string
		for _, g := range s.GrantsIn(root) {
			here = append(here, g.Terms())
		}
		elsewhere := "-"
		if n := len(s.Grants) - len(here); n > 0 {
			elsewhere = view.Count(n, "grant")
		}
		rows = append(rows, []string{s.Name, reach(s), cmp.Or(strings.Join(here, "; "), "no"), elsewhere, s.Updated.Local().Format("2006-01-02 15:04")})
	}
	return printTable(rows)
}

// ownRun returns the run that this process is part of. A person's shell is part of none.
func ownRun() (active.Run, error) {
	dir, err := os.Getwd()
	if err != nil {
		return active.Run{}, fmt.Errorf("find the current folder: %w", err)
	}
	if trust.RequirePerson() == nil {
		return active.Run{}, withHint(fmt.Errorf("this is for an agent, and the caller is part of %w", active.ErrNoRun), "a person grants a secret with `playhead vault grant NAME`")
	}
	return active.Find(dir, func(message string) { say("%s", message) })
}

func listHeld(ctx context.Context, asJSON bool) error {
	run, err := ownRun()
	if err != nil {
		return err
	}
	all, err := askvault.List(ctx, run.URL)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(all)
	case len(all) == 0:
		say("this run has no secret; ask for one with `playhead vault ask NAME --reason WHY`")
	}
	for _, held := range all {
		printText("", held.String())
	}
	return nil
}

func newVaultAskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask NAME [--reason WHY]",
		Short: "Inside a run: ask a person for a secret, and print its stand-in",
		Long: `Inside a run: ask a person for a secret, and wait for the answer. A yes grants it
until the run ends. Its stand-in is printed, never its value.`,
		Example: `  export NPM_TOKEN=$(playhead vault ask NPM_TOKEN --reason 'to install @acme/ui')`,
		Args:    wantArgs(1, 1, "a name"),
	}
	reason := cmd.Flags().String("reason", "", "`WHY` it is needed, for the person who decides")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := ownRun()
		if err != nil {
			return err
		}
		held, err := askvault.Ask(cmd.Context(), run.URL, args[0], *reason)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(held)
		}
		say("%s", held)
		printText("", held.StandIn)
		return nil
	}
	return cmd
}
