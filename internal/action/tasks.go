package action

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/store"
)

// The names of the actions on the board. Each is brief, and must be confirmed.
const (
	RunTask      = "task-run"
	CancelTask   = "task-cancel"
	AcceptTask   = "task-accept"
	SendBack     = "task-send-back"
	CleanTask    = "task-clean"
	DeleteTask   = "task-delete"
	DeleteThread = "thread-delete"
)

// onTask is the recipe of `playhead task VERB ID`, with the flags that the fields ask for.
func onTask(title, verb string, flags func(Fields, board.Task) ([]string, error), takes ...string) recipe {
	return recipe{title, append([]string{"task"}, takes...), nil, func(a *Action, st *store.Store, fields Fields) error {
		if fields.Task == "" {
			return badField(`"task" is missing`)
		}
		task, err := board.AsWorker(st).Task(fields.Task)
		if err != nil {
			return err
		}
		if fields.Confirm != "yes" {
			return fmt.Errorf("%w. %s", ErrUnconfirmed, TaskQuestion(a.Name, task))
		}
		rest, err := flags(fields, task)
		a.Args, a.Brief = append([]string{"task", verb, task.ID}, rest...), true
		return err
	}}
}

func noFlags(Fields, board.Task) ([]string, error) { return nil, nil }

// runFlags lets another agent take over, in the task's workflow if it has one.
func runFlags(fields Fields, t board.Task) ([]string, error) {
	if fields.Agent == "" {
		return nil, nil
	}
	chosen, err := findAgent(fields.Agent)
	if t.Recipe.Workflow == "" {
		return []string{"--agent=" + chosen.Name}, err
	}
	return []string{"--agent=" + chosen.Name, "--workflow=" + t.Recipe.Workflow}, err
}

// acceptFlags insists on the attempt, so that no front end accepts work which it has not shown.
func acceptFlags(fields Fields, _ board.Task) ([]string, error) {
	n, err := strconv.ParseUint(string(fields.Attempt), 10, 30)
	if err != nil || n == 0 {
		return nil, badField(`"attempt" is %q, and must be the number of the attempt that was read, from 1`, fields.Attempt)
	}
	return []string{fmt.Sprint("--attempt=", n)}, nil
}

func sendBackFlags(fields Fields, _ board.Task) ([]string, error) {
	if strings.TrimSpace(fields.Say) == "" {
		return nil, badField(`"say" is missing: tell the agent what is to change`)
	}
	return []string{"--", fields.Say}, nil
}

func removalFlags(fields Fields, _ board.Task) (flags []string, err error) {
	for _, field := range [][3]string{{"keep_branch", fields.KeepBranch, "--keep-branch"}, {"force", fields.Force, "--force"}} {
		switch name, value, flag := field[0], field[1], field[2]; value {
		case "":
		case "yes":
			flags = append(flags, flag)
		default:
			return nil, badField(`%q is %q, and can only be "yes"`, name, value)
		}
	}
	return flags, nil
}

func planDeleteThread(a *Action, st *store.Store, fields Fields) error {
	if fields.Thread == "" {
		return badField(`"thread" is missing`)
	}
	thread, err := board.AsWorker(st).Thread(fields.Thread)
	if err == nil && fields.Confirm != "yes" {
		return fmt.Errorf("%w. %s", ErrUnconfirmed, ThreadQuestion(thread))
	}
	a.Args, a.Brief = []string{"thread", "rm", thread.ID}, true
	return err
}

// TaskQuestion is [Question] for an action on a task.
func TaskQuestion(name string, t board.Task) string {
	title := "“" + termtext.Line(t.Title, 80) + "”"
	switch {
	case name == RunTask:
		return "This queues " + title + ". It runs in a worktree of its own, sandboxed and recorded, and its agent's calls cost money."
	case name == CancelTask && t.Queued:
		return "This takes " + title + " out of the queue."
	case name == CancelTask && t.State == board.InReview:
		return "This ends the review of " + title + ", which then awaits your acceptance."
	case name == CancelTask && t.Latest().Claimed:
		return "This fails the attempt at " + title + ". The agent that claimed it is told, and is not stopped."
	case name == CancelTask:
		return "This stops the agent that works on " + title + ". Its files and its recording stay, and you can run the task again."
	case name == AcceptTask:
		return "This makes " + title + " done, and lets the tasks after it start. Nothing is merged: its work stays " +
			cmp.Or(onBranch(t), "where its agent did it") + ". If you have set up pull requests, its commits are pushed for one."
	case name == SendBack && t.Latest().Claimed:
		return "The agent that claimed " + title + " gets your words, if it still runs. Otherwise the task is open again."
	case name == SendBack:
		return "The agent has another go at " + title + ", from the files that it left and with your words. Its calls cost money."
	case name == CleanTask:
		return "This removes the worktree and the branch of " + title + ". The task and its recordings stay."
	}
	return "This deletes " + title + " with its history, its worktree and its branch, and cannot be undone. Its recordings stay."
}

func onBranch(t board.Task) string {
	if t.Branch == "" {
		return ""
	}
	return "on the branch " + termtext.Escape(t.Branch)
}

// ThreadQuestion is [Question] for [DeleteThread].
func ThreadQuestion(t board.Thread) string {
	return "This deletes “" + termtext.Line(t.Title, 80) + "” with its plan, once it has no tasks. Its notes and terminals go to the whole project."
}
