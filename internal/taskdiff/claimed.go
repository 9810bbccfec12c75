package taskdiff

import (
	"errors"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/store"
)

// claimed reads the work of an agent that took a task where it was. That has no
// branch, so it is what the run's snapshots show from the claim to the report.
func (r *Reader) claimed(attempts []board.Attempt) (w Work, err error) {
	st, last := r.project.Store, attempts[len(attempts)-1]
	first := attempts[slices.IndexFunc(attempts, func(a board.Attempt) bool { return a.Run() == last.Run() })]
	run, err := st.Find(last.Run())
	if errors.Is(err, store.ErrNoRun) {
		return w, nil
	} else if err != nil {
		return w, err
	}
	calls, err := st.Calls(run.ID)
	if err != nil {
		return w, err
	}
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return w, err
	}
	defer album.Close()

	// One step can both change a file and report, so the span ends at the call after the report.
	from, to := snapshot.Start, snapshot.End
	for _, call := range calls {
		switch began := run.Started.Add(call.Started); {
		case began.Before(first.Started):
			from = call.N
		case !last.Ended.IsZero() && began.After(last.Ended):
			to = min(to, call.N)
		}
	}
	changes, err := album.Between(from, to)
	if err != nil {
		return w, err
	}
	if w.Files, err = diff.Files(album, changes); err != nil {
		return w, err
	}
	w.Origins, err = r.origins([]board.Attempt{last})
	for path, origin := range w.Origins {
		origin.Calls = slices.DeleteFunc(origin.Calls, func(n int) bool { return n < from || n >= to })
		w.Origins[path] = origin
	}
	return w, err
}
