package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// Summary says in a sentence whether the runs differ, and where first.
func (c Comparison) Summary() string {
	switch {
	case c.First >= 0:
		return "First divergence: " + c.Pairs[c.First].Summary() + "."
	case c.exitsDiffer():
		return fmt.Sprintf("The calls are the same, but A exited with %d and B with %d.", *c.A.ExitCode, *c.B.ExitCode)
	case c.Differ():
		return "The calls are the same, but the runs left different files."
	case len(c.Files) > 0:
		return "No divergence: the runs did the same, though they began with different files."
	}
	return "No divergence: the runs did the same."
}

// Summary names a pair's calls, and what differs in them.
func (p Pair) Summary() string {
	call, noun := cmp.Or(p.A, p.B), "call"
	switch {
	case call.Role == trace.Subagent:
		noun = "sub-agent call"
	case call.Role == trace.Side:
		noun = "side call"
	case call.Kind == trace.ToolCall:
		noun = "tool call"
	}
	tool := view.ToolName(*call)
	if asker := cmp.Or(p.AskedA, p.AskedB); asker != 0 {
		tool += fmt.Sprintf(", for call %d", asker)
	}
	if tool != "" {
		tool = " (" + tool + ")"
	}
	switch {
	case p.A == nil:
		return fmt.Sprintf("%s %d of B%s, which A does not have", noun, p.B.N, tool)
	case p.B == nil:
		return fmt.Sprintf("%s %d of A%s, which B does not have", noun, p.A.N, tool)
	}
	place := fmt.Sprintf("%s %d", noun, p.A.N)
	if p.A.N != p.B.N {
		place += fmt.Sprintf(" of A and %d of B", p.B.N)
	}
	place += tool
	if len(p.Differs) == 0 {
		return place
	}
	list := slices.Clone(p.Differs)
	if last := len(list) - 1; last > 0 {
		list = append(list[:last-1], list[last-1]+" and "+list[last])
	}
	return place + ", in the " + strings.ReplaceAll(strings.Join(list, ", "), "_", " ")
}
