package match

import (
	"fmt"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// A Matcher hands out the calls of one recording, each once. It is not safe
// for concurrent use.
type Matcher struct {
	*reader
	load     func(n int) (chunk.Body, error)
	recorded []*candidate
	byLoose  map[chunk.Sum][]*candidate // in recorded order
	reported map[[2]chunk.Sum]bool
}

type candidate struct {
	call  trace.Call
	exact chunk.Sum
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
}

// NewMatcher reads a recording's calls, whose requests load returns by number.
func NewMatcher(rules Rules, calls []trace.Call, load func(n int) (chunk.Body, error)) (*Matcher, error) {
	m := &Matcher{
		reader:   newReader(rules),
		load:     load,
		byLoose:  map[chunk.Sum][]*candidate{},
		reported: map[[2]chunk.Sum]bool{},
	}
	for _, call := range calls {
		c := &candidate{call: call}
		request, err := m.request(c)
		if err != nil {
			return nil, err
		}
		k := m.key(request)
		c.exact = k.exact
		m.recorded = append(m.recorded, c)
		m.byLoose[k.loose] = append(m.byLoose[k.loose], c)
	}
	return m, nil
}

func (m *Matcher) request(c *candidate) (Request, error) {
	body, err := m.load(c.call.N)
	if err != nil {
		return Request{}, fmt.Errorf("read call %d: %w", c.call.N, err)
	}
	return Read(c.call, body), nil
}

// Match finds the unused call that answers a request, and marks it used. An
// exact match beats drift; after that, recorded order decides.
func (m *Matcher) Match(request Request) (Result, error) {
	k := m.key(request)
	var drifted *candidate
	for _, c := range m.byLoose[k.loose] {
		switch {
		case c.used:
		case c.exact == k.exact:
			c.used = true
			return Result{Match: trace.Exact, Call: c.call}, nil
		case drifted == nil:
			drifted = c
		}
	}
	if drifted == nil {
		return m.miss(request, m.byLoose[k.loose])
	}
	drifted.used = true
	recorded, err := m.request(drifted)
	if err != nil {
		return Result{}, err
	}
	return Result{trace.Drift, drifted.call, m.drift(recorded, request, m.reported)}, nil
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
