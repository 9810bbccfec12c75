package redact

import (
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Events returns a run's events, masked. Whatever the rules, they do not say who
// answered an approval.
func (r *Redactor) Events(st *store.Store, runID string) ([]trace.Event, error) {
	r.where = "the run's events"
	events, err := st.Events(runID)
	for i, e := range events {
		events[i] = trace.Event{Kind: e.Kind, Time: e.Time.UTC(), Duration: e.Duration, Name: r.text(e.Name), Outcome: e.Outcome, Detail: r.text(e.Detail)}
	}
	return events, err
}
