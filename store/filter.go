package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// ErrBadFilter means that a filter names a kind or an outcome that no run can have.
var ErrBadFilter = errors.New("unusable filter")

// A Filter picks runs for [Catalog.List]. The zero Filter picks them all.
type Filter struct {
	Text    string // words that must all be in a run's id, name, title or command, in any case
	Kind    string // one of FilterKinds
	Outcome string // one of FilterOutcomes
	Agent   string // a known agent's name, else the program's
	Since   time.Time
	Family  string // a run's id: it, and all that descends from it
	Before  int64  // the Next of the page before
}

// FilterKinds lists the kinds that a [Filter] can ask for.
func FilterKinds() []string {
	return []string{string(trace.Record), string(trace.Replay), string(trace.Fork), string(trace.Rewind), string(trace.Import)}
}

// FilterOutcomes lists the outcomes that a [Filter] can ask for. Each run has one:
// a replay's is its verdict, and "failed" is an exit code other than 0.
func FilterOutcomes() []string {
	return []string{
		string(trace.Running), string(trace.Finished), trace.RunFailed, string(trace.Interrupted),
		string(trace.Identical), string(trace.Drifted), string(trace.Diverged),
	}
}

// Check returns an [ErrBadFilter] that says what is allowed, or nil.
func (f Filter) Check() error {
	oneOf := func(name, value string, allowed []string) error {
		if value == "" || slices.Contains(allowed, value) {
			return nil
		}
		return fmt.Errorf("%w: %q is no %s; use one of %s", ErrBadFilter, value, name, strings.Join(allowed, ", "))
	}
	if err := oneOf("kind", f.Kind, FilterKinds()); err != nil {
		return err
	}
	return oneOf("outcome", f.Outcome, FilterOutcomes())
}

// An entry is a run, with what filters ask about it close at hand.
type entry struct {
	seq, started         int64
	cost                 float64
	kind, outcome, agent string
	text                 string // in lower case
	letters              letterPairs
	parent               int // its place in the catalog, or -1
	children             int
	run                  *trace.Run
}

func newEntry(seq int64, run trace.Run) entry {
	e := entry{seq: seq, run: &run, started: run.Started.UnixMicro(), cost: run.Totals.KnownCost}
	e.kind, e.outcome, e.agent = string(run.Kind), run.Outcome(), run.AgentName()
	e.text = strings.ToLower(strings.Join(append([]string{run.ID, run.Name, run.Title}, run.Command...), " "))
	e.letters.add(e.text)
	return e
}

// letterPairs is a Bloom filter of a text's neighbouring bytes. It rules out
// most texts without a look at them.
type letterPairs [4]uint64

func (p *letterPairs) add(text string) {
	for i := 1; i < len(text); i++ {
		bit := text[i-1]*37 + text[i]
		p[bit/64] |= 1 << (bit % 64)
	}
}

func (p *letterPairs) covers(other *letterPairs) bool {
	return other[0]&^p[0]|other[1]&^p[1]|other[2]&^p[2]|other[3]&^p[3] == 0
}

// test returns the filter, less its Before, as a test of a catalog's entries.
func (f Filter) test(c *Catalog) func(place int) bool {
	entries := c.entries
	ancestor, exists := c.places[f.Family]
	words, since := strings.Fields(strings.ToLower(f.Text)), f.Since.UnixMicro()
	var letters letterPairs
	for _, word := range words {
		letters.add(word)
	}
	return func(place int) bool {
		e := &entries[place]
		if e.kind == string(trace.Saved) || e.started < since || !e.letters.covers(&letters) ||
			f.Kind != "" && e.kind != f.Kind || f.Outcome != "" && e.outcome != f.Outcome || f.Agent != "" && e.agent != f.Agent {
			return false
		}
		for _, word := range words {
			if !strings.Contains(e.text, word) {
				return false
			}
		}
		for exists && place > ancestor {
			place = entries[place].parent
		}
		return f.Family == "" || exists && place == ancestor
	}
}
