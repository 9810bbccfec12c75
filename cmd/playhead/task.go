package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/trust"
)

const wantsTask = "a task: an id or a title"

func newTaskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task add|run|list|diff|accept|...",
		Short: "Have agents work side by side, and accept what they did",
		Long: `Each task runs in its own git worktree and branch, sandboxed and recorded. Its
changes are committed there, and wait for you to accept them or send them back.
TASK is an id, the start of one, or a title. Agents use the board's tools, not this command.`,
		Example: `  playhead task add "Fix the flaky test" --description "It fails one run in ten."
  playhead task edit 3f9c --thread exports
  playhead task list --thread exports
  playhead task queue 3f9c --agent claude
  playhead task run 3f9c --agent claude
  playhead task watch 3f9c
  playhead task comment 3f9c "It began with the new cache."
  playhead task cancel 3f9c
  playhead task show 3f9c
  playhead task diff 3f9c
  playhead task send-back 3f9c "Do not sleep: wait for the event."
  playhead task accept 3f9c
  playhead task clean 3f9c --keep-branch
  playhead task keep 3f9c
  playhead task reviewer last
  playhead task rm 3f9c`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newTaskAddCommand(), newTaskEditCommand(), newTaskListCommand(), newTaskShowCommand(),
		newTaskRunCommand(), newTaskQueueCommand(), newTaskWatchCommand(), newTaskCancelCommand(),
		newTaskDiffCommand(), newTaskCommentCommand(), newTaskAcceptCommand(), newTaskSendBackCommand(),
		newTaskCleanCommand(), newTaskRmCommand(), newTaskKeepCommand(), newTaskNoticesCommand(), newTaskReviewerCommand())
	return cmd
}

// A desk is a project's board, as the person at the command line has it.
type desk struct {
	board.Board
	project task.Project
}

// atDesk refuses an agent before it opens the store.
func atDesk(use func(desk) error) error {
	if err := trust.RequirePerson(); err != nil {
		return withHint(err, "an agent uses the tools of `playhead mcp board`")
	}
	here, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the current folder: %w", err)
	}
	st, err := trust.OpenStore(project.StoreDir(here))
	if err != nil {
		return err
	}
	defer st.Close()
	person, err := board.AsPerson(st)
	if err != nil {
		return err
	}
	defer tellIntegrations(st, project.Root(here))
	err = use(desk{person, task.Project{Store: st, Root: project.Root(here)}})
	if errors.Is(err, board.ErrNotFound) {
		return withHint(err, "`playhead task list` and `playhead thread list` show the board")
	}
	return err
}

func withTask(ref string, use func(desk, board.Task) error) error {
	return atDesk(func(d desk) error {
		t, err := d.Task(ref)
		if err != nil {
			return err
		}
		return use(d, t)
	})
}

func (d desk) tasksNamed(refs []string) (tasks []board.Task, err error) {
	seen := map[string]bool{}
	for _, ref := range refs {
		t, err := d.Task(ref)
		if err != nil {
			return nil, err
		}
		if !seen[t.ID] {
			seen[t.ID], tasks = true, append(tasks, t)
		}
	}
	return tasks, nil
}
