package main

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/tty"
	"github.com/playhead/playhead/internal/vault"
)

func newIntegrationAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add webhook|slack|discord|github",
		Short: "Add an integration, or change one",
		Long: `Add an integration to this project, or change one with --update.

It asks for the secrets that it needs, or reads them from stdin, one a line.
They go into the vault, and nothing shows them again.

            to be sent messages          to take commands (--allow)
  webhook   URL and signing secret
  slack     webhook URL                  the app's signing secret
  discord   webhook URL                  the application's public key
  github    (pull requests use gh)       the webhook's secret`,
		Args: noValueInArgs(1, "a kind: webhook, slack, discord or github"),
	}
	name := cmd.Flags().String("name", "", "its `NAME` (default: the kind)")
	update := cmd.Flags().Bool("update", false, "change the one of that name, which keeps whatever is not given")
	applyFlags := integrationFlags(cmd.Flags())
	asJSON := jsonFlag(cmd)
	cmd.RunE = withAnnouncer(func(a *announce.Announcer, args []string) (err error) {
		kind := integration.Kind(args[0])
		change := integration.Change{Integration: integration.New(kind), Replace: *update}
		if *update {
			if change.Integration, err = a.Registry().Find(cmp.Or(*name, args[0])); err != nil {
				return err
			}
		}
		change.Name, change.Kind = *name, kind
		applyFlags(&change.Integration)
		planned, err := a.Registry().Plan(change)
		if errors.Is(err, integration.ErrExists) {
			return withHint(err, "--update changes it, and --name adds another")
		} else if err != nil {
			return usageError(cmd, err)
		}
		if change.Values, err = readIntegrationSecrets(planned); err != nil {
			return withHint(err, "nothing was stored")
		}
		added, keys, err := a.Add(change)
		if err != nil {
			sayKeys(keys)
			return withHint(err, "`playhead integration add --help` lists the secrets of each kind")
		}
		var also string
		if added.Receives() {
			also = ". Commands are heard while `playhead dashboard` runs: see docs/inbound.md"
		}
		return finishChange(*asJSON, struct {
			integration.Integration
			vault.Keys
		}{added, keys}, keys, "%s is set up; try it with `playhead integration test %[1]s`%s", added.Name, also)
	})
	return cmd
}

// integrationFlags returns what sets the fields whose flags were given.
func integrationFlags(flags *pflag.FlagSet) func(*integration.Integration) {
	events := flags.StringSlice("on", nil, "the `EVENTS` that it is sent: run, task, approval, notice; or none (default: all)")
	allow := flags.StringSlice("allow", nil, "the `SENDERS` whose commands it takes: user ids, or logins on GitHub")
	repository := flags.String("repo", "", "the repository on GitHub, as `[HOST/]OWNER/NAME`")
	label := flags.String("label", "", "the `LABEL` that makes an issue a task (default: "+integration.DefaultLabel+")")
	pulls := flags.Bool("pull-requests", false, "push each task that you accept, and open a pull request")
	remote := flags.String("remote", "", "the `REMOTE` that it is pushed to (default: origin)")
	base := flags.String("base", "", "the `BRANCH` that it is to be merged into (default: the repository's own)")
	draft := flags.Bool("draft", false, "open it as a draft")
	return func(i *integration.Integration) {
		if flags.Changed("pull-requests") && !*pulls {
			i.Remote, i.Base, i.Draft = "", "", false
		}
		for name, set := range map[string]func(){
			"on":            func() { i.Events = eventsNamed(*events) },
			"allow":         func() { i.Allow = *allow },
			"repo":          func() { i.Repository = *repository },
			"label":         func() { i.Label = *label },
			"pull-requests": func() { i.PullRequests = *pulls },
			"remote":        func() { i.Remote = *remote },
			"base":          func() { i.Base = *base },
			"draft":         func() { i.Draft = *draft },
		} {
			if flags.Changed(name) {
				set()
			}
		}
	}
}

func eventsNamed(names []string) (events []integration.Event) {
	if slices.Equal(names, []string{"none"}) {
		return nil
	}
	for _, name := range names {
		events = append(events, integration.Event(strings.TrimSpace(name)))
	}
	return events
}

func readIntegrationSecrets(i integration.Integration) (map[integration.Role]vault.Value, error) {
	if len(i.Needs()) == 0 {
		return nil, nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return integration.ReadValues(os.Stdin)
	}
	typed := map[integration.Role]string{}
	for _, role := range i.Needs() {
		prompt := "The " + i.Kind.Calls(role) + " (hidden): "
		if i.Secrets[role] != "" {
			prompt = "A new " + i.Kind.Calls(role) + " (hidden; Enter keeps the old one): "
		}
		line, err := tty.ReadHidden(os.Stdin, os.Stderr, prompt)
		if err != nil {
			return nil, err
		}
		typed[role] = string(line)
	}
	return integration.Values(typed)
}
