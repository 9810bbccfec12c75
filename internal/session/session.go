// Package session keeps an agent's own conversation with its run, and finds any
// moment of the run in it.
//
// A [Keeper] follows the agent's session while it runs. [Read] returns what was
// kept, and [History.At] cuts that to what the agent had at a call, for
// [agent.Agent.Resume] to make a new session of.
//
// Agents write their sessions late and out of order, so a cut goes by the times
// in the lines, and never by how much had been written.
package session

import (
	"bytes"
	"cmp"
	"errors"
	"math"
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
	edits       []trace.Edit
	transcripts []trace.Transcript
}

// A Cut is a session as it was at some moment.
type Cut struct {
	Text   []byte // empty if nothing had been said
	Prompt string // what the person said next, if that is where it was cut
}

// Read returns a run's history, or [ErrNotKept].
func Read(st *store.Store, run trace.Run) (*History, error) {
	h := &History{agent: agent.ByName(run.Agent.Name), started: run.Started, edits: run.Edits}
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
func (h *History) Start() (id string, text []byte) {
	first := h.transcripts[0]
	return first.Session, h.unlessSilent(first.Text[:h.endBefore(first.Text, 0, h.started)])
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
	return Cut{Text: h.withEdits(last, h.unlessSilent(last.Text), math.MaxInt)}
}

// At returns the session when main call n was made, without the prompt that the call may have been for.
func (h *History) At(n int) (Cut, error) {
	for _, t := range h.transcripts {
		if end, found := h.endAt(t, n); found {
			cut := h.withoutPrompt(t.Text[:end])
			return Cut{h.withEdits(t, cut.Text, n), cmp.Or(cut.Prompt, h.saidAt(n))}, nil
		}
	}
	return Cut{}, ErrNotKept
}

func (h *History) endAt(t trace.Transcript, n int) (end int, found bool) {
	i := slices.IndexFunc(t.Marks, func(mark trace.Mark) bool { return mark.Call == n })
	if i < 0 {
		return 0, false
	}
	return h.endBefore(t.Text, offsetOf(t.Text, t.Marks[i].Lines), t.Marks[i].Arrived), true
}

// withEdits adds to the start of a transcript the words that a fork put in before
// call n. They were added on the way to the model, so the agent never had them.
func (h *History) withEdits(t trace.Transcript, start []byte, n int) []byte {
	size := len(start)
	for _, edit := range slices.Backward(h.edits) {
		if edit.Say == "" || edit.Call >= n {
			continue
		}
		if end, found := h.endAt(t, edit.Call); found && 0 < end && end <= size {
			start, size = h.agent.Insert(start, end, edit.Say), end
		}
	}
	return start
}

// saidAt returns the words that a fork put in at call n.
func (h *History) saidAt(n int) (words string) {
	for _, edit := range h.edits {
		if edit.Call == n {
			words = cmp.Or(edit.Say, words)
		}
	}
	return words
}

// endBefore returns where a text ends once it has only what came before a moment.
// All before from is known to have.
func (h *History) endBefore(text []byte, from int, moment time.Time) (end int) {
	end, later := from, false
	for line := range bytes.Lines(text[from:]) {
		from += len(line)
		e := h.agent.Entry(line)
		if !e.Time.IsZero() {
			later = isLater(e, moment)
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

// isLater reports whether an entry came after a request. Agents count in milliseconds, and an answer may take less.
func isLater(e agent.Entry, arrived time.Time) bool {
	return e.Time.After(arrived) || e.Kind == agent.Answer && e.Time.Equal(arrived.Truncate(time.Millisecond))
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
