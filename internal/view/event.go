package view

import (
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// An Event is a mark, an approval, or a workflow's step, check or branch.
type Event struct {
	Kind       trace.EventKind `json:"kind"`
	Name       string          `json:"name"`
	Outcome    *trace.Outcome  `json:"outcome"`
	Detail     string          `json:"detail"`
	StartedMS  int64           `json:"started_ms"` // since the run's start; below 0 for what came before it
	DurationMS int64           `json:"duration_ms"`
	AfterCall  int             `json:"after_call"` // the last that had arrived; 0 for none
	By         *string         `json:"by"`
	Code       *string         `json:"code"`
}

// Events returns a run's events, placed among its calls. It is never nil.
func Events(st *store.Store, run trace.Run, calls []trace.Call) ([]Event, error) {
	stored, err := st.Events(run.ID)
	events := make([]Event, len(stored))
	after := 0
	for i, e := range stored {
		at := e.Time.Sub(run.Started)
		for ; len(calls) > 0 && calls[0].Started <= at; calls = calls[1:] {
			after = calls[0].N
		}
		events[i] = Event{e.Kind, e.Name, orNull(e.Outcome), e.Detail, at.Milliseconds(), e.Duration.Milliseconds(), after, orNull(e.By), orNull(e.Code)}
	}
	return events, err
}

// Result says how the event ended, and for an approval who ended it.
func (e Event) Result() string {
	switch {
	case e.Outcome == nil:
		return ""
	case e.By == nil:
		return string(*e.Outcome)
	}
	return string(*e.Outcome) + " by " + *e.By
}
