package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/hook"
)

func newHooksCommand() *cobra.Command {
	const short = "Say which agents have playhead's hooks"
	cmd := newHooksAction("hooks [AGENT...]", short, hook.Look)
	cmd.Short = "Have agents show their questions at once, and go on when work waits"
	cmd.Long = `Two hooks for Claude Code, Codex and Gemini CLI, which act only inside a run. One shows an agent's
question or plan in the dashboard at once. The other, at the end of a turn, tells it of comments
and tasks that wait for it on the board. They are off until you install them.

Without a command this says which agents have them.`
	cmd.Example = `  playhead hooks install
  playhead hooks status
  playhead hooks remove codex`
	cmd.AddCommand(
		newHooksAction("install [AGENT...]", "Add them to your own settings of these agents, or of all that you have", hook.Install),
		newHooksAction("remove [AGENT...]", "Take them out, and leave the settings as they were", hook.Remove),
		newHooksAction("status [AGENT...]", short, hook.Look),
		newFireHookCommand(),
	)
	return cmd
}

func newHooksAction(use, short string, act func(agent.Hooks) hook.Status) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		installs := cmd.Name() == "install"
		chosen, err := hooksOf(names)
		if err != nil {
			return usageError(cmd, err)
		}
		if installs || cmd.Name() == "remove" {
			if err := requirePerson(); err != nil {
				return err
			}
		}
		if installs && len(names) == 0 {
			if chosen = slices.DeleteFunc(chosen, agent.Hooks.IsUnused); len(chosen) == 0 {
				return withHint(errors.New("none of claude, codex and gemini is on PATH, or has a folder of settings"), "name one, as in `playhead hooks install claude`")
			}
		}
		var statuses []hook.Status
		for _, h := range chosen {
			statuses = append(statuses, act(h))
		}
		if err := printHooks(statuses, *asJSON); err != nil {
			return err
		}
		return adviseOnHooks(chosen, statuses)
	}
	return cmd
}

// hooksOf returns those of the agents that are named, or else of all.
func hooksOf(names []string) ([]agent.Hooks, error) {
	all := agent.AllHooks(environ.Parse(os.Environ()))
	for _, name := range names {
		if !slices.ContainsFunc(all, func(h agent.Hooks) bool { return h.Agent == name }) {
			return nil, fmt.Errorf("%q is no agent that has hooks: those are claude, codex and gemini", name)
		}
	}
	return slices.DeleteFunc(all, func(h agent.Hooks) bool { return len(names) > 0 && !slices.Contains(names, h.Agent) }), nil
}

func printHooks(statuses []hook.Status, asJSON bool) error {
	if asJSON {
		return printJSON(statuses)
	}
	rows := [][]string{{"AGENT", "HOOKS", "FILE"}}
	for _, status := range statuses {
		state := string(status.State)
		if status.Changed {
			state = "now " + state
		}
		rows = append(rows, []string{status.Agent, state, status.File})
	}
	return printTable(rows)
}

func adviseOnHooks(chosen []agent.Hooks, statuses []hook.Status) (err error) {
	for i, status := range statuses {
		if status.Problem != "" {
			say("%s is left alone: %s", status.File, status.Problem)
			err = withHint(exitError{code: exitBadInput}, "mend that, and run this again")
		} else if status.Changed && status.State == hook.On && chosen[i].Consent != "" {
			say("%s", chosen[i].Consent)
		}
	}
	return err
}

// newFireHookCommand is what the entries run. It exits 0 whatever happens: to an
// agent, 2 means that it must not use the tool, or must not stop.
func newFireHookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "fire AGENT", Hidden: true, DisableFlagParsing: true,
		Run: func(cmd *cobra.Command, args []string) {
			chosen, _ := hooksOf(args)
			if len(chosen) != 1 {
				say("`hooks fire` is for the entries that `playhead hooks install` makes")
				return
			}
			run, err := active.Around(func(string) {})
			if err == nil {
				err = hook.Fire(cmd.Context(), chosen[0], run.URL, os.Stdin, os.Stdout)
			}
			if err != nil && !errors.Is(err, active.ErrNoRun) {
				say("%v", err)
			}
		},
	}
}
