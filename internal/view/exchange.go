package view

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// An Exchange is a step as it reads best: each tool's result has moved from
// the request that carried it to the answer that asked for it.
type Exchange struct {
	trace.Call
	Context []trace.Block // the system's part of what is new in the request
	Said    []trace.Turn  // the rest of it
	Answer  trace.Answer
	// Results holds, by the index of a tool use in Answer.Blocks, its result and
	// then the media that came with it.
	Results map[int][]trace.Block

	AskedBy  int   // the model call that asked for this tool call; 0 if none is known
	AskedFor []int // the recorded tool calls that this answer led to
}

// ReadExchange reads call n, given the run's calls in order. It loads only what
// is new in that call and its two neighbours in the conversation.
func ReadExchange(st *store.Store, run trace.Run, calls []trace.Call, n int) (Exchange, error) {
	i, found := IndexOf(calls, n)
	if !found {
		return Exchange{}, fmt.Errorf("%w: run %s has no call %d", store.ErrNoCall, run.ID, n)
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return Exchange{}, err
	}
	defer reader.Close()
	injections := agent.Injections()

	e := Exchange{Call: calls[i]}
	if e.Answer, err = readAnswer(reader, e.Call); err != nil {
		return e, err
	}
	askers := NewAskers(reader, calls)
	if e.AskedBy, e.AskedFor = askers.Of(n), askers.For(n); toolcall.IsRow(e.Call) {
		err = e.addTool(reader)
		return e, err
	}
	turns, err := newTurns(reader, e.Call, &injections)
	if err != nil {
		return e, err
	}
	if next, found := firstFollower(calls, i); found {
		following, err := newTurns(reader, next, &injections)
		if err != nil {
			return e, err
		}
		e.Results, _ = pairResults(e.Answer, following, nil)
	}

	if before, found := IndexOf(calls, e.Follows); found {
		asked, err := readAnswer(reader, calls[before])
		if err != nil {
			return e, err
		}
		var shown map[int][]trace.Block
		if first, _ := firstFollower(calls, before); first.N != n {
			earlier, err := newTurns(reader, first, &injections)
			if err != nil {
				return e, err
			}
			shown, _ = pairResults(asked, earlier, nil)
		}
		_, turns = pairResults(asked, turns, shown)
	}
	for _, turn := range turns {
		if turn.Speaker == trace.System {
			e.Context = append(e.Context, turn.Blocks...)
		} else {
			e.Said = append(e.Said, turn)
		}
	}
	return e, nil
}

// IndexOf finds call n among calls that are in order.
func IndexOf(calls []trace.Call, n int) (int, bool) {
	return slices.BinarySearchFunc(calls, n, func(c trace.Call, n int) int { return c.N - n })
}

// firstFollower returns the first call to continue calls[i]. A side call counts
// only if no other does, since it may look on with results of its own making.
func firstFollower(calls []trace.Call, i int) (first trace.Call, found bool) {
	for j := i + 1; j < len(calls); j++ {
		switch next := &calls[j]; {
		case next.Follows != calls[i].N:
		case !IsAside(*next):
			return *next, true
		case !found:
			first, found = *next, true
		}
	}
	return first, found
}

// pairResults takes the results of an answer's tool uses out of turns. A retry
// brings the results again: given those that are shown already, one that
// differs stays with its own request.
func pairResults(asked trace.Answer, turns []trace.Turn, shown map[int][]trace.Block) (results map[int][]trace.Block, rest []trace.Turn) {
	results = map[int][]trace.Block{}
	answered := map[int]bool{}
	for _, turn := range turns {
		var kept []trace.Block
		use := -1
		for _, block := range turn.Blocks {
			if block.Kind != trace.Media {
				use = useOf(block, asked, answered)
			}
			if was := shown[use]; block.Kind == trace.ToolResult && shown != nil &&
				(was == nil || was[0].Text != block.Text || was[0].Failed != block.Failed) {
				use = -1
			}
			if use < 0 {
				kept = append(kept, block)
			} else {
				results[use] = append(results[use], block)
			}
		}
		if kept != nil {
			rest = append(rest, trace.Turn{Speaker: turn.Speaker, Blocks: kept})
		}
	}
	return results, rest
}

// useOf returns the index of the first unanswered use that a result fits, or -1.
// It falls back on the tool's name, since Gemini may give a use no id.
func useOf(result trace.Block, asked trace.Answer, answered map[int]bool) int {
	if result.Kind != trace.ToolResult {
		return -1
	}
	for i, use := range asked.Blocks {
		fits := use.Name == result.Name
		if use.CallID != "" && result.CallID != "" {
			fits = use.CallID == result.CallID
		}
		if fits && use.Kind == trace.ToolUse && !answered[i] {
			answered[i] = true
			return i
		}
	}
	return -1
}

// IsAside reports whether a call is no part of the agent's work.
func IsAside(c trace.Call) bool { return c.Role == trace.Side || c.Kind == trace.OtherCall }

// Failure says what went wrong with the call, or nothing.
func (e Exchange) Failure() string {
	switch {
	case toolcall.IsRow(e.Call):
		return toolFailure(e.Call)
	case e.Match == trace.Miss && e.Source == trace.Recorded:
		return "No recorded call matches this request."
	case e.Ending == trace.Unreachable:
		return "The provider could not be reached."
	case e.Status != 0 && !e.Succeeded():
		return fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))
	case e.Ending == trace.Broken:
		return "The answer broke off."
	case e.Ending == trace.Abandoned && !e.Answer.Finished:
		return "The agent hung up before the answer ended."
	case e.Answer.Error != "":
		return "The provider reported an error."
	default:
		return ""
	}
}

// Answers reads only the answers of some calls, which is enough to name them in a list.
func Answers(st *store.Store, run trace.Run, calls []trace.Call) ([]Exchange, error) {
	reader, err := st.Read(run.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	exchanges := make([]Exchange, len(calls))
	for i, call := range calls {
		exchanges[i].Call = call
		if exchanges[i].Answer, err = readAnswer(reader, call); err == nil {
			err = exchanges[i].addTool(reader)
		}
		if err != nil {
			return nil, err
		}
	}
	return exchanges, nil
}
