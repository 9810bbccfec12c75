package session

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/trace"
)

// A Prompt is something that the person said, and the main call that carried it.
type Prompt struct {
	Call int
	Time time.Time
	Text string
}

// Prompts returns the run's own prompts, in the order of their calls. Of several
// that went together it has the last, which is the one that a cut leaves out.
func (h *History) Prompts() (prompts []Prompt) {
	for _, t := range h.transcripts {
		carried := h.carried(t)
		for _, mark := range t.Marks {
			e, typed := carried[mark.Call]
			if text := cmp.Or(e.Text, h.saidAt(mark.Call)); typed || text != "" {
				prompts = append(prompts, Prompt{mark.Call, cmp.Or(e.Time, mark.Arrived), text})
			}
		}
	}
	slices.SortFunc(prompts, func(a, b Prompt) int { return a.Call - b.Call })
	return prompts
}

// carried returns the prompts that were the last thing said before a call, by that call.
func (h *History) carried(t trace.Transcript) map[int]agent.Entry {
	carried := map[int]agent.Entry{}
	marks := slices.SortedFunc(slices.Values(t.Marks), func(a, b trace.Mark) int { return a.Call - b.Call })
	started := h.started.Truncate(time.Millisecond)
	for line := range bytes.Lines(t.Text) {
		e := h.agent.Entry(line)
		if e.Kind != agent.Prompt && e.Kind != agent.Answer || e.Time.Before(started) {
			continue
		}
		for len(marks) > 0 && isLater(e, marks[0].Arrived) {
			marks = marks[1:]
		}
		if len(marks) == 0 {
			break
		}
		if carried[marks[0].Call] = e; e.Kind == agent.Answer {
			delete(carried, marks[0].Call) // as when Gemini CLI answers its own summary
		}
	}
	return carried
}
