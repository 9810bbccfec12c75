package diff

import (
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/trace"
)

// align gives steps their partners, from the surest evidence to the weakest.
func align(a, b *side) {
	pairEqual(a.steps, b.steps, a.origin(b), b.origin(a))
	type question struct {
		conversation uint64
		role         trace.Role
		failed       bool
	}
	asked := func(s *step) question { return question{s.conversation, s.call.Role, s.failed} }
	pairEqual(a.steps, b.steps, asked, asked)

	// From here on the conversations have parted.
	inA, inB := lanesOf(a.steps), lanesOf(b.steps)
	alignLanes(inA.main, inB.main)
	alignLanes(inA.side, inB.side)
	alignLanes(inA.other, inB.other)
	alignLanes(inA.starts, inB.starts)
	for _, start := range inA.starts {
		if start.partner != nil {
			alignLanes(inA.subagents[start], inB.subagents[start.partner.first])
		}
	}
}

// origin returns a function that gives the number of a step's call in the
// recording that both runs go back to, or 0.
func (s *side) origin(other *side) func(*step) int {
	switch {
	case s.run.ID == other.run.ID || s.run.ID == other.run.Parent:
		return func(s *step) int { return s.call.N }
	case s.run.Parent != "" && (s.run.Parent == other.run.ID || s.run.Parent == other.run.Parent):
		return func(s *step) int { return s.call.Matched }
	}
	return func(*step) int { return 0 }
}

func pair(a, b *step) { a.partner, b.partner = b, a }

// pairEqual pairs, in order, the free steps that have the same key, unless that is zero.
func pairEqual[K comparable](a, b []*step, keyA, keyB func(*step) K) {
	var zero K
	waiting := map[K][]*step{}
	for _, s := range b {
		if key := keyB(s); s.partner == nil && key != zero {
			waiting[key] = append(waiting[key], s)
		}
	}
	for _, s := range a {
		if key := keyA(s); s.partner == nil && len(waiting[key]) > 0 {
			pair(s, waiting[key][0])
			waiting[key] = waiting[key][1:]
		}
	}
}

// lanes sorts a run's steps into those whose order means something.
type lanes struct {
	main, side, other []*step
	starts            []*step           // each sub-agent's first step
	subagents         map[*step][]*step // by that step
}

func lanesOf(steps []*step) lanes {
	l := lanes{subagents: map[*step][]*step{}}
	for _, s := range steps {
		switch {
		case s.retried:
		case s.call.Role == trace.Side:
			l.side = append(l.side, s)
		case s.call.Kind != trace.ModelCall:
			l.other = append(l.other, s)
		case s.call.Role == trace.Subagent:
			if l.subagents[s.first] == nil {
				l.starts = append(l.starts, s)
			}
			l.subagents[s.first] = append(l.subagents[s.first], s)
		default:
			l.main = append(l.main, s)
		}
	}
	for _, start := range l.starts {
		l.subagents[start] = l.subagents[start.first]
	}
	return l
}

// alignLanes pairs the free steps in which the model did the same, and then
// those between them by their places.
func alignLanes(a, b []*step) {
	// Where the two part, the steps belong together however unlike they are.
	for i := range min(len(a), len(b)) {
		if a[i].partner != b[i] {
			zip(a[i:i+1], b[i:i+1])
			break
		}
	}
	deeds := func(steps []*step, inA func(*step) *step) []string {
		list := make([]string, len(steps))
		for i, s := range steps {
			switch {
			case s.partner != nil:
				list[i] = "paired " + strconv.Itoa(inA(s).call.N)
			case s.toolCalls != "":
				list[i] = "calls " + s.toolCalls
			default:
				list[i] = "says " + s.answer
			}
		}
		return list
	}
	doneA, doneB := 0, 0
	for _, e := range edits(deeds(a, func(s *step) *step { return s }), deeds(b, func(s *step) *step { return s.partner })) {
		zip(a[doneA:e.Start], b[doneB:e.ReplStart])
		zip(a[e.Start:e.End], b[e.ReplStart:e.ReplEnd])
		doneA, doneB = e.End, e.ReplEnd
	}
	zip(a[doneA:], b[doneB:])
}

// zip pairs the free steps of two lists in order.
func zip(a, b []*step) {
	free := func(*step) bool { return true }
	pairEqual(a, b, free, free)
}

// interleave returns each step with its partner, in a's order. What only b has
// comes before the next step that b shares.
func interleave(a, b []*step) [][2]*step {
	before := map[*step][]*step{}
	var waiting []*step
	for _, s := range b {
		if s.partner == nil {
			waiting = append(waiting, s)
		} else if s.call.Role != trace.Side { // whose place is chance
			before[s.partner], waiting = waiting, nil
		}
	}
	var pairs [][2]*step
	for _, s := range append(slices.Clip(a), nil) {
		only := before[s]
		if s == nil {
			only = waiting
		}
		for _, extra := range only {
			pairs = append(pairs, [2]*step{nil, extra})
		}
		if s != nil {
			pairs = append(pairs, [2]*step{s, s.partner})
		}
	}
	return pairs
}
