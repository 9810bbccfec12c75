package search

import (
	"iter"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// A Hit is one field of one call that holds all that was asked for.
type Hit struct {
	Run     trace.Run
	Call    int
	Step    int    // the call that it is shown with: for a tool's result, the one that asked
	Field   string // prompt, answer, thinking, tool_call or tool_result
	Snippet string // one line of recorded text, not escaped
	Marks   []Span // the matches in Snippet
}

// Pieces yields the snippet in parts, and whether each is a match.
func (h Hit) Pieces() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		at := 0
		for _, mark := range h.Marks {
			if !yield(h.Snippet[at:mark.Start], false) || !yield(h.Snippet[mark.Start:mark.End], true) {
				return
			}
			at = mark.End
		}
		yield(h.Snippet[at:], false)
	}
}

// A Summary is a hit as JSON. Its fields are promised for good.
type Summary struct {
	Run     string    `json:"run"`
	Name    string    `json:"name"`
	Title   string    `json:"title"`
	Started time.Time `json:"started"`
	Call    int       `json:"call"`
	Field   string    `json:"field"`
	Snippet string    `json:"snippet"`
}

// Summaries returns the JSON of hits, which is an array even of none.
func Summaries(hits []Hit) []Summary {
	all := make([]Summary, len(hits))
	for i, h := range hits {
		all[i] = Summary{h.Run.ID, h.Run.Name, h.Run.Title, h.Run.Started, h.Call, h.Field, h.Snippet}
	}
	return all
}
