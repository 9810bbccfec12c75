package workflow

import (
	"errors"
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// note puts an event on the latest run's timeline, or keeps it for the first.
func (x *execution) note(event trace.Event) error {
	event.Name, event.Detail = x.mask(event.Name), x.mask(event.Detail)
	x.tell(event)
	if x.run == "" {
		x.waiting = append(x.waiting, event)
		return nil
	}
	return x.Spec.Store.AddEvent(x.run, event)
}

func (x *execution) tell(event trace.Event) {
	x.result.Steps = append(x.result.Steps, Taken{event.Kind, event.Name, event.Outcome, event.Detail})
	if x.watcher.Event != nil {
		x.watcher.Event(event)
	}
}

func (x *execution) sayf(format string, args ...any) {
	if x.watcher.Say != nil {
		x.watcher.Say(fmt.Sprintf(format, args...))
	}
}

func (x *execution) warn(message string) { x.sayf("%s", x.mask(message)) }

// began makes a run the one that gets the events, with those that have waited for it.
func (x *execution) began(run string) error {
	x.run, x.own[runVariable], x.result.Runs = run, run, append(x.result.Runs, run)
	waiting := x.waiting
	x.waiting = nil
	if x.Spec.Began != nil {
		x.Spec.Began(run)
	}
	return x.Spec.Store.AddEvent(run, waiting...)
}

// keepWaiting stores a run without calls for a workflow that has ended before its
// agent began, so that its steps and approvals are on record too.
func (x *execution) keepWaiting() error {
	if len(x.waiting) == 0 {
		return nil
	}
	run := trace.Run{
		Kind: trace.Record, Command: []string{trace.NoCommand}, Title: x.shownTitle(1), Workspace: x.Spec.Dir, Sandboxed: true,
		Started: x.waiting[0].Time, Problem: *x.result.Problem, Files: trace.Files{Missing: "the agent was not started"},
	}
	writer, err := x.Spec.Store.Begin(&run)
	if err != nil {
		return err
	}
	defer writer.Close()
	run.Status, run.Ended, run.ExitCode = trace.Finished, time.Now(), new(1)
	return errors.Join(x.began(run.ID), writer.Update(run))
}
