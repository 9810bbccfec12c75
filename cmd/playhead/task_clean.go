package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/task"
)

const lossHelp = `Work that is not committed, or is neither merged nor pushed, is deleted only if you
agree when asked, or give --force. Files that git ignores go without a question.`

func newTaskCleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "clean [TASK...]", Short: "Remove tasks' worktrees and branches",
		Long: "Remove the worktree, branch and terminal of each task, or of all that are done.\n\n" + lossHelp,
	}
	return newTaskRemoval(cmd, "cleaned", func(d desk, t board.Task, how task.Cleanup) error { return d.project.Clean(cmd.Context(), t.ID, how) })
}

func newTaskRmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm TASK...", Short: "Delete tasks, with their worktrees and branches", Args: wantArgs(1, -1, wantsTask),
		Long: "Delete tasks, with their worktrees and branches. Their runs stay.\n\n" + lossHelp,
	}
	return newTaskRemoval(cmd, "removed", func(d desk, t board.Task, how task.Cleanup) error {
		return d.project.Delete(cmd.Context(), d.Board, t.ID, how)
	})
}

func newTaskRemoval(cmd *cobra.Command, did string, remove func(desk, board.Task, task.Cleanup) error) *cobra.Command {
	var how task.Cleanup
	cmd.Flags().BoolVar(&how.KeepBranch, "keep-branch", false, "leave the branch, and so its commits")
	force := cmd.Flags().Bool("force", false, "also delete work that exists nowhere else")
	asJSON := jsonFlag(cmd)
	how.Consent = func(loss *task.LossError) bool {
		if *force || !canAsk() {
			return *force
		}
		say("%v", loss)
		return saysYes("Delete that for good?")
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			tasks, err := d.tasksNamed(args)
			if len(args) == 0 {
				tasks, err = d.Tasks()
				tasks = slices.DeleteFunc(tasks, func(t board.Task) bool {
					return t.State != board.Done || t.Branch == "" || how.KeepBranch && t.Worktree == ""
				})
			}
			if err != nil {
				return err
			} else if len(tasks) == 0 {
				say("no task that is done has anything to clean up")
			}
			gone := []string{}
			for _, t := range tasks {
				if kept := remove(d, t, how); kept != nil {
					err = errors.Join(err, kept)
					continue
				}
				gone = append(gone, t.ID)
				say("%s task %s, %s", did, board.ShortID(t.ID), t.Title)
			}
			if *asJSON {
				err = errors.Join(err, printJSON(map[string]any{did: gone}))
			}
			if _, atRisk := errors.AsType[*task.LossError](err); atRisk {
				return withHint(err, "that was kept. Commit it, and merge or push it; or give --keep-branch to keep the commits, or --force to lose it all")
			}
			return err
		})
	}
	return cmd
}
