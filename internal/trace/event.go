package trace

import "time"

// An Event is something on a run's timeline that is no call. Its JSON is stored.
type Event struct {
	Kind     EventKind     `json:"kind"`
	Time     time.Time     `json:"time"` // of its start; a workflow's can lie before or after the run
	Duration time.Duration `json:"duration,omitempty"`
	Name     string        `json:"name"`              // one line: the mark, the step or the question
	Outcome  Outcome       `json:"outcome,omitempty"` // empty for a mark
	Detail   string        `json:"detail,omitempty"`  // such as a step's output; whoever adds it masks it

	// Who gave or refused an approval, and the code by which they did. Neither
	// goes into a pack or an export.
	By   string `json:"by,omitempty"`
	Code string `json:"code,omitempty"`
}

// EventKind says what happened.
type EventKind string

// The kinds of event.
const (
	MarkEvent     EventKind = "mark"
	ApprovalEvent EventKind = "approval"
	StepEvent     EventKind = "step"
	CheckEvent    EventKind = "check"
	BranchEvent   EventKind = "branch"
	QuestionEvent EventKind = "question" // an agent's, to the person
	PlanEvent     EventKind = "plan"
)

// An Outcome says how an event ended.
type Outcome string

// The outcomes of steps and checks, of branches, and of approvals.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	Warned Outcome = "warned"

	Taken   Outcome = "taken"
	Skipped Outcome = "skipped"

	Approved Outcome = "approved"
	Denied   Outcome = "denied"
	Lapsed   Outcome = "lapsed" // nobody answered in time, which counts as no
)
