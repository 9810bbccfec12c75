// Package search finds text in what runs said and did.
//
// [Find] is the short way in. [Update] and [Search] are its two halves, for a
// caller that pages or cannot wait. What is typed is always text, never syntax.
//
// The FTS5 index holds words and no text, and is made from the stored calls
// after the fact, so recording never waits for it. It only proposes places: each
// is checked against the call's own text, which also gives the snippet.
package search

import (
	"context"
	"errors"

	"github.com/playhead/playhead/store"
)

// A Query says what to look for, and where.
type Query struct {
	Text   string
	RunID  string // only in this run
	Before int64  // the Next of the result before
	Limit  int    // the most hits; 0 for all
	PerRun int    // the most hits in one run; 0 for all
}

// A Result is the hits of the newest runs that have any, each run's in order.
type Result struct {
	Hits []Hit
	More map[string]bool // the runs that have more hits than these, by id
	Next int64           // the [Query.Before] that goes on with older runs; 0 at the end
}

// HasWords reports whether a text can be looked for. Punctuation alone cannot.
func HasWords(text string) bool { return parse(text).query() != "" }

// Find brings the index up to date, and returns the first hits: at most limit,
// or all for 0.
func Find(st *store.Store, text string, limit int) ([]Hit, error) {
	if _, err := Update(context.Background(), st); err != nil {
		return nil, err
	}
	result, err := Search(context.Background(), st, Query{Text: text, Limit: limit})
	return result.Hits, err
}

// Search looks in the index as it is. Once ctx is done it ends with the run that
// it is at, and Next goes on from there.
func Search(ctx context.Context, st *store.Store, q Query) (Result, error) {
	const runsAtOnce = 64
	result, p := Result{More: map[string]bool{}}, parse(q.Text)
	for before, started := q.Before, false; p.query() != ""; {
		found, err := st.Match(p.query(), q.RunID, before, runsAtOnce)
		if err != nil {
			return Result{}, err
		}
		for _, matches := range found {
			if started && ctx.Err() != nil || q.Limit > 0 && len(result.Hits) >= q.Limit {
				result.Next = before
				return result, nil
			}
			if err := result.add(st, p, matches, q.room(len(result.Hits))); err != nil {
				return Result{}, err
			}
			before, started = matches.Next, true
		}
		if len(found) < runsAtOnce {
			break
		}
	}
	return result, nil
}

// room returns how many hits the next run may add, or 0 for any number.
func (q Query) room(taken int) int {
	if q.PerRun > 0 || q.Limit == 0 {
		return q.PerRun // a page ends with a whole run
	}
	return q.Limit - taken
}

func (r *Result) add(st *store.Store, p pattern, matches store.Matches, room int) error {
	run, err := st.Find(matches.RunID)
	if errors.Is(err, store.ErrNoRun) {
		return nil // it has just been deleted
	} else if err != nil {
		return err
	}
	c := checker{store: st, run: run, pattern: p, seen: map[repeat]bool{}}
	step := callsAtOnce
	if room > 0 {
		step = min(step, room+1)
	}
	for places := matches.Places; len(places) > 0 && (room == 0 || len(c.hits) <= room); step = min(2*step, callsAtOnce) {
		some := places[:min(step, len(places))]
		places = places[len(some):]
		if err := c.check(some); err != nil {
			if _, again := st.Find(run.ID); errors.Is(again, store.ErrNoRun) {
				return nil
			}
			return err
		}
	}
	if len(c.hits) == 0 {
		c.hits = c.asides
	}
	if room > 0 && len(c.hits) > room {
		c.hits, r.More[run.ID] = c.hits[:room], true
	}
	r.Hits = append(r.Hits, c.hits...)
	return nil
}
