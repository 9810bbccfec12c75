package board

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/vault"
)

// A Thread is one objective, with the tasks, notes, secrets and terminals that serve it.
type Thread struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Objective string    `json:"objective"`
	Plan      string    `json:"plan"`
	Agent     string    `json:"agent"`    // for tasks that name none
	Reviewer  Recipe    `json:"reviewer"` // checks each task before a person does; zero for none
	Limit     int       `json:"limit"`    // on its tasks that run at once; 0 for the project's alone
	Folders   []string  `json:"folders"`  // that its shells are confined to; none unless it is locked
	Created   time.Time `json:"created"`
}

// Threads returns those within the caller's reach, the oldest first.
func (b Board) Threads() ([]Thread, error) { return read(b, (*visit).threads) }

// Thread finds one by its id, its title, or the start of its id.
func (b Board) Thread(ref string) (Thread, error) {
	return read(b, func(v *visit) (Thread, error) { return v.thread(ref) })
}

// AddThread stores t under a new id.
func (b Board) AddThread(t Thread) (Thread, error) {
	t.ID, t.Created = naming.NewID(), time.Now()
	return write(b, organising, func(v *visit) (Thread, error) { return v.saveThread(t) })
}

// EditThread stores what edit makes of a thread.
func (b Board) EditThread(ref string, edit func(*Thread)) (Thread, error) {
	return write(b, organising, func(v *visit) (Thread, error) {
		old, err := v.thread(ref)
		if err != nil {
			return old, err
		}
		t := old
		edit(&t)
		t.ID, t.Created = old.ID, old.Created
		return v.saveThread(t)
	})
}

// SetPlan replaces a thread's plan, which is all of a thread that an agent can change. The log keeps each version that was set.
func (b Board) SetPlan(ref, plan string) (Thread, error) {
	if err := b.admit("a plan", plan); err != nil {
		return Thread{}, err
	}
	return write(b, planning, func(v *visit) (Thread, error) {
		t, err := v.thread(ref)
		if err != nil {
			return t, err
		}
		if err := v.log(Entry{Kind: Planned, Thread: t.ID, Title: t.Title, Text: plan, Before: t.Plan}); err != nil {
			return t, err
		}
		t.Plan = plan
		return v.saveThread(t)
	})
}

// DeleteThread deletes a thread with no tasks. Its notes and terminals go to the whole project, and its grants end.
func (b Board) DeleteThread(ref string) (Thread, error) {
	t, err := write(b, organising, func(v *visit) (Thread, error) {
		t, err := v.thread(ref)
		if err != nil {
			return t, err
		}
		every, err := v.tasks()
		if err != nil {
			return t, err
		}
		if slices.ContainsFunc(every, func(task Task) bool { return task.Thread == t.ID }) {
			return t, fmt.Errorf("%w: thread %s still has tasks; delete them first", ErrState, ShortID(t.ID))
		}
		if _, err := v.tx.Exec(`UPDATE board_terminals SET doc = json_set(doc, '$.thread', '') WHERE doc ->> 'thread' = ?`, t.ID); err != nil {
			return t, err
		}
		return t, v.remove(threads, t.ID)
	})
	if err != nil {
		return t, err
	}
	return t, errors.Join(note.In(b.store).Release(t.ID), vault.In(config.UserDir()).RevokeAll(vault.Scope{Thread: t.ID}))
}

func (v *visit) threads() ([]Thread, error) {
	every, err := all[Thread](v, threads)
	return slices.DeleteFunc(every, func(t Thread) bool { return !v.reaches(t.ID) }), err
}

func (v *visit) thread(ref string) (Thread, error) {
	every, err := v.threads()
	if err != nil {
		return Thread{}, err
	}
	return threadNames.Pick(every, ref)
}

// threadOrNone is the zero Thread for what belongs to the whole project.
func (v *visit) threadOrNone(ref string) (Thread, error) {
	if ref == "" {
		return Thread{}, nil
	}
	return v.thread(ref)
}

func (v *visit) saveThread(t Thread) (_ Thread, err error) {
	if t.Title, err = naming.CleanTitle(t.Title); err != nil {
		return t, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if err := checkText(t.Objective, t.Plan); err != nil {
		return t, err
	}
	if t.Limit < 0 {
		return t, fmt.Errorf("%w: its limit is below 0", ErrInvalid)
	}
	t.Folders = append([]string{}, t.Folders...)
	return t, v.put(threads, t.ID, t)
}
