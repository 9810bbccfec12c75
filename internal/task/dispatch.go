package task

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/trust"
)

const (
	lookInterval = time.Second / 4

	interrupted       = "interrupted by a crash or a restart"
	mostInterruptions = 3 // in a row, since the task itself may be what crashes
)

// A dispatcher starts tasks, and takes up those that have crashed.
type dispatcher struct {
	Project
	minds    func(board.Task) bool
	launched map[string]launch // by task
}

// A launch is a process that this dispatcher has started, and which may not hold its lock yet.
type launch struct {
	attempt  int
	state    board.State
	terminal string
}

// Dispatch works the queue until ctx ends. Only the store's one worker may call it.
func (p Project) Dispatch(ctx context.Context) error {
	return p.dispatch(ctx, func(t board.Task) bool { return !filelock.Held(p.lockPath(t.ID, dispatching)) })
}

func (p Project) dispatch(ctx context.Context, minds func(board.Task) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := &dispatcher{p, minds, map[string]launch{}}
	changed := p.Store.Watch(ctx)
	for {
		pending, err := d.look()
		if err != nil {
			return err
		}
		if !awaitChange(changed, pending) {
			return nil
		}
	}
}

// awaitChange reports whether the store is still watched. A process ends without a
// change to the store, so a caller that waits for that too is woken by the clock.
func awaitChange(changed <-chan struct{}, byClock bool) bool {
	var again <-chan time.Time
	if byClock {
		again = time.After(lookInterval)
	}
	select {
	case <-again:
		return true
	case _, watching := <-changed:
		return watching
	}
}

// look makes one pass, and reports whether any task is queued or under way.
func (d *dispatcher) look() (pending bool, err error) {
	tasks, err := d.board().Tasks()
	tasks = slices.DeleteFunc(tasks, func(t board.Task) bool { return !t.IsPending() })
	if err != nil || len(tasks) == 0 {
		return false, err
	} else if !trust.HasStore(d.Store) {
		return false, ErrUntrusted
	}
	for _, t := range tasks {
		if !t.Queued && d.minds(t) {
			err = errors.Join(err, d.check(t))
		}
	}
	if slices.ContainsFunc(tasks, func(t board.Task) bool { return t.Queued }) {
		err = errors.Join(err, d.startQueued())
	}
	return true, err
}

func (d *dispatcher) startQueued() error {
	settings, err := config.Load(d.Root)
	if err != nil {
		return err
	}
	limit := settings.Tasks().Limit
	ready, err := d.board().Startable(limit)
	for _, t := range ready {
		if !d.minds(t) {
			continue
		}
		if t, unstarted := d.board().Start(t.ID, limit); unstarted != nil {
			err = errors.Join(err, unlessMovedOn(t, unstarted))
		} else {
			err = errors.Join(err, d.launch(t))
		}
	}
	return err
}

// check sees to it that somebody is at a task that is being worked on or reviewed.
func (d *dispatcher) check(t board.Task) error {
	attempt, last := t.Latest(), d.launched[t.ID]
	switch {
	case !t.IsActive():
		if slices.Contains(d.Store.LiveIDs(), attempt.Run()) {
			return nil
		}
		return unlessMovedOn(d.board().Reopen(t.ID, attempt.N, "the agent that claimed it ended without a report"))
	case filelock.Held(d.lockPath(t.ID, attending)), last.attempt == attempt.N && d.isAlive(last):
		return nil
	case t.State == board.Working:
		return d.interrupt(t)
	case last.attempt == attempt.N && last.state == board.InReview:
		return d.giveUp(t, "the reviewer was "+interrupted)
	}
	return d.launch(t)
}

// interrupt queues a task again, unless that has happened too often.
func (p Project) interrupt(t board.Task) error {
	inARow := 1
	for i := len(t.Attempts) - 2; i >= 0 && t.Attempts[i].Problem == interrupted; i-- {
		inARow++
	}
	if inARow >= mostInterruptions {
		return p.giveUp(t, fmt.Sprintf("%s, %d times in a row", interrupted, inARow))
	}
	return unlessMovedOn(p.board().Reopen(t.ID, t.Latest().N, interrupted))
}

// giveUp fails an attempt, or leaves it to the person without a review.
func (p Project) giveUp(t board.Task, why string) error {
	if t.State == board.InReview {
		return unlessMovedOn(p.board().EndReview(t.ID, t.Latest().N, why))
	}
	return unlessMovedOn(p.board().Fail(t.ID, t.Latest().N, why))
}

func (d *dispatcher) launch(t board.Task) error {
	id, err := d.openTerminal(t)
	if err != nil {
		return d.giveUp(t, "it got no terminal: "+err.Error())
	}
	d.launched[t.ID] = launch{t.Latest().N, t.State, id}
	return nil
}

func (d *dispatcher) isAlive(l launch) bool {
	folder, err := terminal.FolderOf(d.Store.Dir())
	return err == nil && slices.ContainsFunc(folder.List(), func(info terminal.Info) bool { return info.ID == l.terminal && info.State != terminal.Exited })
}

// Adopt has this process start some tasks in the worker's place, so that they get
// its variables and keys, until release is called. Call it before they are queued.
func (p Project) Adopt(ids []string, warn func(error)) (release func()) {
	locks := map[string]*os.File{}
	for _, id := range ids {
		if lock, err := p.lock(id, dispatching, filelock.Try); err == nil { // else it has somebody
			locks[id] = lock
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := p.dispatch(ctx, func(t board.Task) bool { return locks[t.ID] != nil }); err != nil {
			warn(err)
		}
		for _, lock := range locks {
			lock.Close()
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
