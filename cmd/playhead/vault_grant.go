package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/vault"
)

// scopeFlags adds the flags that narrow a grant within the current project.
func scopeFlags(cmd *cobra.Command) func() (vault.Scope, error) {
	var scope vault.Scope
	cmd.Flags().StringVar(&scope.Thread, "thread", "", "only for the runs of this `THREAD`, by its id or title")
	cmd.Flags().StringVar(&scope.Terminal, "terminal", "", "only for the runs in the dashboard's terminal with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("thread", "terminal")
	return func() (_ vault.Scope, err error) {
		// An unset variable in a script must not widen a grant to the whole project.
		if cmd.Flags().Changed("thread") && scope.Thread == "" || cmd.Flags().Changed("terminal") && scope.Terminal == "" {
			return scope, usageError(cmd, errors.New("--thread and --terminal cannot be empty"))
		}
		scope.Project, err = projectRoot()
		return scope, err
	}
}

// liveTerminal resolves the start of a terminal's id, and leaves none as it is.
func liveTerminal(ref string) (string, error) {
	if ref == "" {
		return "", nil
	}
	folder, err := terminalFolder()
	if err != nil {
		return "", err
	}
	id, err := folder.Find(ref)
	if err != nil {
		return "", withHint(err, listTerminalsHint)
	}
	return id, nil
}

// knownThread resolves a thread's title or the start of its id, and leaves none as it is.
func knownThread(ref string) (string, error) {
	if ref == "" {
		return "", nil
	}
	var thread board.Thread
	err := atDesk(func(d desk) (err error) {
		thread, err = d.Thread(ref)
		return err
	})
	return thread.ID, err
}

func newVaultGrantCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "grant NAME", Short: "Let this project's runs use a secret", Args: wantArgs(1, 1, "a name")}
	scope := scopeFlags(cmd)
	ask := cmd.Flags().Bool("ask", false, "have a person decide at each use")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, args []string) (err error) {
		grant := vault.Grant{Ask: *ask}
		if grant.Scope, err = scope(); err != nil {
			return err
		}
		if grant.Terminal, err = liveTerminal(grant.Terminal); err != nil {
			return err
		}
		if grant.Thread, err = knownThread(grant.Thread); err != nil {
			return err
		}
		if err := v.Grant(args[0], grant); err != nil {
			return err
		}
		s, err := v.Find(args[0])
		if err != nil {
			return err
		}
		if len(s.Bindings) == 0 {
			say("warning: %s has no host, so a command that is given it can read its value; `playhead vault bind` gives it a stand-in", s.Name)
		}
		return finishChange(*asJSON, s, vault.Keys{}, "granted %s (%s) to %s", s.Name, reach(s), grant)
	})
	return cmd
}

func newVaultRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NAME", Short: "Take a secret from this project's runs, at their next request", Args: wantArgs(1, 1, "a name")}
	scope := scopeFlags(cmd)
	everywhere := cmd.Flags().Bool("everywhere", false, "in all projects")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, args []string) error {
		within, err := scope()
		if err != nil {
			return err
		}
		if id, err := liveTerminal(within.Terminal); err == nil { // a grant can outlast its terminal
			within.Terminal = id
		}
		if id, err := knownThread(within.Thread); err == nil { // or the store that had its thread
			within.Thread = id
		}
		if *everywhere {
			within.Project = ""
		}
		revoked, err := v.Revoke(args[0], within)
		if err != nil {
			return err
		}
		s, err := v.Find(args[0])
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(map[string]any{"revoked": revoked, "remaining": s.Grants})
		case len(revoked) == 0:
			say("%s had no such grant", s.Name)
		}
		for _, g := range revoked {
			say("revoked %s from %s", s.Name, g)
		}
		for _, g := range s.Grants {
			say("it is still granted to %s", g)
		}
		return nil
	})
	return cmd
}
