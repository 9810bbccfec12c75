package ui

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// An exchange is a step as it reads best: each tool's result has moved from
// the request that carried it to the answer that asked for it.
type exchange struct {
	trace.Call
	answer  trace.Answer
	context []trace.Block        // system entries
	said    []trace.Turn         // the rest of what is new in the request
	results map[int]*trace.Block // by the index of a tool use in answer.Blocks
}

// exchanges arranges steps, and returns those that belong to the section.
func (s Section) exchanges(steps []view.Step) []*exchange {
	var shown []*exchange
	byNumber := map[int]*exchange{}
	for _, step := range steps {
		e := newExchange(step, byNumber[step.Call.Follows])
		byNumber[e.N] = e
		if sectionOf(e.N) == s {
			shown = append(shown, e)
		}
	}
	return shown
}

// newExchange hands the step's tool results to followed, which may be nil.
func newExchange(step view.Step, followed *exchange) *exchange {
	e := &exchange{Call: step.Call, answer: step.Answer, results: map[int]*trace.Block{}}
	answered := map[int]bool{}
	for _, turn := range step.Turns {
		if turn.Speaker == trace.System {
			e.context = append(e.context, turn.Blocks...)
			continue
		}
		turn.Blocks = slices.DeleteFunc(slices.Clone(turn.Blocks), func(block trace.Block) bool {
			return followed != nil && block.Kind == trace.ToolResult && followed.adopt(block, answered)
		})
		if len(turn.Blocks) > 0 {
			e.said = append(e.said, turn)
		}
	}
	return e
}

// adopt puts a result beside the first matching use that this request has not
// answered yet, and reports whether it is shown there. A retry brings the same
// result again; one that differs stays with its own request.
func (e *exchange) adopt(result trace.Block, answered map[int]bool) bool {
	for i, use := range e.answer.Blocks {
		if use.Kind != trace.ToolUse || answered[i] || !answers(result, use) {
			continue
		}
		answered[i] = true
		if e.results[i] == nil {
			e.results[i] = &result
		}
		return e.results[i].Text == result.Text && e.results[i].Failed == result.Failed
	}
	return false
}

// answers falls back on the tool's name, since Gemini may give a use no id.
func answers(result, use trace.Block) bool {
	if use.CallID != "" && result.CallID != "" {
		return use.CallID == result.CallID
	}
	return use.Name == result.Name
}

// failure says what went wrong with the call, or nothing.
func (e *exchange) failure() string {
	switch {
	case e.Match == trace.Miss:
		return "No recorded call matches this request."
	case e.Ending == trace.Unreachable:
		return "The provider could not be reached."
	case e.Status != 0 && !e.Succeeded():
		return fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))
	case e.Ending == trace.Broken:
		return "The answer broke off."
	case e.Ending == trace.Abandoned && !e.answer.Finished:
		return "The agent hung up before the answer ended."
	case e.answer.Error != "":
		return "The provider reported an error."
	default:
		return ""
	}
}

// label sums the exchange up in a line: the tool that it ran, else its words.
func (e *exchange) label() (tool, words string) {
	if failure := e.failure(); failure != "" {
		return "", failure
	}
	for _, block := range e.answer.Blocks {
		if block.Kind == trace.ToolUse {
			return oneLine(block.Name), toolSubject(block.Input)
		}
	}
	return "", oneLine(cmp.Or(e.answer.Text(), e.Method+" "+e.Path))
}

func (e *exchange) roleName() string {
	switch {
	case e.Role == trace.Subagent:
		return "sub-agent"
	case e.Role == trace.Side:
		return "side"
	case e.Kind != trace.ModelCall:
		return string(e.Kind)
	default:
		return ""
	}
}

// isAside reports whether the call is no part of the agent's work, and so starts folded.
func (e *exchange) isAside() bool { return e.Role == trace.Side || e.Kind == trace.OtherCall }

func speakerName(turn trace.Turn) string {
	switch {
	case turn.Speaker == trace.Assistant:
		return "Earlier answer"
	case slices.ContainsFunc(turn.Blocks, func(block trace.Block) bool { return block.Kind == trace.Text }):
		return "Prompt"
	default:
		return "Sent to the model"
	}
}
