package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/board"
)

// newTaskChange completes a command that makes one change to a task. said completes "task ID …".
func newTaskChange(cmd *cobra.Command, said string, change func(d desk, ref, text string) (board.Task, error), then func(desk, board.Task)) *cobra.Command {
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) (err error) {
			text := strings.Join(args[1:], " ")
			if text == "-" {
				if text, err = readBoardText(text); err != nil {
					return err
				}
			}
			t, err := change(d, args[0], text)
			if err = reportTask(t, err, *asJSON, said); err == nil && then != nil {
				then(d, t)
			}
			return err
		})
	}
	return cmd
}

func reportTask(t board.Task, err error, asJSON bool, said string) error {
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(t)
	}
	say("task %s %s", board.ShortID(t.ID), said)
	return nil
}

func newTaskCommentCommand() *cobra.Command {
	return newTaskChange(&cobra.Command{
		Use: "comment TASK TEXT", Short: "Say something about a task", Args: wantArgs(2, -1, "a task and some text"),
		Long: "Add a comment, which an agent at work finds in its inbox, and the next attempt in its prompt.\nFor - it is read from standard input.",
	}, "has your comment", desk.Comment, nil)
}

func newTaskSendBackCommand() *cobra.Command {
	return newTaskChange(&cobra.Command{
		Use: "send-back TASK TEXT", Short: "Ask for another attempt, and say what to change", Args: wantArgs(2, -1, "a task, and what is to be changed"),
		Long: "Queue another attempt. The agent goes on with its conversation and its files, and gets\nyour text. For - that is read from standard input.",
	}, "is sent back", desk.SendBack, desk.sayIfNobodyStarts)
}

func newTaskAcceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "accept TASK", Short: "Make a task done", Args: wantArgs(1, 1, wantsTask),
		Long: "Make a task done. Nothing is merged: its branch is yours to merge.\nWith `playhead integration add github --pull-requests` it is pushed, and gets a pull request.",
	}
	attempt := cmd.Flags().Int("attempt", 0, "only if `N`, which you have read, is still the newest attempt")
	accept := func(d desk, ref, _ string) (board.Task, error) { return d.Accept(ref, *attempt) }
	return newTaskChange(cmd, "is done", accept, func(d desk, t board.Task) {
		if to, ok := announce.At(d.project.Store, d.project.Root).OpenerOf(t); ok {
			say("its branch is on its way to %s, for a pull request into %s: `playhead task show %s` will have the link", to.Remote, to.Repository, board.ShortID(t.ID))
		} else if t.Branch != "" && t.Latest().Commit == t.Base {
			say("its agent changed nothing; `playhead task clean` removes its worktree and branch")
		} else if t.Branch != "" {
			say("next: `git merge %s`, and then `playhead task clean`", t.Branch)
		}
		tasks, _ := d.Tasks() // the task is done all the same
		for _, next := range tasks {
			if len(next.After) > 0 && len(next.WaitsFor(tasks)) == 0 {
				d.sayIfNobodyStarts(next)
			}
		}
	})
}

func newTaskCancelCommand() *cobra.Command {
	return newTaskChange(&cobra.Command{
		Use: "cancel TASK", Short: "Stop a task, or take it out of the queue", Args: wantArgs(1, 1, wantsTask),
		Long: "Stop a task's agent or reviewer, or take it out of the queue. Its files stay as they are.",
	}, "is cancelled", func(d desk, ref, _ string) (board.Task, error) { return d.Cancel(ref) }, nil)
}

func newTaskKeepCommand() *cobra.Command {
	return newTaskChange(&cobra.Command{Use: "keep TASK", Short: "Turn down an agent's proposal to delete a task", Args: wantArgs(1, 1, wantsTask)},
		"is kept", func(d desk, ref, _ string) (board.Task, error) { return d.Keep(ref) }, nil)
}
