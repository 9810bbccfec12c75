package diff

import (
	"cmp"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A LogQuery says which steps [Log] lists.
type LogQuery struct {
	// Keeps returns the test for the paths of interest in a run, or nil to pass it over.
	Keeps   func(trace.Run) func(path string) bool
	Limit   int  // 0 for all
	Replays bool // list the calls that were answered from a recording too
}

// A Touch is a step that changed some of the paths that were asked about.
type Touch struct {
	Run   trace.Run
	Call  trace.Call // its number is 0 for what changed before the first call
	Time  time.Time
	Files []File

	changes []snapshot.Change
}

// Log returns the steps of all runs that changed some paths, newest first.
func Log(st *store.Store, query LogQuery) ([]Touch, error) {
	runs, err := st.Runs(0)
	if err != nil {
		return nil, err
	}
	var touches []Touch
	for _, run := range runs {
		// Runs may overlap, so one that began earlier may still have a newer step.
		tooOld := query.Limit > 0 && len(touches) == query.Limit && !run.Ended.IsZero() && run.Ended.Before(touches[query.Limit-1].Time)
		if tooOld || run.Kind == trace.Replay && !query.Replays {
			continue
		}
		more, err := query.search(st, run)
		if err != nil {
			return nil, err
		}
		if touches = append(touches, more...); len(more) > 0 {
			slices.SortStableFunc(touches, func(a, b Touch) int { return cmp.Or(b.Time.Compare(a.Time), b.Call.N-a.Call.N) })
		}
		if query.Limit > 0 {
			touches = touches[:min(len(touches), query.Limit)]
		}
	}
	if len(touches) == 0 {
		return nil, nil
	}
	album, err := snapshot.Open(st, touches[0].Run.ID) // any album reads any content
	if err != nil {
		return nil, err
	}
	defer album.Close()
	for i := range touches {
		if touches[i].Files, err = Files(album, touches[i].changes); err != nil {
			return nil, err
		}
	}
	return touches, nil
}

// Steps returns the numbers of a run's calls that changed each path.
func Steps(st *store.Store, run trace.Run) (map[string][]int, error) {
	everything := func(trace.Run) func(string) bool { return func(string) bool { return true } }
	touches, err := LogQuery{Keeps: everything, Replays: true}.search(st, run)
	steps := map[string][]int{}
	for _, touch := range touches {
		for _, change := range touch.changes {
			steps[change.Path] = append(steps[change.Path], touch.Call.N)
		}
	}
	return steps, err
}

func (q LogQuery) search(st *store.Store, run trace.Run) ([]Touch, error) {
	keeps := q.Keeps(run)
	if keeps == nil {
		return nil, nil
	}
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return nil, err
	}
	defer album.Close()
	calls, err := st.Calls(run.ID)
	if err != nil {
		return nil, err
	}
	// Each change is listed once, at the latest call before it: a sub-agent's, if one was at work.
	steps := slices.Concat([]trace.Call{{N: snapshot.Start}}, slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Role == trace.Side }))
	var touches []Touch
	for i, call := range steps {
		if !q.Replays && (call.Source == trace.Recorded || i == 0 && run.Kind == trace.Fork) {
			continue
		}
		next := snapshot.End
		if i+1 < len(steps) {
			next = steps[i+1].N
		}
		changes, err := album.Between(call.N, next)
		if err != nil {
			return nil, err
		}
		if changes = slices.DeleteFunc(changes, func(c snapshot.Change) bool { return !keeps(c.Path) }); len(changes) > 0 {
			touches = append(touches, Touch{Run: run, Call: call, Time: run.Started.Add(call.Started + call.Duration), changes: changes})
		}
	}
	return touches, nil
}
