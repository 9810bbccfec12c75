package board

import (
	"fmt"
	"slices"
)

// Queue has the worker start an open or failed task, once those before it are done.
// A zero recipe keeps the task's own.
func (b Board) Queue(ref string, recipe Recipe) (Task, error) {
	return b.change(queueing, ref, Entry{Kind: Queued}, func(v *visit, t *Task) error {
		if v.by.Kind != Person && len(recipe.Command) > 0 {
			return fmt.Errorf("%w: only a person can give a task a command", ErrRefused)
		}
		if err := t.mustBe(Open, Failed); err != nil {
			return err
		}
		if !recipe.IsZero() {
			t.Recipe = recipe
		}
		t.State, t.Queued = Open, true
		return nil
	})
}

// Cancel takes a task out of the queue, fails its attempt, or cuts its review short.
// Whoever runs it must watch for that, and stop.
func (b Board) Cancel(ref string) (Task, error) {
	return b.change(queueing, ref, Entry{Kind: Cancelled}, func(v *visit, t *Task) error {
		switch {
		case t.Queued:
			t.Queued = false
		case t.State == Working:
			t.end(Failed, "cancelled by "+v.by.String())
		case t.State == InReview:
			t.State = AwaitingAcceptance
		default:
			return fmt.Errorf("%w, so there is nothing to cancel", t.notNow())
		}
		return nil
	})
}

// Accept makes a task done. Unless attempt is 0, it must be the newest: nobody then accepts work that they have not seen.
func (b Board) Accept(ref string, attempt int) (Task, error) {
	return b.change(accepting, ref, Entry{Kind: Accepted}, func(_ *visit, t *Task) error {
		if !t.CanBeAccepted() {
			return fmt.Errorf("%w, and has no work to accept", t.notNow())
		}
		if attempt != 0 && attempt != t.Latest().N {
			return fmt.Errorf("%w: task %s is at attempt %d, not %d; read that first", ErrState, ShortID(t.ID), t.Latest().N, attempt)
		}
		t.State = Done
		return nil
	})
}

// SendBack asks for another attempt. An agent that claimed the task, and still runs, has it
// again and finds the comment in its inbox. One that the worker ran is queued.
func (b Board) SendBack(ref, comment string) (Task, error) {
	live := b.store.LiveIDs()
	return b.change(accepting, ref, Entry{Kind: SentBack, Text: comment}, func(_ *visit, t *Task) error {
		if !t.CanBeSentBack() {
			return fmt.Errorf("%w, and has no work to send back", t.notNow())
		}
		t.latest().SentBack = comment
		if last := t.Latest(); last.Claimed && slices.Contains(live, last.Run()) {
			t.begin(Attempt{Runs: last.Runs, Claimed: true, Terminal: last.Terminal})
		} else {
			t.State, t.Queued = Open, !last.Claimed
		}
		return needText("sending a task back", comment)
	})
}

// Link notes the pull request that was opened from a task's branch.
func (b Board) Link(ref, pullRequest string) (Task, error) {
	return b.change(linking, ref, Entry{Kind: Linked, Text: pullRequest}, func(_ *visit, t *Task) error {
		t.PullRequest = pullRequest
		return needText("a link", pullRequest)
	})
}

// Close makes a task done because a person has merged its pull request, which only GitHub can vouch for.
func (b Board) Close(ref, pullRequest string) (Task, error) {
	return b.change(closing, ref, Entry{Kind: Merged, Text: pullRequest}, func(v *visit, t *Task) error {
		if v.by.Service != "github" {
			return accepting.check(v.by)
		}
		if t.State == Working {
			t.end(Done, "its pull request was merged meanwhile")
		}
		t.State, t.Queued, t.PullRequest, t.Merged = Done, false, pullRequest, true
		return needText("a link", pullRequest)
	})
}
