// Package price turns a call's tokens into dollars.
//
// Start from [NewTable] and [Table.Cost]. The prices are estimates from the
// genai-prices project as of [Date], embedded from the data folder. What they
// do not cover costs an unknown amount, never 0.
package price

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// Date is the day on which the embedded prices were published.
const Date = "2026-08-21"

// A Table prices calls. It is safe for concurrent use.
type Table struct {
	overrides []Override

	mu    sync.Mutex
	known map[modelKey]schedule // nil for a model without a price
}

type modelKey struct{ provider, model string }

// NewTable returns the embedded prices with a person's own on top. It reads
// nothing until a model is asked for.
func NewTable(overrides []Override) *Table {
	return &Table{overrides: slices.Clone(overrides), known: map[modelKey]schedule{}}
}

// Cost returns what a call cost in dollars, or nil when its price or its usage
// is unknown. The provider is one of playhead's six; any other is taken for a
// gateway that charges what the model's maker does.
//
// Bedrock's price depends on the region in the model's id, which the model
// that an answer names has lost: pass the request's if there is one.
func (t *Table) Cost(provider, model string, at time.Time, u trace.Usage) *float64 {
	if u.Input == nil {
		return nil
	}
	model = strings.ToLower(model)
	r := t.schedule(modelKey{provider, model}).at(at)
	if o, ok := findOverride(t.overrides, model); ok {
		r = o.rates(r)
	}
	return r.cost(u)
}

func (t *Table) schedule(key modelKey) schedule {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, ok := t.known[key]
	if !ok {
		s = readSchedule(findPrices(key.provider, key.model))
		t.known[key] = s
	}
	return s
}
