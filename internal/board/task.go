package board

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Task is one piece of work. Its JSON is what scripts and agents get.
type Task struct {
	ID          string   `json:"id"`
	Thread      string   `json:"thread"` // empty for a task of the whole project
	Title       string   `json:"title"`
	Description string   `json:"description"`
	State       State    `json:"state"`
	Queued      bool     `json:"queued"` // it is open, and the worker is to start it
	After       []string `json:"after"`  // the tasks that must be done first
	Recipe      Recipe   `json:"recipe"`
	Author      Caller   `json:"author"`

	Checkout
	Attempts []Attempt `json:"attempts"`

	Source      string    `json:"source,omitempty"` // the address of the issue or message that it came from
	PullRequest string    `json:"pull_request,omitempty"`
	Merged      bool      `json:"merged,omitempty"`
	Proposal    *Proposal `json:"delete_proposal,omitempty"`

	Created time.Time `json:"created"`
	Changed time.Time `json:"changed"`
}

// A State is how far a task has come.
type State string

// The states of a task.
const (
	Open               State = "open"
	Working            State = "working"
	InReview           State = "in_review"
	AwaitingAcceptance State = "awaiting_acceptance"
	Done               State = "done"
	Failed             State = "failed"
)

// Words returns the state as part of a sentence.
func (s State) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// A Recipe says what is to run: an agent, alone or in a workflow, or else a command.
type Recipe struct {
	Agent    string   `json:"agent,omitempty"`
	Workflow string   `json:"workflow,omitempty"`
	Command  []string `json:"command,omitempty"`
}

// IsZero reports whether nothing was chosen.
func (r Recipe) IsZero() bool { return r.Agent == "" && r.Workflow == "" && len(r.Command) == 0 }

// Equal reports whether two choose the same.
func (r Recipe) Equal(other Recipe) bool {
	return r.Agent == other.Agent && r.Workflow == other.Workflow && slices.Equal(r.Command, other.Command)
}

// A Checkout is where a task's work is.
type Checkout struct {
	Branch   string `json:"branch"`
	Worktree string `json:"worktree"` // empty before the first attempt, and after clean-up
	Base     string `json:"base"`     // the commit that the branch began at
}

// An Attempt is one go at a task.
type Attempt struct {
	N        int       `json:"n"`                  // from 1
	Runs     []string  `json:"runs"`               // a workflow can make several
	Claimed  bool      `json:"claimed,omitempty"`  // a running agent took it, and works where it is
	Terminal string    `json:"terminal,omitempty"` // where it can be watched
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended,omitzero"`
	Commit   string    `json:"commit,omitempty"`
	Report   string    `json:"report,omitempty"`
	Problem  string    `json:"problem,omitempty"` // why it failed
	Review   *Review   `json:"review,omitempty"`
	SentBack string    `json:"sent_back,omitempty"` // what a person wanted changed
}

// Run returns the id of the attempt's newest run, if it has one.
func (a Attempt) Run() string {
	if len(a.Runs) == 0 {
		return ""
	}
	return a.Runs[len(a.Runs)-1]
}

// A Review is a reviewer agent's check of an attempt. It is advice to the person.
type Review struct {
	Run    string `json:"run"`
	Passed *bool  `json:"passed"` // nil while there is no verdict
	Text   string `json:"text"`
}

// Verdict says in a word or two what the reviewer found.
func (r Review) Verdict() string {
	switch {
	case r.Passed == nil:
		return "no verdict"
	case *r.Passed:
		return "verified"
	}
	return "faults found"
}

// A Proposal is an agent's wish that a task be deleted.
type Proposal struct {
	By     Caller `json:"by"`
	Reason string `json:"reason"`
}

// Latest returns the newest attempt, or one with N = 0.
func (t Task) Latest() Attempt {
	if len(t.Attempts) == 0 {
		return Attempt{}
	}
	return *t.latest()
}

// Words returns how far the task has come, as part of a sentence.
func (t Task) Words() string {
	if t.Queued {
		return "queued"
	}
	return t.State.Words()
}

// IsUnderWay reports whether an agent works on the task, or reviews it.
func (t Task) IsUnderWay() bool { return t.State == Working || t.State == InReview }

// IsActive reports whether playhead is running the task's agent or reviewer, or is about to.
func (t Task) IsActive() bool {
	return t.State == InReview || t.State == Working && !t.Latest().Claimed
}

// IsPending reports whether the task is queued or under way, and so can be cancelled.
func (t Task) IsPending() bool { return t.Queued || t.IsUnderWay() }

// CanRun reports whether the task waits for somebody to queue it.
func (t Task) CanRun() bool { return t.State == Failed || t.State == Open && !t.Queued }

// CanBeAccepted reports whether the newest attempt has ended well, and nobody has judged it.
func (t Task) CanBeAccepted() bool { return t.State == AwaitingAcceptance || t.State == InReview }

// CanBeSentBack reports whether the newest attempt has ended, and nobody has judged it.
func (t Task) CanBeSentBack() bool { return t.CanBeAccepted() || t.State == Failed }

// WaitsFor returns those of every task that must be done before this one, and are not.
func (t Task) WaitsFor(every []Task) []Task {
	return slices.DeleteFunc(slices.Clone(every), func(other Task) bool { return other.State == Done || !slices.Contains(t.After, other.ID) })
}

// Runs returns the ids of the runs that worked on the task or reviewed it.
func (t Task) Runs() (ids []string) {
	for _, a := range t.Attempts {
		ids = append(ids, a.Runs...)
		if a.Review != nil && a.Review.Run != "" {
			ids = append(ids, a.Review.Run)
		}
	}
	return ids
}

func (t Task) latest() *Attempt { return &t.Attempts[len(t.Attempts)-1] }

// involved returns the runs that wrote the task or worked on it. To add a task is an agent's one way to ask for work.
func (t Task) involved() (runs []string) {
	if t.Author.Run != "" {
		runs = append(runs, t.Author.Run)
	}
	for _, a := range t.Attempts {
		runs = append(runs, a.Runs...)
	}
	return runs
}

func (t Task) mustBe(states ...State) error {
	if slices.Contains(states, t.State) {
		return nil
	}
	return t.notNow()
}

func (t Task) notNow() error {
	if t.State == Failed {
		return fmt.Errorf("%w: task %s has failed", ErrState, ShortID(t.ID))
	}
	return fmt.Errorf("%w: task %s is %s", ErrState, ShortID(t.ID), t.Words())
}

func (t *Task) begin(a Attempt) {
	a.N, a.Started, a.Runs = len(t.Attempts)+1, time.Now(), append([]string{}, a.Runs...)
	t.State, t.Queued, t.Attempts = Working, false, append(t.Attempts, a)
}

func (t *Task) end(state State, problem string) {
	t.State, t.latest().Ended, t.latest().Problem = state, time.Now(), problem
}
