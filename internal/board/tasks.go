package board

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/naming"
)

// maxUnfinished bounds the tasks that one agent or sender can leave for a person to look at.
const maxUnfinished = 100

// Tasks returns those within the caller's reach, the oldest first.
func (b Board) Tasks() ([]Task, error) { return read(b, (*visit).tasks) }

// Task finds one by its id, its title, or the start of its id.
func (b Board) Task(ref string) (Task, error) {
	return read(b, func(v *visit) (Task, error) { return v.task(ref) })
}

// A Draft is what is written of a task.
type Draft struct {
	Thread      string // an agent's tasks are in its own, whatever this says
	Title       string
	Description string
	After       []string
	Recipe      Recipe // only a person chooses one
	Source      string // a second task from one source is an [ErrState] until the first is done
}

// AddTask adds an open task. Nothing starts it until it is queued or claimed.
func (b Board) AddTask(d Draft) (Task, error) {
	if b.caller.Kind != Person && !d.Recipe.IsZero() {
		return Task{}, fmt.Errorf("%w: only a person chooses what runs a task", ErrRefused)
	}
	if err := b.admit("a task", d.Title+"\n"+d.Description); err != nil {
		return Task{}, err
	}
	return write(b, adding, func(v *visit) (Task, error) {
		if v.by.Kind == Agent {
			d.Thread = v.seat.Thread
		}
		t := Task{ID: naming.NewID(), State: Open, Author: v.by, Attempts: []Attempt{}, Created: time.Now()}
		if err := v.hasRoomFor(d); err != nil {
			return t, err
		}
		if err := v.fill(&t, d); err != nil {
			return t, err
		}
		return v.saveTask(t, Entry{Kind: Added})
	})
}

// EditTask stores what edit makes of a task's text, thread, dependencies and recipe.
func (b Board) EditTask(ref string, edit func(*Draft)) (Task, error) {
	return b.change(editing, ref, Entry{Kind: Edited}, func(v *visit, t *Task) error {
		d := Draft{t.Thread, t.Title, t.Description, t.After, t.Recipe, t.Source}
		edit(&d)
		return v.fill(t, d)
	})
}

// Comment adds to a task's history. The agent that works on it finds that in its inbox.
func (b Board) Comment(ref, text string) (Task, error) {
	if err := errors.Join(needText("a comment", text), b.admit("a comment", text)); err != nil {
		return Task{}, err
	}
	return b.change(commenting, ref, Entry{Kind: Commented, Text: text}, func(*visit, *Task) error { return nil })
}

// ProposeDeletion asks a person to delete a task.
func (b Board) ProposeDeletion(ref, reason string) (Task, error) {
	if err := b.admit("a proposal", reason); err != nil {
		return Task{}, err
	}
	return b.change(proposing, ref, Entry{Kind: Proposed, Text: reason}, func(v *visit, t *Task) error {
		t.Proposal = &Proposal{v.by, reason}
		return needText("a proposal", reason)
	})
}

// Keep turns down the proposal to delete a task.
func (b Board) Keep(ref string) (Task, error) {
	return b.change(deleting, ref, Entry{Kind: Kept}, func(_ *visit, t *Task) error {
		if t.Proposal == nil {
			return fmt.Errorf("%w: nobody has proposed to delete task %s", ErrState, ShortID(t.ID))
		}
		t.Proposal = nil
		return nil
	})
}

// DeleteTask deletes a task and its history. Its branch, worktree and runs are for the caller to deal with.
func (b Board) DeleteTask(ref string) (Task, error) {
	return write(b, deleting, func(v *visit) (Task, error) {
		t, err := v.task(ref)
		if err != nil {
			return t, err
		}
		if t.IsUnderWay() {
			return t, fmt.Errorf("%w; cancel it first", t.notNow())
		}
		every, err := v.tasks()
		if err != nil {
			return t, err
		}
		for _, other := range every {
			if slices.Contains(other.After, t.ID) && other.Queued && t.State != Done {
				return t, fmt.Errorf("%w: task %s is queued behind it, and would start; cancel that first", ErrState, ShortID(other.ID))
			} else if slices.Contains(other.After, t.ID) {
				other.After = slices.DeleteFunc(other.After, func(id string) bool { return id == t.ID })
				err = errors.Join(err, v.put(tasks, other.ID, other))
			}
		}
		return t, errors.Join(err, v.remove(tasks, t.ID), v.forget(t.ID), v.log(Entry{Kind: Deleted}.about(t)))
	})
}

// change applies a deed to one task, and logs it.
func (b Board) change(d deed, ref string, entry Entry, apply func(*visit, *Task) error) (Task, error) {
	return write(b, d, func(v *visit) (Task, error) {
		t, err := v.task(ref)
		if err != nil {
			return t, err
		}
		entry.From = t.State
		if err := apply(v, &t); err != nil {
			return Task{}, err
		}
		return v.saveTask(t, entry)
	})
}

func (v *visit) tasks() ([]Task, error) {
	every, err := all[Task](v, tasks)
	return slices.DeleteFunc(every, func(t Task) bool { return !v.reaches(t.Thread) }), err
}

func (v *visit) task(ref string) (Task, error) {
	if t, found, err := get[Task](v, tasks, ref); err != nil || found && v.reaches(t.Thread) {
		return t, err
	}
	every, err := v.tasks()
	if err != nil {
		return Task{}, err
	}
	return taskNames.Pick(every, ref)
}

// saveTask logs the entry too, unless it has no kind.
func (v *visit) saveTask(t Task, entry Entry) (Task, error) {
	t.Changed = time.Now()
	if err := v.put(tasks, t.ID, t); err != nil || entry.Kind == "" {
		return t, err
	}
	return t, v.log(entry.about(t))
}

func (v *visit) hasRoomFor(d Draft) error {
	every, err := v.tasks()
	unfinished := 0
	for _, t := range every {
		if t.State != Done && d.Source != "" && t.Source == d.Source {
			return fmt.Errorf("%w: task %s already comes from there", ErrState, ShortID(t.ID))
		}
		if t.State != Done && t.Author == v.by {
			unfinished++
		}
	}
	if v.by.Kind != Person && unfinished >= maxUnfinished {
		return fmt.Errorf("%w: %s has added %d tasks that are not done yet", ErrRefused, v.by, unfinished)
	}
	return err
}

func (v *visit) fill(t *Task, d Draft) (err error) {
	if t.Title, err = naming.CleanTitle(d.Title); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	thread, err := v.threadOrNone(d.Thread)
	if err != nil {
		return err
	}
	t.Thread, t.Description, t.Recipe, t.Source, t.After = thread.ID, d.Description, d.Recipe, d.Source, []string{}
	every, err := v.tasks()
	if err != nil {
		return err
	}
	for _, ref := range d.After {
		first, err := taskNames.Pick(every, ref)
		if err != nil {
			return err
		}
		if leadsTo(every, first, t.ID) {
			return fmt.Errorf("%w: it cannot come after task %s, since it would then wait for itself", ErrInvalid, ShortID(first.ID))
		}
		if !slices.Contains(t.After, first.ID) {
			t.After = append(t.After, first.ID)
		}
	}
	return checkText(d.Description, d.Source)
}

// leadsTo reports whether a task is the one with that id, or must wait for it.
func leadsTo(every []Task, from Task, id string) bool {
	needed := map[string]bool{from.ID: true}
	for size := 0; size < len(needed); {
		size = len(needed)
		for _, t := range every {
			if needed[t.ID] {
				for _, first := range t.After {
					needed[first] = true
				}
			}
		}
	}
	return needed[id]
}
