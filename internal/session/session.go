// Package session keeps an agent's own conversation with its run, and finds any
// moment of the run in it.
//
// A [Keeper] follows the agent's session while it runs. [Read] returns what was
// kept, and [History.At] cuts that to what the agent had at a call, for
// [agent.Agent.Resume] to make a new session of. A [Paster] then types the next
// prompt, for agents that take none at their start.
//
// Agents write their sessions late and out of order, so a cut goes by the times
// in the lines, and never by how much had been written.
package session

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// ErrNotKept means that a run does not have its agent's session, or not that far.
var ErrNotKept = errors.New("the agent's session was not kept")

// A History is the sessions of one run.
type History struct {
	agent       agent.Agent
	started     time.Time
	transcripts []trace.Transcript
}

// A Cut is a session as it was at some moment.
type Cut struct {
	Text   []byte // empty if nothing had been said
	Prompt string // what the person said next, if that is where it was cut
}

// Read returns a run's history, or [ErrNotKept].
func Read(st *store.Store, run trace.Run) (*History, error) {
	h := &History{agent: agent.ByName(run.Agent.Name), started: run.Started}
	if !h.agent.HasSessions() {
		return nil, ErrNotKept
	}
	var err error
	if h.transcripts, err = st.Transcripts(run.ID); err != nil {
		return nil, err
	}
	if h.transcripts = slices.DeleteFunc(h.transcripts, func(t trace.Transcript) bool { return len(t.Text) == 0 }); len(h.transcripts) == 0 {
		return nil, ErrNotKept
	}
	return h, nil
}

// Start returns the session that the run resumed, as it was then. It is empty if the run began a new one.
func (h *History) Start() Cut {
	text := h.transcripts[0].Text
	return Cut{Text: h.unlessSilent(text[:h.endBefore(text, 0, h.started)])}
}

// End returns the session of the run's last main call, whole.
func (h *History) End() Cut {
	last, newest := h.transcripts[0], 0
	for _, t := range h.transcripts {
		for _, mark := range t.Marks {
			if mark.Call > newest {
				last, newest = t, mark.Call
			}
		}
	}
	return Cut{Text: h.unlessSilent(last.Text)}
}

// At returns the session when main call n was made, without the prompt that the call may have been for.
func (h *History) At(n int) (Cut, error) {
	for _, t := range h.transcripts {
		if i := slices.IndexFunc(t.Marks, func(mark trace.Mark) bool { return mark.Call == n }); i >= 0 {
			end := h.endBefore(t.Text, offsetOf(t.Text, t.Marks[i].Lines), t.Marks[i].Arrived)
			return h.withoutPrompt(t.Text[:end]), nil
		}
	}
	return Cut{}, ErrNotKept
}

// endBefore returns where a text ends once it has only what came before a moment.
// All before from is known to have.
func (h *History) endBefore(text []byte, from int, moment time.Time) (end int) {
	moment = moment.Truncate(time.Millisecond) // as the agents' times are
	end, later := from, false
	for line := range bytes.Lines(text[from:]) {
		from += len(line)
		e := h.agent.Entry(line)
		if !e.Time.IsZero() {
			later = e.Time.After(moment) || e.Kind == agent.Answer && e.Time.Equal(moment)
		}
		switch {
		case !later || e.Kind == agent.Result: // a result belongs to its answer, however late it is stamped
			end = from
		case e.Kind != agent.Note:
			return end
		}
	}
	return end
}

func (h *History) withoutPrompt(text []byte) Cut {
	start, e := h.lastSaid(text)
	if e.Kind != agent.Prompt {
		return Cut{Text: h.unlessSilent(text)}
	}
	line, _, _ := bytes.Cut(text[start:], []byte("\n"))
	return Cut{h.unlessSilent(h.agent.Without(text[:start], line)), e.Text}
}

// unlessSilent returns nil for a text with nothing but notes, which no agent resumes.
func (h *History) unlessSilent(text []byte) []byte {
	if _, e := h.lastSaid(text); e.Kind == agent.Note {
		return nil
	}
	return text
}

// lastSaid returns the last entry that is no note, and its offset.
func (h *History) lastSaid(text []byte) (int, agent.Entry) {
	for start, line := range agent.Backward(text) {
		if e := h.agent.Entry(line); e.Kind != agent.Note {
			return start, e
		}
	}
	return 0, agent.Entry{}
}

func offsetOf(text []byte, lines int) (offset int) {
	for ; lines > 0 && offset < len(text); lines-- {
		size := bytes.IndexByte(text[offset:], '\n')
		if size < 0 {
			return len(text)
		}
		offset += size + 1
	}
	return offset
}

// A Prompt is something that the person said, and the main call that carried it.
type Prompt struct {
	Call int
	Time time.Time
	Text string
}

// Prompts returns the run's own prompts, in the order of their calls.
func (h *History) Prompts() (prompts []Prompt) {
	for _, t := range h.transcripts {
		marks := slices.SortedFunc(slices.Values(t.Marks), func(a, b trace.Mark) int { return a.Call - b.Call })
		var said agent.Entry // the last
		for line := range bytes.Lines(t.Text) {
			e := h.agent.Entry(line)
			if e.Kind != agent.Prompt || e.Time.Before(h.started.Truncate(time.Millisecond)) || !e.Time.After(said.Time) {
				continue // an earlier run's, or one that is written again
			}
			for said = e; len(marks) > 0 && marks[0].Arrived.Before(e.Time); {
				marks = marks[1:]
			}
			if len(marks) == 0 {
				break
			}
			// Of several that went together, a rewind gives back the last.
			if last := len(prompts) - 1; last >= 0 && prompts[last].Call == marks[0].Call {
				prompts = prompts[:last]
			}
			prompts = append(prompts, Prompt{marks[0].Call, e.Time, e.Text})
		}
	}
	slices.SortFunc(prompts, func(a, b Prompt) int { return a.Call - b.Call })
	return prompts
}
