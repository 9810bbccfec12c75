package server

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/runpage"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

const (
	maxOpenRuns    = 8
	maxPickedCalls = 400 // more rows than a screen holds
)

// openRuns keeps the calls of the runs that were last looked at, so that moving
// to a step does not read them all again. A stored call never changes.
type openRuns struct {
	store *store.Store

	mu   sync.Mutex
	runs []runpage.Run // the most recently used last
}

// find returns a run as it is now. Its calls are shared, and must not be changed.
func (o *openRuns) find(ref string) (runpage.Run, error) {
	found, err := o.store.Find(ref)
	if err != nil {
		return runpage.Run{}, err
	}
	run := runpage.Run{Run: found, Store: o.store}
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := slices.IndexFunc(o.runs, func(known runpage.Run) bool { return known.ID == run.ID && known.Started.Equal(run.Started) }); i >= 0 {
		run.Calls = o.runs[i].Calls
		o.runs = slices.Delete(o.runs, i, i+1)
	}
	if len(run.Calls) < run.Totals.Calls {
		// Calls are stored as they end, so one may since have filled a gap.
		whole := 0
		for whole < len(run.Calls) && run.Calls[whole].N == whole+1 {
			whole++
		}
		later, err := o.store.CallsAfter(run.ID, whole)
		if err != nil {
			return runpage.Run{}, err
		}
		run.Calls = slices.Concat(run.Calls[:whole], later)
	}
	if o.runs = append(o.runs, run); len(o.runs) > maxOpenRuns {
		o.runs = slices.Delete(o.runs, 0, 1)
	}
	return run, nil
}

// pickCalls returns the calls whose numbers are listed, with commas between them.
func pickCalls(run runpage.Run, list string) (calls []trace.Call, err error) {
	for number := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		call, err := pickCall(run, number)
		if err != nil {
			return nil, err
		}
		if calls = append(calls, call); len(calls) > maxPickedCalls {
			return nil, fmt.Errorf("%w: ask for at most %d calls", errBadRequest, maxPickedCalls)
		}
	}
	return calls, nil
}

func pickCall(run runpage.Run, number string) (trace.Call, error) {
	n, err := wholeNumber("call", number, 1)
	if err != nil {
		return trace.Call{}, err
	}
	i, found := view.IndexOf(run.Calls, n)
	if !found {
		return trace.Call{}, fmt.Errorf("%w: run %s has no call %d", store.ErrNoCall, run.ID, n)
	}
	return run.Calls[i], nil
}
