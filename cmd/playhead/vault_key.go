package main

import (
	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/vault"
)

func newVaultRotateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rotate", Short: "Replace the vault's key, and seal every value again", Args: wantArgs(0, 0, "")}
	newCode := cmd.Flags().Bool("new-code", false, "replace the recovery code too")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, _ []string) error {
		keys, err := v.Rotate(*newCode)
		if err != nil {
			return err
		}
		return finishRekeying(*asJSON, keys)
	})
	return cmd
}

func newVaultRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover",
		Short: "Open the vault with its recovery code, from stdin or a hidden prompt",
		Args:  noValueInArgs(0, ""),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, _ []string) error {
		code, err := readValue("Recovery code")
		if err != nil {
			return err
		}
		keys, err := v.Recover(code)
		if err != nil {
			return err
		}
		return finishRekeying(*asJSON, keys)
	})
	return cmd
}

func finishRekeying(asJSON bool, keys vault.Keys) error {
	text := "every value is sealed under a new key"
	if keys.File == "" {
		text += ", which is in the keyring"
	}
	if keys.RecoveryCode == "" {
		text += "; the recovery code is the same"
	}
	return finishChange(asJSON, keys, keys, "%s", text)
}
