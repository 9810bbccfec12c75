package task

import (
	"cmp"
	"context"
	"errors"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/filelock"
)

// Check returns why no task can run in the project, if none can.
func (p Project) Check(ctx context.Context) error {
	repo, err := p.repository(ctx)
	if err != nil {
		return err
	}
	return repo.Close()
}

// Await returns some tasks once none is queued or under way, and their processes have
// let go of them. Until then it calls seen with each that is, whenever the store changes.
func (p Project) Await(ctx context.Context, ids []string, seen func(board.Task)) ([]board.Task, error) {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := p.Store.Watch(watching)
	for {
		tasks, busy := make([]board.Task, len(ids)), false
		for i, id := range ids {
			t, err := p.board().Task(id)
			if err != nil {
				return nil, err
			}
			if tasks[i] = t; t.IsPending() {
				seen(t)
			}
			busy = busy || t.IsPending() || filelock.Held(p.lockPath(id, attending))
		}
		if !busy {
			return tasks, nil
		}
		if !awaitChange(changed, true) {
			return nil, cmp.Or(context.Cause(ctx), errors.New("the store has been removed, or can no longer be read"))
		}
	}
}
