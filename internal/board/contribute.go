package board

import (
	"fmt"
	"slices"
)

// Claim gives an open task to the calling agent. Of all that try at once, one gets it.
func (b Board) Claim(ref string) (Task, error) {
	return b.change(claiming, ref, Entry{Kind: Claimed}, func(v *visit, t *Task) error {
		if err := t.mustBe(Open); err != nil {
			return fmt.Errorf("%w, and only an open one can be claimed", err)
		}
		if t.Queued {
			return fmt.Errorf("%w: task %s is queued for an agent of its own", ErrState, ShortID(t.ID))
		}
		every, err := all[Task](v, tasks)
		if first := t.WaitsFor(every); len(first) > 0 {
			return fmt.Errorf("%w: task %s waits until task %s is done", ErrState, ShortID(t.ID), ShortID(first[0].ID))
		}
		t.begin(Attempt{Runs: []string{v.seat.Run}, Claimed: true, Terminal: v.seat.Terminal})
		return err
	})
}

// Report says what the calling agent has done for its task. That never makes it done: one that
// was claimed goes to be checked now, and one that the worker runs does when the agent exits.
func (b Board) Report(ref, text string) (Task, error) {
	if err := b.admit("a report", text); err != nil {
		return Task{}, err
	}
	return b.change(reporting, ref, Entry{Kind: Reported, Text: text}, func(v *visit, t *Task) error {
		if !slices.Contains(t.Latest().Runs, v.seat.Run) {
			return fmt.Errorf("%w: only the agent that works on task %s can report on it", ErrRefused, ShortID(t.ID))
		}
		if err := t.mustBe(Working); err != nil {
			return err
		}
		if err := needText("a report", text); err != nil {
			return err
		}
		t.latest().Report = text
		if t.Latest().Claimed {
			return v.handIn(t)
		}
		return nil
	})
}

// Verify gives a reviewer's verdict on a task's newest attempt. Either way, a person decides.
func (b Board) Verify(ref string, passed bool, text string) (Task, error) {
	if err := b.admit("a verdict", text); err != nil {
		return Task{}, err
	}
	kind := Faulted
	if passed {
		kind = Verified
	}
	return b.change(verifying, ref, Entry{Kind: kind, Text: text}, func(v *visit, t *Task) error {
		if err := v.mayVerify(*t); err != nil {
			return err
		}
		if err := t.mustBe(InReview, AwaitingAcceptance); err != nil {
			return err
		}
		if review := t.Latest().Review; review != nil && review.Passed != nil {
			return fmt.Errorf("%w: this attempt has had its verdict; add a comment", ErrState)
		} else if v.seat.Task != "" && (review == nil || review.Run != v.seat.Run) {
			return fmt.Errorf("%w: this run was started to review an earlier attempt", ErrState)
		}
		t.State, t.latest().Review = AwaitingAcceptance, &Review{Run: v.seat.Run, Passed: &passed, Text: text}
		return needText("a verdict", text)
	})
}

// handIn ends the attempt well.
func (v *visit) handIn(t *Task) error {
	thread, err := v.threadOrNone(t.Thread)
	if thread.Reviewer.IsZero() {
		t.end(AwaitingAcceptance, "")
	} else {
		t.end(InReview, "")
	}
	return err
}
