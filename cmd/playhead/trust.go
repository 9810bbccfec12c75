package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

var errNotTrusted = errors.New("nothing was trusted")

func newTrustCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review and accept this project's settings and recordings",
		Long: `Show what in this project needs your consent, and ask for it:

  - the settings in playhead.toml that run a command, shape the sandbox or send
    data, where they differ from the copy that you last trusted;
  - the project's workflows and prompts, likewise;
  - the recorded commands, if the store was not made by your own playhead.

It exits 2 if you decline, or if it is called from inside a run.`,
		Example: `  playhead trust
  playhead trust --yes    in CI, where nobody can be asked`,
		Args: wantArgs(0, 0, ""),
		RunE: func(*cobra.Command, []string) error { return trustProject(yes) },
	}
	yesFlag(cmd, &yes, "accept without being asked")
	return cmd
}

func trustProject(yes bool) error {
	if err := requirePerson(); err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the current folder: %w", err)
	}
	_, comparison, err := compareSettings(dir, trust.Concern{Reach: true, Prices: true, Agents: true, Workflows: true})
	if err != nil {
		return err
	}
	var imported *store.Store
	if st, err := openStore(); err == nil {
		defer st.Close()
		if !trust.HasStore(st) {
			imported = st
		}
	} else if !errors.Is(err, errNoStore) {
		return err
	}
	if len(comparison.Difference()) == 0 && imported == nil {
		say("nothing here needs your consent")
		return comparison.Accept()
	}
	if imported != nil {
		if err := showRecordedCommands(imported); err != nil {
			return err
		}
	}
	if !yes {
		if err := askToTrust(); err != nil {
			return err
		}
	}
	if err = comparison.Accept(); err == nil && imported != nil {
		err = trust.AddStore(imported)
	}
	if err != nil {
		return fmt.Errorf("keep your consent: %w", err)
	}
	say("trusted")
	return nil
}

// trustedSettings returns the settings for a run in dir, once the person has
// agreed to those that bear on it.
func trustedSettings(dir string, concern trust.Concern) (config.Config, error) {
	if concern == (trust.Concern{}) {
		return config.Load(project.Root(dir))
	}
	settings, comparison, err := compareSettings(dir, concern)
	if err != nil {
		return settings, err
	}
	differs := len(comparison.Difference()) > 0
	if differs {
		if err := askToTrust(); err != nil {
			return settings, err
		}
	}
	// A sandboxed agent's edits are measured from a copy, so there has to be one.
	if differs || concern.Reach {
		if err := comparison.Accept(); err != nil {
			say("warning: no trusted copy of the settings could be kept: %v", err)
		}
	}
	return settings, nil
}

// compareSettings reads the settings, and shows what differs from the trusted copy.
func compareSettings(dir string, concern trust.Concern) (config.Config, trust.Comparison, error) {
	root := project.Root(dir)
	settings, err := config.Load(root)
	if err == nil && concern.Workflows {
		settings.Project.Recipes, err = config.ReadRecipes(root)
	}
	if err != nil {
		return settings, trust.Comparison{}, err
	}
	comparison, err := trust.Compare(dir, root, settings.Project, concern)
	if difference := comparison.Difference(); err == nil && len(difference) > 0 {
		what := filepath.Join(root, config.ProjectFile)
		if len(settings.Project.Recipes) > 0 {
			what += ", with the workflows and prompts beside it,"
		}
		say("%s differs from what you have trusted:\n  %s", what, strings.Join(difference, "\n  "))
	}
	return settings, comparison, err
}

func showRecordedCommands(st *store.Store) error {
	runs, err := st.Runs(0)
	if err != nil {
		return err
	}
	var commands []string
	for _, run := range runs {
		commands = append(commands, "\n  "+strings.ReplaceAll(termtext.Escape(view.Command(run.Command)), "\n", `\n`))
	}
	slices.Sort(commands)
	say("this project's store was not made by your playhead. A replay runs a recorded command as you, "+
		"with the tool calls that were recorded. It holds %s:%s", view.Count(len(runs), "run"), strings.Join(slices.Compact(commands), ""))
	return nil
}

func askToTrust() error {
	if err := requirePerson(); err != nil {
		return err
	}
	if !canAsk() {
		return withHint(errNoTerminal,
			"run `playhead trust` at a terminal, or `playhead trust --yes` once you have read it")
	}
	if !saysYes("Trust this?") {
		return errNotTrusted
	}
	return nil
}
