package view

import (
	"fmt"
	"testing"

	"github.com/playhead/playhead/internal/trace"
)

func TestEachResultIsShownOnce(t *testing.T) {
	use := func(id string) trace.Block { return trace.Block{Kind: trace.ToolUse, CallID: id, Name: "shell"} }
	result := func(id, text string) trace.Block {
		return trace.Block{Kind: trace.ToolResult, CallID: id, Name: "shell", Text: text}
	}
	type blocks = []trace.Block
	for rule, test := range map[string]struct {
		uses, results blocks
		shown         map[int]blocks
		want          string // the results by use, and those that stay with their request
	}{
		"beside the use with its id":       {blocks{use("a"), use("b")}, blocks{result("b", "2nd"), result("a", "1st")}, nil, "map[0:1st 1:2nd] []"},
		"in order, where there are no ids": {blocks{use(""), use("")}, blocks{result("", "1st"), result("", "2nd")}, nil, "map[0:1st 1:2nd] []"},
		"though a retry sends it again":    {blocks{use("a")}, blocks{result("a", "1st")}, map[int]blocks{0: {result("a", "1st")}}, "map[0:1st] []"},
		"with a retry that changed it":     {blocks{use("a")}, blocks{result("a", "2nd")}, map[int]blocks{0: {result("a", "1st")}}, "map[] [2nd]"},
		"with its request, if not asked":   {blocks{use("a")}, blocks{result("b", "1st")}, nil, "map[] [1st]"},
	} {
		paired, rest := pairResults(trace.Answer{Blocks: test.uses}, []trace.Turn{{Speaker: trace.User, Blocks: test.results}}, test.shown)
		beside, left := map[int]string{}, []string{}
		for i, result := range paired {
			beside[i] = result[0].Text
		}
		for _, turn := range rest {
			left = append(left, turn.Blocks[0].Text)
		}
		if got := fmt.Sprint(beside, left); got != test.want {
			t.Errorf("%s: got %s, want %s", rule, got, test.want)
		}
	}
}
