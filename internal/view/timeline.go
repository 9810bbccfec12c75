package view

import (
	"github.com/playhead/playhead/internal/trace"
)

// A Timeline is the little that a page must know of every call, as columns. It
// comes from the calls' rows alone: no request or answer is read for it.
type Timeline struct {
	N       []int     `json:"n"`
	At      []float64 `json:"at"` // milliseconds from the run's start to the step's; never falls
	Marks   []Mark    `json:"marks"`
	Group   []int     `json:"group"`   // a sub-agent's first call; 0 outside one
	Context []int64   `json:"context"` // tokens; 0 if unknown
	Cost    []float32 `json:"cost"`    // dollars; 0 if unknown
}

// A Mark is a set of things to know about a step. static/js/timeline.js has the same values.
type Mark int

// The marks.
const (
	AsideMark Mark = 1 << iota
	FailedMark
	MainMark // a fork can start here
)

// NewTimeline lays out calls that are in order.
func NewTimeline(calls []trace.Call) Timeline {
	count := len(calls)
	t := Timeline{
		make([]int, count), make([]float64, count), make([]Mark, count),
		make([]int, count), make([]int64, count), make([]float32, count),
	}
	for i, call := range calls {
		t.N[i], t.Marks[i] = call.N, marksOf(call)
		// A step starts with its answer. Until then the agent is still drawing
		// what the step before it did.
		start := call.Started + call.FirstByte
		if i+1 < count {
			start = min(start, calls[i+1].Started)
		}
		if t.At[i] = milliseconds(start); i > 0 {
			t.At[i] = max(t.At[i], t.At[i-1])
		}
		if call.Role == trace.Subagent {
			t.Group[i] = call.N
			if before, found := IndexOf(calls[:i], call.Follows); found && t.Group[before] != 0 {
				t.Group[i] = t.Group[before]
			}
		}
		if call.Usage.Input != nil {
			t.Context[i] = *call.Usage.Input
		}
		if call.Cost != nil {
			t.Cost[i] = float32(*call.Cost)
		}
	}
	return t
}

func marksOf(call trace.Call) (marks Mark) {
	if IsAside(call) {
		marks |= AsideMark
	} else if call.Role == trace.Main && call.Match != trace.Miss {
		marks |= MainMark
	}
	if call.Match == trace.Miss || call.Ending == trace.Unreachable || call.Ending == trace.Broken || call.Status >= 400 {
		marks |= FailedMark
	}
	return marks
}
