package search

import (
	"slices"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A checker turns the places that the index proposes in one run into hits.
type checker struct {
	store   *store.Store
	run     trace.Run
	pattern pattern

	hits []Hit
	// asides are hits in a known agent's side calls, which mostly quote the
	// conversation. They count only in a run that has no others.
	asides []Hit
	seen   map[repeat]bool
}

// A repeat tells a text from its copy in a retry of the same request.
type repeat struct {
	follows, field int
	text           string
}

func (c *checker) check(places []store.Place) error {
	places = slices.DeleteFunc(slices.Clone(places), func(place store.Place) bool { return place.Field >= fieldCount })
	calls := make([]trace.Call, len(places))
	for i, place := range places {
		var err error
		if calls[i], err = c.store.CallAt(c.run.ID, place); err != nil {
			return err
		}
	}
	all, err := readTexts(c.store, c.run, calls)
	if err != nil {
		return err
	}
	for i, place := range places {
		text, call := all[i][place.Field], calls[i]
		spans := c.pattern.find(text)
		asked := place.Field <= prompt && call.Kind == trace.ModelCall
		this := repeat{call.Follows, place.Field, text}
		if spans == nil || asked && c.seen[this] {
			continue
		}
		hit := Hit{Run: c.run, Call: call.N, Step: call.N, Field: fieldName(place.Field)}
		if place.Field == toolResult && call.Follows != 0 {
			hit.Step = call.Follows
		}
		hit.Snippet, hit.Marks = snippet(text, spans)
		if call.Role == trace.Side && c.run.Agent.Name != "" {
			c.asides = append(c.asides, hit)
			continue
		}
		c.hits, c.seen[this] = append(c.hits, hit), true
	}
	return nil
}
