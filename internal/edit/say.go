package edit

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
)

// A Remark is a person's words, and where in a conversation they were said.
type Remark struct {
	Place Place
	Words string
}

// Say adds each remark whose place the request has. A request that is not a main
// call gets only those that the model has answered: a summary of the conversation
// needs them, and a title that quotes the prompt does not.
func (r Request) Say(remarks []Remark, role trace.Role, rules *match.Rules) Request {
	if len(remarks) == 0 || r.dialect() == plainPrompt {
		return r
	}
	turns, field := r.history()
	marks := r.marks(turns, rules)
	after := map[int][]string{}
	for _, remark := range remarks {
		if at := remark.Place.find(marks); at >= 0 && remark.Place.start == r.previous() && (role == trace.Main || answered(marks[at:])) {
			turn := marks[at].turn
			for turn+1 < len(turns) && r.hasResults(turns[turn]) && r.hasResults(turns[turn+1]) {
				turn++ // nothing may come between the results of one answer
			}
			after[turn] = append(after[turn], quote(remark.Words))
		}
	}
	if len(after) == 0 {
		return r
	}
	var edited list
	d := r.dialect()
	for i, turn := range turns {
		edited = append(edited, turn)
		for _, words := range after[i] {
			last := &edited[len(edited)-1]
			switch {
			case d == anthropic || d == converse: // their turns must alternate
				*last = d.addText(*last, "content", words)
			case d == gemini && !r.hasResults(*last) && gjson.Get(*last, "parts").Exists():
				*last = d.addText(*last, "parts", words)
			default:
				edited = append(edited, d.userTurn(words))
			}
		}
	}
	r.Body = replace(r.Body, field, edited.String())
	return r
}

func (r Request) hasResults(turn string) bool {
	return slices.ContainsFunc(r.Format.Turn(turn).Blocks, func(b trace.Block) bool { return b.Kind == trace.ToolResult })
}

// addText puts a block at a turn's end. Cache markers stay where the agent put
// them, so the prefix that it has paid for is still read from the cache.
func (d dialect) addText(turn, field, text string) string {
	content := gjson.Get(turn, field)
	blocks := split(content)
	if content.Type == gjson.String {
		blocks = listOf(d.textBlock(content.Raw))
	}
	return set(turn, field, append(blocks, d.textBlock(text)).String())
}
