package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
)

const wantsThread = "a thread: an id or a title"

func newThreadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "thread add|list|show|edit|...",
		Short: "Keep an objective together with its plan, tasks, notes and terminals",
		Long: `A thread is one objective. Its tasks are told of that and of its plan, and its agents
see only its part of the board. THREAD is an id, the start of one, or a title.`,
		Example: `  playhead thread add Exports --objective "Exports can be resumed." --agent claude --reviewer codex
  playhead task add "Store the cursor" --thread exports
  playhead thread show exports
  playhead thread edit exports --limit 2
  playhead thread unlock exports
  playhead thread rm exports`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newThreadAddCommand(), newThreadEditCommand(), newThreadListCommand(), newThreadShowCommand(), newThreadRmCommand(),
		newThreadLockCommand(), newThreadUnlockCommand())
	return cmd
}

func threadFlags(cmd *cobra.Command) *board.Thread {
	var t board.Thread
	cmd.Flags().StringVar(&t.Objective, "objective", "", "what it is for, as Markdown `TEXT`")
	cmd.Flags().StringVar(&t.Plan, "plan", "", "how to get there, as Markdown `TEXT`; - reads standard input")
	cmd.Flags().StringVar(&t.Agent, "agent", "", "the agent `A` for its tasks that name none")
	cmd.Flags().StringVar(&t.Reviewer.Agent, "reviewer", "", "have the agent `A` check each task before you do; or give a command after --")
	cmd.Flags().IntVar(&t.Limit, "limit", 0, "run at most `N` of its tasks at once")
	return &t
}

func (d desk) settleThread(cmd *cobra.Command, args []string, t *board.Thread) (err error) {
	if t.Plan == "-" {
		t.Plan, err = readBoardText(t.Plan)
	}
	_, t.Reviewer.Command = splitAtDash(cmd, args)
	return errors.Join(err, d.checkRecipe(board.Recipe{Agent: t.Agent}), d.checkRecipe(t.Reviewer))
}

func newThreadAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE [flags] [-- REVIEWER...]", Short: "Add a thread, and print its id", Args: beforeDash(wantArgs(1, 1, "a title"))}
	wanted, asJSON := threadFlags(cmd), jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			if err := d.settleThread(cmd, args, wanted); err != nil {
				return err
			}
			wanted.Title = args[0]
			t, err := d.AddThread(*wanted)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(t)
			}
			_, err = fmt.Println(board.ShortID(t.ID))
			return err
		})
	}
	return cmd
}

func newThreadEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit THREAD [flags] [-- REVIEWER...]", Short: "Change a thread", Args: beforeDash(wantArgs(1, 1, wantsThread)),
		Long: "Change what the flags name, and leave the rest. --reviewer '' takes the reviewer away.",
	}
	wanted, asJSON, given := threadFlags(cmd), jsonFlag(cmd), cmd.Flags().Changed
	cmd.Flags().StringVar(&wanted.Title, "title", "", "its new `TITLE`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && !slices.ContainsFunc([]string{"title", "objective", "plan", "agent", "reviewer", "limit"}, given) {
			return usageError(cmd, errors.New("edit needs something to change, such as --objective or --reviewer"))
		}
		return atDesk(func(d desk) error {
			if err := d.settleThread(cmd, args, wanted); err != nil {
				return err
			}
			t, err := d.EditThread(args[0], func(t *board.Thread) {
				setIf(given("title"), &t.Title, wanted.Title)
				setIf(given("objective"), &t.Objective, wanted.Objective)
				setIf(given("agent"), &t.Agent, wanted.Agent)
				setIf(given("reviewer") || len(args) > 1, &t.Reviewer, wanted.Reviewer)
				setIf(given("limit"), &t.Limit, wanted.Limit)
			})
			if err == nil && given("plan") {
				t, err = d.SetPlan(t.ID, wanted.Plan)
			}
			return reportThread(t, err, *asJSON, "is changed")
		})
	}
	return cmd
}

func reportThread(t board.Thread, err error, asJSON bool, said string) error {
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(t)
	}
	say("thread %s %s", board.ShortID(t.ID), said)
	return nil
}

func newThreadRmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm THREAD", Short: "Delete a thread that has no tasks", Args: wantArgs(1, 1, wantsThread),
		Long: "Delete a thread that has no tasks. Its notes and terminals go to the whole project.",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			t, err := d.DeleteThread(args[0])
			return reportThread(t, err, *asJSON, "is deleted")
		})
	}
	return cmd
}
