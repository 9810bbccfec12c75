package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// Await returns some tasks once none can move on without a person, and their processes have let
// go of them. Until then it calls seen whenever they may have changed. One that is deleted is left out.
func (p Project) Await(ctx context.Context, ids []string, seen func([]board.Task)) ([]board.Task, error) {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := p.Store.Watch(watching)
	for {
		every, err := p.board().Tasks()
		if err != nil {
			return nil, err
		}
		tasks := []board.Task{}
		for _, id := range ids {
			if i := slices.IndexFunc(every, func(t board.Task) bool { return t.ID == id }); i >= 0 {
				tasks = append(tasks, every[i])
			}
		}
		seen(tasks)
		if !slices.ContainsFunc(tasks, func(t board.Task) bool {
			return t.IsUnderWay() || t.Queued && len(t.WaitsFor(every)) == 0 || filelock.Held(p.lockPath(t.ID, attending))
		}) {
			return tasks, nil
		}
		if !awaitChange(changed, true) {
			return nil, cmp.Or(context.Cause(ctx), errors.New("the store has been removed, or can no longer be read"))
		}
	}
}
