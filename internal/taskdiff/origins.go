package taskdiff

import (
	"errors"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// mostRunsKept bounds what a reader remembers.
const mostRunsKept = 64

// An Origin is the newest run that changed a file.
type Origin struct {
	Attempt int
	Run     string
	Calls   []int // in order; 0 stands for the time before the first
}

func (r *Reader) origins(attempts []board.Attempt) (map[string]Origin, error) {
	found := map[string]Origin{}
	for _, attempt := range attempts {
		for _, id := range attempt.Runs {
			steps, err := r.stepsOf(id)
			if err != nil {
				return nil, err
			}
			for path, calls := range steps {
				found[path] = Origin{attempt.N, id, slices.Sorted(slices.Values(calls))}
			}
		}
	}
	return found, nil
}

// stepsOf remembers, since it reads each snapshot of a run, and a page asks at each change of the store.
func (r *Reader) stepsOf(id string) (map[string][]int, error) {
	run, err := r.project.Store.Find(id)
	if errors.Is(err, store.ErrNoRun) { // it was deleted
		return map[string][]int{}, nil
	} else if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if steps, kept := r.steps[id]; kept {
		return steps, nil
	}
	steps, err := diff.Steps(r.project.Store, run)
	if err == nil && run.Status != trace.Running {
		if len(r.steps) >= mostRunsKept {
			clear(r.steps)
		}
		r.steps[id] = steps
	}
	return steps, err
}
