package search

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Calls are read this many at a time, and written once this many bytes are ready.
const callsAtOnce, bytesAtOnce = 200, 2 << 20

// Update brings the index up to date, newest run first. Once ctx is done it stops
// at the next good place, and returns how many runs it is still behind on.
func Update(ctx context.Context, st *store.Store) (behind int, err error) {
	backlogs, err := st.Unindexed()
	if err != nil {
		return 0, err
	}
	var ready []store.Addition
	size := 0
	for len(backlogs) > 0 {
		addition, err := nextAddition(st, backlogs[0])
		if err != nil {
			return 0, err
		}
		if backlogs[0] = addition.After(); addition.Calls < callsAtOnce {
			backlogs = backlogs[1:]
		}
		ready = append(ready, addition)
		size += 1 << 10 // so that short runs, too, are written now and then
		for _, text := range addition.Texts {
			size += len(text)
		}
		if stop := ctx.Err() != nil; stop || size >= bytesAtOnce || len(backlogs) == 0 {
			if err := st.Index(ready); err != nil || stop {
				return len(backlogs), err
			}
			ready, size = nil, 0
		}
	}
	return 0, nil
}

func nextAddition(st *store.Store, backlog store.Backlog) (store.Addition, error) {
	calls, err := st.UnindexedCalls(backlog, callsAtOnce)
	if err != nil {
		return store.Addition{}, err
	}
	addition := store.Addition{Backlog: backlog, Calls: len(calls), Texts: map[store.Place]string{}}
	calls = slices.DeleteFunc(calls, func(call trace.Call) bool {
		// A count of tokens repeats a conversation, and so does a call that a parent answered.
		return call.Kind == trace.OtherCall || backlog.HasParent && call.Source == trace.Recorded && call.Matched != 0
	})
	if len(calls) == 0 {
		return addition, nil
	}
	run, err := st.Find(backlog.RunID)
	if errors.Is(err, store.ErrNoRun) {
		return addition, nil // it has just been deleted
	} else if err != nil {
		return store.Addition{}, err
	}
	all, err := readTexts(st, run, calls)
	for i, call := range calls {
		var found texts
		if err == nil {
			found = all[i]
		} else if one, err := readTexts(st, run, calls[i:i+1]); err == nil {
			found = one[0] // a damaged call hides only itself
		}
		for field, text := range found {
			if words := indexable(text); words != "" {
				addition.Texts[store.Place{Call: call.N, Field: field}] = words
			}
		}
	}
	return addition, nil
}

// Follow keeps the index up to date in the background, so that a search finds
// little left to do. It leaves failures for that search to meet and report.
// Call stop before closing the store.
func Follow(st *store.Store) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { follow(ctx, st) })
	return func() { cancel(); following.Wait() }
}

func follow(ctx context.Context, st *store.Store) {
	// Resting lets a busy agent's calls gather, and leaves it most of a core.
	const leastRest, restPerWork = 5 * time.Second, 10
	changed := st.Watch(ctx)
	for watching := true; watching && ctx.Err() == nil; _, watching = <-changed {
		start := time.Now()
		_, _ = Update(ctx, st)
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Minute, max(leastRest, restPerWork*time.Since(start)))):
		}
	}
}
