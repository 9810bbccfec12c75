package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// stepLabel sums a step up in a line: the first tool that it ran and how many
// more, else its words.
func stepLabel(run trace.Run, e view.Exchange) (tool, words string, more int) {
	if failure := e.Failure(); failure != "" {
		return "", failure, 0
	}
	if e.IsValue() { // whose row has its kind already
		return "", strings.TrimPrefix(oneLine(e.Answer.Text()), string(e.Kind)+": "), 0
	}
	uses := slices.DeleteFunc(slices.Clone(e.Answer.Blocks), func(block trace.Block) bool { return block.Kind != trace.ToolUse })
	if len(uses) == 0 {
		return "", cmp.Or(gist(e.Answer.Text()), oneLine(e.Method+" "+e.Path)), 0
	}
	input := readInput(run, uses[0])
	return oneLine(uses[0].Name), input.subject(uses[0]), len(uses) - 1
}

// gist returns the start of some Markdown as a label, without its loudest marks.
func gist(words string) string {
	return strings.NewReplacer("**", "", "`", "", "### ", "", "## ", "").Replace(strings.TrimPrefix(oneLine(words), "# "))
}

func roleName(call trace.Call) string {
	switch {
	case call.IsValue():
		return string(call.Kind)
	case call.Role == trace.Subagent:
		return "sub-agent"
	case call.Role == trace.Side:
		return "side"
	case call.Kind != trace.ModelCall:
		return string(call.Kind)
	default:
		return ""
	}
}

// effectName says whether a program's or an MCP server's tool reads or writes.
func effectName(call trace.Call) string {
	if call.Kind != trace.ToolCall || !toolcall.IsRow(call) {
		return ""
	}
	return string(toolcall.FromRow(call).Effect)
}

func speakerName(call trace.Call, turn trace.Turn) string {
	switch {
	case turn.Speaker == trace.Assistant:
		return "Earlier answer"
	case !slices.ContainsFunc(turn.Blocks, func(block trace.Block) bool { return block.Kind == trace.Text }):
		return "Sent to the model"
	case call.Role == trace.Subagent:
		return "Task"
	case view.IsAside(call):
		return "The agent's own question"
	default:
		return "Prompt"
	}
}

// promptOf returns the start of the last words that a step's request added.
func promptOf(turns []trace.Turn) string {
	for _, turn := range slices.Backward(turns) {
		for _, block := range turn.Blocks {
			if turn.Speaker == trace.User && block.Kind == trace.Text {
				return oneLine(block.Text)
			}
		}
	}
	return ""
}

// editsAt returns what forks changed from call n on.
func editsAt(run trace.Run, n int) []trace.Edit {
	return slices.DeleteFunc(slices.Clone(run.Edits), func(edit trace.Edit) bool { return edit.Call != n })
}

// oldTurns is how many of the turns that were said start folded. A request that
// follows no call can bring a whole conversation, as a resumed session does.
func oldTurns(e view.Exchange) int {
	const recent = 3
	if len(e.Said) <= recent {
		return 0
	}
	return len(e.Said) - 1
}
