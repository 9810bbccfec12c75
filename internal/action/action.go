// Package action is the fixed list of things that a front end may start.
//
// A front end sends a name and some [Fields], never a command line. [Plan]
// turns them into arguments for playhead's own binary, so a front end can do
// nothing that the command line cannot. [Title] and [Question] are the words
// with which every front end offers an action, and [Agents] lists what
// [Record] can start. A [Sender] has the short list for chat and GitHub.
package action

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// The names of the actions.
const (
	Replay  = "replay"
	Fork    = "fork"
	Rewind  = "rewind"
	Restore = "restore"
	Compare = "compare"
	Delete  = "delete"
	Record  = "record"
)

// The reasons for which [Plan] refuses, besides [store.ErrNoRun] and the board's own.
var (
	ErrUnknown     = errors.New("no such action")
	ErrUnconfirmed = errors.New(`this action needs "confirm": "yes"`)
	ErrField       = errors.New("bad field")
)

// An Action is ready to start, in the current folder.
type Action struct {
	Name      string
	Run       trace.Run // the run that it acts on; zero for Record
	Args      []string  // for playhead, without the program's name
	Sandboxed bool      // it asks for the sandbox for the agent that it starts
	Brief     bool      // it ends at once and has nothing to show: see [Action.Do]
}

// A recipe is one entry of the list.
type recipe struct {
	title string
	takes []string // its fields, besides confirm
	// question is nil unless the action runs a recorded command, or destroys something
	// of a run. An action on the board asks in its plan.
	question func(run trace.Run, at int) string
	// plan fills in the arguments. The action has its run, if it takes one.
	plan func(*Action, *store.Store, Fields) error
}

func recipes() map[string]recipe {
	return map[string]recipe{
		Replay:  {"Replay", []string{"run", "command"}, askToReplay, planReplay},
		Fork:    {"Fork from here", []string{"run", "at", "model", "say", "command"}, askToFork, planFork},
		Rewind:  {"Rewind to here", []string{"run", "at", "say"}, askToRewind, planRewind},
		Restore: {"Restore files", []string{"run", "at"}, askToRestore, planRestore},
		Compare: {"Compare", []string{"run", "other"}, nil, planCompare},
		Delete:  {"Delete", []string{"run"}, askToDelete, planDelete},
		Record:  {"New run", []string{"agent", "sandbox"}, nil, planRecord},

		RunTask:      onTask("Run", "queue", runFlags, "agent"),
		CancelTask:   onTask("Stop", "cancel", noFlags),
		AcceptTask:   onTask("Accept", "accept", acceptFlags, "attempt"),
		SendBack:     onTask("Send back", "send-back", sendBackFlags, "say"),
		CleanTask:    onTask("Clean up", "clean", removalFlags, "keep_branch", "force"),
		DeleteTask:   onTask("Delete", "rm", removalFlags, "keep_branch", "force"),
		DeleteThread: {"Delete", []string{"thread"}, nil, planDeleteThread},
	}
}

// Exists reports whether an action is on the list.
func Exists(name string) bool {
	_, ok := recipes()[name]
	return ok
}

// Takes reports whether an action has a use for a field, by its name in JSON.
func Takes(name, field string) bool { return slices.Contains(recipes()[name].takes, field) }

// Plan checks the fields and returns the action that they describe. [Record]
// does not use the store, which may then be nil.
func Plan(st *store.Store, name string, fields Fields) (Action, error) {
	recipe, ok := recipes()[name]
	switch {
	case !ok:
		return Action{}, ErrUnknown
	case recipe.question != nil && fields.Confirm != "yes":
		return Action{}, unconfirmed(st, name, fields)
	}
	err := fields.check(name, recipe.takes)
	if err != nil {
		return Action{}, err
	}
	planned := Action{Name: name}
	if Takes(name, "run") {
		if planned.Run, err = findRun(st, "run", fields.Run); err != nil {
			return Action{}, err
		}
	}
	if err := recipe.plan(&planned, st, fields); err != nil {
		return Action{}, err
	}
	return planned, nil
}

// unconfirmed carries the question, so that a caller with no dialog of its own
// is shown what it would agree to.
func unconfirmed(st *store.Store, name string, fields Fields) error {
	run, err := findRun(st, "run", fields.Run)
	if err != nil {
		return ErrUnconfirmed
	}
	at, _ := fields.call() // without one, the question names none
	return fmt.Errorf("%w. %s", ErrUnconfirmed, Question(name, run, at))
}

// findRun lets a field pick a run. What reaches the arguments is the stored id,
// which the store refuses unless it is hexadecimal.
func findRun(st *store.Store, field, ref string) (trace.Run, error) {
	if ref == "" {
		return trace.Run{}, badField("%q is missing", field)
	}
	return st.Find(ref)
}

func badField(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrField, fmt.Sprintf(format, args...))
}
