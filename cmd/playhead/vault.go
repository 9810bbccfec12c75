package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/tty"
	"github.com/playhead/playhead/internal/vault"
)

func newVaultCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vault COMMAND",
		Short: "Keep secrets that agents use and never see",
		Long: `Keep secrets that agents use and never see. A run gets a stand-in for each secret
that is granted to it, and the real value goes in on the way to a bound host.
No command gives a value back.`,
		Example: `  gh auth token | playhead vault set GITHUB_TOKEN --host api.github.com --host github.com
  playhead vault import .env STRIPE_KEY --host api.stripe.com
  playhead vault bind GITHUB_TOKEN --host api.github.com
  playhead vault grant GITHUB_TOKEN
  playhead record --sandbox -- claude
  playhead vault log
  playhead vault revoke GITHUB_TOKEN
  playhead vault rm GITHUB_TOKEN
  playhead vault rotate --new-code`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("%w; none gives a value back", needsCommand(cmd, nil))
		},
	}
	cmd.AddCommand(
		newVaultSetCommand(), newVaultImportCommand(), newVaultBindCommand(), newVaultListCommand(), newVaultRmCommand(),
		newVaultGrantCommand(), newVaultRevokeCommand(), newVaultAskCommand(), newVaultLogCommand(),
		newVaultRunCommand(), newVaultRotateCommand(), newVaultRecoverCommand(),
	)
	return cmd
}

// withVault makes the body of a command that is a person's.
func withVault(run func(v *vault.Vault, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := trust.RequirePerson(); err != nil {
			return withHint(err, "an agent can ask for a secret, with `playhead vault ask NAME --reason WHY`")
		}
		err := run(vault.In(config.UserDir()), args)
		if errors.Is(err, vault.ErrNoSecret) {
			return withHint(err, "`playhead vault list` shows the names, and `playhead vault set NAME` adds one")
		}
		return err
	}
}

// noValueInArgs is [wantArgs] for a command that reads a secret, so it quotes nothing.
func noValueInArgs(want int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > want || strings.Contains(strings.Join(args, ""), "=") {
			return withHint(errors.New("a secret is never taken from the arguments, which other programs and the shell's history can read"),
				"pipe it in, or leave it out to be asked; if that was a real one, consider replacing it")
		}
		return wantArgs(want, want, what)(cmd, args)
	}
}

// readValue takes a secret from stdin, unseen if that is a terminal.
func readValue(prompt string) (vault.Value, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return vault.ReadValue(os.Stdin)
	}
	typed, err := tty.ReadHidden(os.Stdin, os.Stderr, prompt+" (hidden): ")
	if err != nil {
		return vault.Value{}, err
	}
	return vault.ReadValue(strings.NewReader(string(typed)))
}

// sayKeys shows a new recovery code, and warns of a key that is in a file.
func sayKeys(keys vault.Keys) {
	if keys.RecoveryCode != "" {
		say("the vault's recovery code is\n\n    %s\n\n%s", keys.RecoveryCode, vault.RecoveryAdvice)
	}
	if warning := keys.Warning(); warning != "" {
		say("warning: %s", warning)
	}
}

// finishChange reports a change. With JSON, that alone has the recovery code.
func finishChange(asJSON bool, result any, keys vault.Keys, format string, args ...any) error {
	if !asJSON {
		say(format, args...)
		sayKeys(keys)
		return nil
	}
	keys.RecoveryCode = ""
	sayKeys(keys)
	return printJSON(result)
}
