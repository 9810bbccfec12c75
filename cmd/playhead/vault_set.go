package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/vault"
)

// bindingFlags adds the flags that say where a secret may go.
func bindingFlags(cmd *cobra.Command) func() ([]vault.Binding, error) {
	hosts := cmd.Flags().StringSlice("host", nil, "a `HOST` that it may be sent to, as name, *.name or name:port; may be repeated")
	registries := cmd.Flags().StringArray("npm", nil, "an npm registry that takes it, as `[@SCOPE=]URL`; may be repeated")
	places := cmd.Flags().StringSlice("in", nil, "the `PLACES` in a request where it may go: header, query, body (default header,query)")
	return func() ([]vault.Binding, error) { return vault.ParseBindings(*hosts, *registries, *places) }
}

// reach says where a secret can go.
func reach(s vault.Secret) string {
	switch {
	case s.Own:
		return "playhead's own"
	case len(s.Bindings) == 0:
		return "no host"
	}
	return s.Hosts()
}

func newVaultSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set NAME [--host HOST]...",
		Short: "Add a secret or replace its value, from stdin or a hidden prompt",
		Long: `Add a secret or replace its value, from stdin or a hidden prompt. A secret that is
replaced keeps its grants, and its hosts unless you give new ones.`,
		Args: noValueInArgs(1, "a name"),
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, _ error) error { // which would quote a value that begins with a dash
		return usageError(cmd, errors.New("a flag is unknown or incomplete; the value is read from stdin, never from the arguments"))
	})
	bindings := bindingFlags(cmd)
	own := cmd.Flags().Bool("own", false, "it is for playhead itself, as an integration's token is, and can never be granted")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, args []string) (err error) {
		entry := vault.Entry{Name: args[0], Own: *own}
		if entry.Bindings, err = bindings(); err != nil {
			return err
		}
		if err := entry.Check(); err != nil {
			return err
		}
		if entry.Value, err = readValue("Value of " + entry.Name); err != nil {
			return withHint(err, "nothing was stored")
		}
		keys, err := v.Set(entry)
		if err != nil {
			return err
		}
		s, err := v.Find(entry.Name)
		if err != nil { // it was removed at once
			sayKeys(keys)
			return err
		}
		var next string
		if !s.Own && len(s.Grants) == 0 {
			next = "; no run has it until `playhead vault grant " + s.Name + "`"
		}
		return finishChange(*asJSON, struct {
			vault.Secret
			vault.Keys
		}{s, keys}, keys, "stored %s (%s)%s", s.Name, reach(s), next)
	})
	return cmd
}

func newVaultBindCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bind NAME --host HOST...", Short: "Replace the hosts that a secret may be sent to", Args: wantArgs(1, 1, "a name")}
	bindings := bindingFlags(cmd)
	none := cmd.Flags().Bool("none", false, "take all its hosts away, and with them its grants")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, args []string) error {
		wanted, err := bindings()
		if err != nil {
			return err
		}
		if *none == (len(wanted) > 0) {
			return usageError(cmd, errors.New("bind needs --host or --npm, or else --none"))
		}
		if err := v.Bind(args[0], wanted); err != nil {
			return err
		}
		s, err := v.Find(args[0])
		if err != nil {
			return err
		}
		return finishChange(*asJSON, s, vault.Keys{}, "%s is bound to %s", s.Name, reach(s))
	})
	return cmd
}

func newVaultRmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rm NAME...", Short: "Delete secrets, with their grants", Args: wantArgs(1, -1, "a name")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, names []string) error {
		if err := v.Remove(names...); err != nil {
			return err
		}
		return finishChange(*asJSON, map[string]any{"removed": names}, vault.Keys{}, "removed %s", strings.Join(names, ", "))
	})
	return cmd
}

func newVaultImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE [NAME...]",
		Short: "Move a .env file's values into the vault",
		Long: `Move a .env file's values into the vault: the named ones, or all that may be secrets.
A comment takes the place of each. The vault never shows a value again, so look
first with --dry-run.`,
		Args: wantArgs(1, -1, "a file, such as .env"),
	}
	var im vault.Import
	bindings := bindingFlags(cmd)
	cmd.Flags().BoolVar(&im.Replace, "replace", false, "overwrite values that the vault has")
	cmd.Flags().BoolVar(&im.Keep, "keep", false, "leave the values in the file too")
	cmd.Flags().BoolVar(&im.DryRun, "dry-run", false, "only say what would be moved")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withVault(func(v *vault.Vault, args []string) (err error) {
		im.Path, im.Names = args[0], args[1:]
		if im.Bindings, err = bindings(); err != nil {
			return err
		}
		result, err := v.Import(im)
		if err != nil {
			sayKeys(result.Keys)
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(result.Left)) {
			say("%s stays in the file: %s", name, result.Left[name])
		}
		format := "copied %s into the vault; %s still has the values"
		if im.DryRun {
			format = "this would take %s from %s"
		} else if result.Removed {
			format = "moved %s from %s into the vault; `playhead vault bind` and `grant` let a run use them"
		}
		return finishChange(*asJSON, result, result.Keys, format, strings.Join(result.Names, ", "), im.Path)
	})
	return cmd
}
