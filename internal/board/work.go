package board

import (
	"cmp"
	"fmt"
	"slices"
)

// The worker names the attempt that it means. When a person has moved the task on
// meanwhile, it gets an [ErrState], and so knows to stop.

// Startable returns the queued tasks that may start now, when the worker may run limit of them at once.
func (b Board) Startable(limit int) ([]Task, error) {
	return read(b, func(v *visit) ([]Task, error) { return v.startable(limit) })
}

// Start begins an attempt at a task that is [Board.Startable].
func (b Board) Start(id string, limit int) (Task, error) {
	return b.change(running, id, Entry{Kind: Started}, func(v *visit, t *Task) error {
		ready, err := v.startable(limit)
		if err == nil && !slices.ContainsFunc(ready, func(other Task) bool { return other.ID == t.ID }) {
			return fmt.Errorf("%w: it is not the turn of task %s", ErrState, ShortID(t.ID))
		}
		t.begin(Attempt{})
		return err
	})
}

// Place notes where a task's work is, or that its worktree is gone.
func (b Board) Place(id string, checkout Checkout) (Task, error) {
	return b.change(running, id, Entry{}, func(_ *visit, t *Task) error {
		t.Checkout = checkout
		return nil
	})
}

// Employ seats a run that is to work on an attempt. Call it before the agent starts.
func (b Board) Employ(id string, attempt int, arrival Arrival) (Task, error) {
	forebears := b.forebears(arrival)
	return b.attempt(id, attempt, Working, Entry{}, func(v *visit, t *Task) error {
		a := t.latest()
		a.Runs, a.Terminal = append(a.Runs, arrival.Run), cmp.Or(arrival.Terminal, a.Terminal)
		if t.Author.Run != "" {
			forebears = append(forebears, t.Author.Run) // which caused this run to start
		}
		arrival.Thread = t.Thread
		return v.sit(Seat{Arrival: arrival, Task: t.ID}, forebears)
	})
}

// Finish ends an attempt whose agent has exited well. The report stands in for one that the agent did not file.
func (b Board) Finish(id string, attempt int, commit, report string) (Task, error) {
	return b.attempt(id, attempt, Working, Entry{Kind: Finished}, func(v *visit, t *Task) error {
		t.latest().Commit, t.latest().Report = commit, cmp.Or(t.Latest().Report, report)
		return v.handIn(t)
	})
}

// Fail ends an attempt badly.
func (b Board) Fail(id string, attempt int, problem string) (Task, error) {
	return b.attempt(id, attempt, Working, Entry{Kind: Stopped, Text: problem}, func(_ *visit, t *Task) error {
		t.end(Failed, problem)
		return nil
	})
}

// Reopen ends an attempt whose agent has vanished. The task is queued again, unless it was claimed.
func (b Board) Reopen(id string, attempt int, problem string) (Task, error) {
	return b.attempt(id, attempt, Working, Entry{Kind: Reopened, Text: problem}, func(_ *visit, t *Task) error {
		t.end(Open, problem)
		t.Queued = !t.Latest().Claimed
		return nil
	})
}

// BeginReview seats a run of the reviewer that a person gave the task's thread. Call it before the agent starts.
func (b Board) BeginReview(id string, attempt int, arrival Arrival) (Task, error) {
	forebears := b.forebears(arrival)
	return b.attempt(id, attempt, InReview, Entry{}, func(v *visit, t *Task) error {
		t.latest().Review, arrival.Thread = &Review{Run: arrival.Run}, t.Thread
		return v.sit(Seat{Arrival: arrival, Task: t.ID, Reviewer: true}, forebears)
	})
}

// EndReview passes a task on to the person although its reviewer gave no verdict, and says why.
func (b Board) EndReview(id string, attempt int, why string) (Task, error) {
	return b.attempt(id, attempt, InReview, Entry{Kind: Unreviewed, Text: why}, func(_ *visit, t *Task) error {
		review := cmp.Or(t.Latest().Review, &Review{})
		t.State, t.latest().Review, review.Text = AwaitingAcceptance, review, why
		return nil
	})
}

func (b Board) attempt(id string, n int, state State, entry Entry, apply func(*visit, *Task) error) (Task, error) {
	return b.change(running, id, entry, func(v *visit, t *Task) error {
		if t.Latest().N != n {
			return fmt.Errorf("%w: attempt %d at task %s is over", ErrState, n, ShortID(t.ID))
		}
		if err := t.mustBe(state); err != nil {
			return err
		}
		return apply(v, t)
	})
}

func (v *visit) startable(limit int) (ready []Task, err error) {
	every, err := v.tasks()
	if err != nil {
		return nil, err
	}
	busy, total := map[string]int{}, 0
	for _, t := range every {
		if t.IsActive() {
			busy[t.Thread]++
			total++
		}
	}
	for _, t := range every {
		if !t.Queued || total >= limit || len(t.WaitsFor(every)) > 0 {
			continue
		}
		thread, err := v.threadOrNone(t.Thread)
		if err != nil {
			return nil, err
		}
		if thread.Limit == 0 || busy[t.Thread] < thread.Limit {
			ready = append(ready, t)
			busy[t.Thread]++
			total++
		}
	}
	return ready, nil
}
