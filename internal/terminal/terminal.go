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
	"time"
)

// Command is the first argument that makes this binary a holder.
const Command = "__hold"

// IDVariable names, in a terminal's environment, the terminal.
const IDVariable = "PLAYHEAD_TERMINAL"

// Shell is the [Info.Kind] of a login shell.
const Shell = "shell"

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

// Label is the state as people read it.
func (s State) Label() string {
	switch s {
	case Waiting:
		return "waiting for you"
	case Idle:
		return "at the prompt"
	default:
		return string(s)
	}
}

// Info describes a terminal. Its JSON is what scripts get.
type Info struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"` // [Shell], or an action's name
	Title     string    `json:"title"`
	Command   []string  `json:"command"`
	Recorded  bool      `json:"recorded"`
	Sandboxed bool      `json:"sandboxed"`
	Subject   string    `json:"subject,omitempty"` // the run that its action is about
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
}

// A Spec says what a terminal is to run. It gets this process's environment.
type Spec struct {
	Info // from Kind to Subject
	Path string
	Dir  string
	// Brief means that nobody needs to read it if it succeeds.
	Brief bool
}
