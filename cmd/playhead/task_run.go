package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/worker"
)

func newTaskRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run TASK... [flags] [-- CMD...]",
		Short: "Run tasks, and wait until they need you",
		Long: `Queue tasks, start each when its turn comes, and wait until none can go on without
you. One that is already queued or under way is waited for. Ctrl-C ends only the waiting.

CMD runs as typed. The word {prompt} in it stands for the task's prompt, which is
otherwise in $PLAYHEAD_TASK_PROMPT.

It exits 1 if a task has failed, was cancelled, or stays queued behind one that
you have yet to accept.`,
		Example: `  playhead task run 3f9c 81d2 c07a --agent claude
  playhead task run 3f9c --workflow implement
  playhead task run 3f9c -- aider --yes --message {prompt}`,
		Args: beforeDash(wantArgs(1, -1, wantsTask)),
	}
	var recipe board.Recipe
	recipeFlags(cmd, &recipe)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		args, recipe.Command = splitAtDash(cmd, args)
		return atDesk(func(d desk) error {
			tasks, err := d.readyToQueue(cmd.Context(), args, recipe)
			if err == nil {
				tasks, err = d.run(cmd.Context(), tasks, recipe)
			}
			if err != nil {
				return err
			}
			return reportOutcomes(tasks, *asJSON)
		})
	}
	return cmd
}

func newTaskQueueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "queue TASK... [flags] [-- CMD...]", Short: "Leave tasks to the dashboard's worker", Args: beforeDash(wantArgs(1, -1, wantsTask)),
		Long: "Queue tasks, and return at once. The worker, in the dashboard or in any `task run`,\nstarts each when its turn comes, with the variables and keys that it has.",
	}
	var recipe board.Recipe
	recipeFlags(cmd, &recipe)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		args, recipe.Command = splitAtDash(cmd, args)
		return atDesk(func(d desk) error {
			tasks, err := d.readyToQueue(cmd.Context(), args, recipe)
			if err == nil {
				err = d.queue(tasks, recipe)
			}
			if err != nil {
				return err
			}
			o := d.outlook()
			for _, t := range tasks {
				if say("%s", o.news(t)); len(t.WaitsFor(o.tasks)) == 0 {
					d.sayIfNobodyStarts(t)
				}
			}
			if *asJSON {
				return printTasks(tasks)
			}
			return nil
		})
	}
	return cmd
}

// readyToQueue refuses now what would fail later, when nobody is there to ask.
func (d desk) readyToQueue(ctx context.Context, refs []string, recipe board.Recipe) ([]board.Task, error) {
	tasks, err := d.tasksNamed(refs)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		switch id := board.ShortID(t.ID); {
		case t.State == board.Done:
			return nil, fmt.Errorf("task %s is done", id)
		case t.State == board.AwaitingAcceptance:
			return nil, withHint(fmt.Errorf("task %s awaits your acceptance", id), "`playhead task send-back "+id+" TEXT` asks for another attempt")
		case t.IsUnderWay() && !recipe.IsZero() && !recipe.Equal(t.Recipe):
			return nil, withHint(fmt.Errorf("task %s is under way", id), "cancel it first, to run it another way")
		}
	}
	if err := errors.Join(d.project.Check(ctx), d.checkRecipe(recipe)); err != nil {
		return nil, err
	}
	_, err = trustedSettings(d.project.Root, task.Concern)
	return tasks, err
}

// queue brings tasks up to date. It leaves alone those that are under way.
func (d desk) queue(tasks []board.Task, recipe board.Recipe) (err error) {
	for i, t := range tasks {
		if !t.Queued || !recipe.IsZero() {
			if _, err := d.Queue(t.ID, recipe); err != nil && !errors.Is(err, board.ErrState) {
				return err
			}
		}
		if tasks[i], err = d.Task(t.ID); err != nil {
			return err
		}
	}
	return nil
}

func (d desk) run(ctx context.Context, tasks []board.Task, recipe board.Recipe) ([]board.Task, error) {
	ctx, release := runner.UntilInterrupt(ctx)
	defer release()
	warn := func(err error) { say("warning: %v", err) }
	var ids []string
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	defer d.project.Adopt(ids, warn)()
	if err := d.queue(tasks, recipe); err != nil {
		return nil, err
	}
	defer worker.Start(worker.Site{Store: d.project.Store, Root: d.project.Root, Warn: warn})()
	tasks, err := d.project.Await(ctx, ids, d.narrator().tell)
	if interrupt, ok := errors.AsType[*runner.InterruptError](err); ok {
		return nil, exitError{interrupt.ExitCode(), errors.New("the tasks that have started go on, and the others stay queued: see `playhead task list` and `playhead task cancel`")}
	}
	return tasks, err
}

func reportOutcomes(tasks []board.Task, asJSON bool) error {
	if asJSON {
		if err := printTasks(tasks); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(tasks, func(t board.Task) bool { return t.State == board.Failed || t.State == board.Open }) {
		return exitError{code: exitDifference}
	}
	return nil
}

// printTasks gives a command that named one task that one, and else an array.
func printTasks(tasks []board.Task) error {
	if len(tasks) == 1 {
		return printJSON(tasks[0])
	}
	return printJSON(tasks)
}

func (d desk) sayIfNobodyStarts(t board.Task) {
	if t.Queued && !worker.IsRunning(d.project.Store) {
		say("no worker runs, so task %s waits for `playhead task run %[1]s` or `playhead dashboard --detach`", board.ShortID(t.ID))
	}
}

func newTaskWatchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "watch TASK", Short: "Join the terminal that a task runs in", Args: wantArgs(1, 1, wantsTask),
		Long: "Show what a task's agent does, as it happens. Ctrl-\\ leaves it running, and Ctrl-C stops it.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withTask(args[0], func(d desk, t board.Task) error {
				id, found := d.project.Terminal(t)
				if !found {
					return withHint(fmt.Errorf("task %s is %s, and has no terminal", board.ShortID(t.ID), d.outlook().state(t)), "`playhead task show "+board.ShortID(t.ID)+"` lists its runs")
				}
				return newAttachCommand().RunE(cmd, []string{id})
			})
		},
	}
}

// newAttendCommand is the process in a task's terminal.
func newAttendCommand() *cobra.Command {
	return &cobra.Command{
		Use: task.Command + " STORE TASK ATTEMPT", Hidden: true, Args: wantArgs(3, 3, "a store, a task and an attempt"),
		RunE: func(cmd *cobra.Command, args []string) error {
			attempt, err := strconv.Atoi(args[2])
			root, noRoot := os.Getwd()
			if err = errors.Join(requirePerson(), err, noRoot); err != nil {
				return err
			}
			st, err := trust.OpenStore(args[0])
			if err != nil {
				return err
			}
			defer st.Close()
			defer keepTeamPosted(st, root)()
			post := task.Post{Spec: inTerminal(runner.Spec{}), Watcher: workflowWatcher(true)}
			t, err := task.Project{Store: st, Root: root}.Attend(cmd.Context(), args[1], attempt, post)
			if err != nil {
				return err
			}
			say("%s", outlook{}.news(t))
			return reportOutcomes([]board.Task{t}, false)
		},
	}
}
