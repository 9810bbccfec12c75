package match

import (
	"fmt"
	"slices"
	"sync"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// A Matcher hands out the calls of one recording, each once. It is not safe
// for concurrent use.
type Matcher struct {
	*reader
	load     func(n int) (chunk.Body, error)
	recorded []*candidate
	read     int                        // how many of them are in byLoose
	byLoose  map[chunk.Sum][]*candidate // in recorded order
	reported map[[2]chunk.Sum]bool
}

type candidate struct {
	call  trace.Call
	raw   chunk.Sum
	exact *chunk.Sum // computed when first needed
	used  bool
}

// A Result says how a request was matched.
type Result struct {
	Match trace.Match
	// Call is the recorded call that answers, or for a miss the nearest one.
	// Its number is 0 if the recording is empty.
	Call trace.Call
	// Differences says where the two differ. Drift is reported the first time
	// that it is seen, and not again as the history repeats it.
	Differences []Difference
	// Spent says of a miss that Call would have answered, had it not been used.
	Spent bool
}

// NewMatcher returns a matcher for a recording's calls, whose requests load
// returns by number. It reads them as it needs them.
func NewMatcher(rules Rules, calls []trace.Call, load func(n int) (chunk.Body, error)) *Matcher {
	m := &Matcher{
		reader:   newReader(rules),
		load:     load,
		byLoose:  map[chunk.Sum][]*candidate{},
		reported: map[[2]chunk.Sum]bool{},
	}
	for _, call := range calls {
		m.recorded = append(m.recorded, &candidate{call: call})
	}
	return m
}

// ReadAhead reads one more recorded call, and reports whether there was one.
// Calling it while there is nothing else to do spares Match that work.
func (m *Matcher) ReadAhead() (bool, error) {
	if m.read == len(m.recorded) {
		return false, nil
	}
	c := m.recorded[m.read]
	request, err := m.request(c)
	if err != nil {
		return false, err
	}
	c.raw = m.rawKey(request)
	loose := m.looseKey(request)
	m.byLoose[loose] = append(m.byLoose[loose], c)
	m.read++
	return true, nil
}

func (m *Matcher) request(c *candidate) (Request, error) {
	body, err := m.load(c.call.N)
	if err != nil {
		return Request{}, fmt.Errorf("read call %d: %w", c.call.N, err)
	}
	return m.blinded(Read(c.call, body)), nil
}

// Match finds the unused call that answers a request, and marks it used. An
// exact match beats drift; after that, recorded order decides.
func (m *Matcher) Match(request Request) (Result, error) {
	request = m.blinded(request)
	loose := m.looseKey(request)
	if c, err := m.findExact(request, loose); err != nil {
		return Result{}, err
	} else if c != nil {
		c.used = true
		return Result{Match: trace.Exact, Call: c.call}, nil
	}
	same := m.byLoose[loose]
	first := slices.IndexFunc(same, func(c *candidate) bool { return !c.used })
	if first < 0 {
		return m.miss(request, same)
	}
	drifted := same[first]
	drifted.used = true
	recorded, err := m.request(drifted)
	if err != nil {
		return Result{}, err
	}
	return Result{Match: trace.Drift, Call: drifted.call, Differences: m.drift(recorded, request, m.reported)}, nil
}

// findExact returns nil once the whole recording is read and has no such call.
func (m *Matcher) findExact(request Request, loose chunk.Sum) (*candidate, error) {
	raw := m.rawKey(request)
	exact := sync.OnceValue(func() chunk.Sum { return m.exactKey(request) })
	for i := 0; ; i++ {
		for i == len(m.byLoose[loose]) {
			if more, err := m.ReadAhead(); !more {
				return nil, err
			}
		}
		c := m.byLoose[loose][i]
		if c.used {
			continue
		}
		if c.raw != raw && c.exact == nil {
			recorded, err := m.request(c)
			if err != nil {
				return nil, err
			}
			c.exact = new(m.exactKey(recorded))
		}
		if c.raw == raw || *c.exact == exact() {
			return c, nil
		}
	}
}

// Unused returns the recorded calls that no request has matched.
func (m *Matcher) Unused() []trace.Call {
	var unused []trace.Call
	for _, c := range m.recorded {
		if !c.used {
			unused = append(unused, c.call)
		}
	}
	return unused
}
