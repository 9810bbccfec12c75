package ui

import (
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func use(id string) trace.Block {
	return trace.Block{Kind: trace.ToolUse, CallID: id, Name: "shell", Input: []byte(`{}`)}
}

func result(id, text string) trace.Block {
	return trace.Block{Kind: trace.ToolResult, CallID: id, Name: "shell", Text: text}
}

func asking(n int, uses ...trace.Block) view.Step {
	return view.Step{Call: trace.Call{N: n}, Answer: trace.Answer{Blocks: uses}}
}

func answering(n, follows int, results ...trace.Block) view.Step {
	return view.Step{Call: trace.Call{N: n, Follows: follows}, Turns: []trace.Turn{{Speaker: trace.User, Blocks: results}}}
}

func TestEachResultIsShownOnce(t *testing.T) {
	for rule, test := range map[string]struct {
		steps []view.Step
		want  []string // in this order
	}{
		"beside the use with its id": {
			[]view.Step{asking(1, use("a"), use("b")), answering(2, 1, result("b", "second"), result("a", "first"))},
			[]string{"first", "second", "Call 2"},
		},
		"in order, where there are no ids": {
			[]view.Step{asking(1, use(""), use("")), answering(2, 1, result("", "first"), result("", "second"))},
			[]string{"first", "second", "Call 2"},
		},
		"though a retry sends it again": {
			[]view.Step{asking(1, use("a")), answering(2, 1, result("a", "first")), answering(3, 1, result("a", "first"))},
			[]string{"first", "Call 2"},
		},
		"with its own request, if it differs from the first": {
			[]view.Step{asking(1, use("a")), answering(2, 1, result("a", "first")), answering(3, 1, result("a", "second"))},
			[]string{"first", "Call 3", "second"},
		},
		"with its own request, if nothing asked for it": {
			[]view.Step{asking(1, use("a")), answering(2, 1, result("b", "first"))},
			[]string{"Call 2", "first"},
		},
		"though it arrives in the next section": {
			[]view.Step{asking(sectionSize, use("a")), answering(sectionSize+1, sectionSize, result("a", "first"))},
			[]string{"first", "Call 21"},
		},
	} {
		page := conversationOf(t, test.steps)
		rest := page
		for _, want := range test.want {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found || strings.Count(page, want) != 1 {
				t.Errorf("%s: %q is missing, repeated or out of place:\n%s", rule, want, page)
			}
		}
	}
}

// conversationOf draws two sections, each from only the steps that it asks for.
func conversationOf(t *testing.T, steps []view.Step) string {
	t.Helper()
	var calls []trace.Call
	for _, step := range steps {
		calls = append(calls, step.Call)
	}
	var page strings.Builder
	for section := range Section(2) {
		needed := slices.DeleteFunc(slices.Clone(steps), func(step view.Step) bool {
			return !slices.Contains(section.Calls(calls), step.Call)
		})
		page.WriteString(render(t, section.Conversation(trace.Run{}, needed)))
	}
	return page.String()
}

func TestALongBlockIsCutBetweenCharacters(t *testing.T) {
	page := render(t, verbatim(strings.Repeat("語", maxBlockBytes)))
	if len(page) > maxBlockBytes+1000 || !strings.Contains(page, "語</pre>") || !strings.Contains(page, "kB more") {
		t.Errorf("%d bytes, ending in %s", len(page), page[len(page)-300:])
	}
}
