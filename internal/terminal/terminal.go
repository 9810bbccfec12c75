// Package terminal keeps terminals alive without a dashboard.
//
// Each terminal is held by a process of its own: this binary, whose main must
// call [Main]. The holder listens on a Unix socket in the project's [Folder],
// and that socket is all that there is of a terminal on disk. [Folder.Start]
// makes a terminal, [Folder.Attach] views it, and [Folder.Close] ends it.
//
//	dashboard ──┐
//	attach ─────┴── socket ── holder ── pseudo-terminal ── shell, or playhead record
//
// The dashboard has a socket in the same folder, by which it is found again.
package terminal

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/hook"
)

// Command is the first argument that makes this binary a holder.
const Command = "__hold"

// ConfineCommand takes a shell's path and some folders, and runs the one within the others.
const ConfineCommand = "confined-shell"

// IDVariable names, in a terminal's environment, the terminal.
const IDVariable = "PLAYHEAD_TERMINAL"

// Shell is the [Info.Kind] of a login shell.
const Shell = "shell"

// Task is the [Info.Kind] of an attempt at a task.
const Task = "task"

// ErrNotFound means that no holder answers for an id.
var ErrNotFound = errors.New("no such terminal")

// A State is what a terminal's program is doing.
type State string

// The states. docs/terminals.md says how they are told apart.
const (
	Working State = "working"
	Waiting State = "waiting" // for the person
	Idle    State = "idle"    // a shell at its prompt
	Exited  State = "exited"
)

// Info describes a terminal. Its JSON is what scripts get.
type Info struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"` // [Shell], or an action's name
	Title     string    `json:"title"`
	Command   []string  `json:"command"`
	Recorded  bool      `json:"recorded"`
	Sandboxed bool      `json:"sandboxed"`
	Subject   string    `json:"subject,omitempty"` // the run that its action is about
	Folders   []string  `json:"folders,omitempty"` // that it is confined to by its thread's lock
	Started   time.Time `json:"started"`
	PID       int       `json:"pid"`
	Status
}

// Status is the part of an [Info] that changes.
type Status struct {
	State    State     `json:"state"`
	Since    time.Time `json:"since"` // when it came into that state
	ExitCode *int      `json:"exit_code"`
	Run      string    `json:"run,omitempty"`     // the latest run that began in it
	Program  string    `json:"program,omitempty"` // what a shell is running

	Asks hook.Question `json:"asks,omitzero"` // what its agent waits for an answer to, if a hook has told
}

// Label is the state as people read it.
func (s Status) Label() string {
	switch {
	case s.State == Waiting:
		return "waiting for you"
	case s.State == Idle:
		return "at the prompt"
	case s.ExitCode != nil:
		return fmt.Sprint("exited ", *s.ExitCode)
	default:
		return string(s.State)
	}
}

// Safeguards says, in words, whether the program is recorded and sandboxed.
func (i Info) Safeguards() (recorded, sandboxed string) {
	recorded, sandboxed = "not recorded", "not sandboxed"
	if i.Recorded {
		recorded = "recorded"
	}
	if i.Sandboxed {
		sandboxed = "sandboxed"
	} else if len(i.Folders) > 0 {
		sandboxed = "confined"
	}
	return recorded, sandboxed
}

// Attends reports whether an attempt at a task runs in the terminal, or did.
func (i Info) Attends(task string) bool { return i.Kind == Task && slices.Contains(i.Command, task) }

func (i Info) isConfinedShell() bool { return i.Kind == Shell && len(i.Folders) > 0 }

// A Spec says what a terminal is to run. It gets this process's environment.
type Spec struct {
	Info // up to Folders; without an ID it gets a new one
	Path string
	Dir  string
}
