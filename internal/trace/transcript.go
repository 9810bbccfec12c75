package trace

import "time"

// A Transcript is an agent's own record of one session, as a run kept it.
type Transcript struct {
	Session string // the agent's id for it
	Text    []byte // lines of JSON, each with its newline, oldest first
	Marks   []Mark // of the run's main calls in this session
}

// A Mark places a main call in a transcript.
type Mark struct {
	Call int `json:"call"`
	// Arrived is by the wall clock, as the agent's lines are. A call's own times
	// stand still while the machine sleeps.
	Arrived time.Time `json:"arrived"`
	Lines   int       `json:"lines"` // at least so many had been written by then
}
