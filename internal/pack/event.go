package pack

import (
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// An event is one of run.json's. Times are in microseconds.
type event struct {
	Kind     trace.EventKind `json:"kind"`
	Name     string          `json:"name"`
	Outcome  trace.Outcome   `json:"outcome,omitempty"`
	Detail   string          `json:"detail,omitempty"`
	Started  int64           `json:"started_us"` // since the run's start
	Duration int64           `json:"duration_us,omitempty"`
}

func (w *writer) writeEvents() error {
	events, err := w.redactor.Events(w.store, w.run.ID)
	for _, e := range events {
		w.header.Events = append(w.header.Events, event{e.Kind, e.Name, e.Outcome, e.Detail, e.Time.Sub(w.run.Started).Microseconds(), e.Duration.Microseconds()})
	}
	return err
}

func (f *runFile) checkEvents(c *checker) {
	const decade = int64(10 * 365 * 24 * time.Hour / time.Microsecond)
	for i, e := range f.Events {
		field := fmt.Sprintf("events.%d.", i)
		c.want(isWord(string(e.Kind)), field+"kind", string(e.Kind), "a word")
		c.want(e.Outcome == "" || isWord(string(e.Outcome)), field+"outcome", string(e.Outcome), "a word")
		within(c, field+"started_us", e.Started, -decade, decade)
		within(c, field+"duration_us", e.Duration, 0, decade)
	}
}

func (f *runFile) events() (events []trace.Event) {
	for _, e := range f.Events {
		events = append(events, trace.Event{
			Kind: e.Kind, Name: e.Name, Outcome: e.Outcome, Detail: e.Detail,
			Time: f.Started.Add(time.Duration(e.Started) * time.Microsecond), Duration: time.Duration(e.Duration) * time.Microsecond,
		})
	}
	return events
}
