package edit

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
)

// errNoTurn means that a request has no turn of the person's or of a tool's,
// after which words could go.
var errNoTurn = errors.New("the request holds no conversation that words could be added to")

// A Place is a point in a conversation. It is known by what was said up to it,
// since agents insert, merge and drop turns as they go.
type Place struct {
	trail []mark
	// start is the stored answer that the conversation goes on from. A request that
	// names a later one brings only new turns, and the provider has the words.
	start string
}

// A mark stands for one thing that was said, without what agents later change
// around it: cache markers, reminders, thinking, and the text of old results.
type mark struct {
	sum     [sha256.Size]byte
	turn    int
	speaker trace.Speaker
	hasID   bool
}

// End returns the place after the request's last prompt or tool result. The
// rules say what the agent injects into the person's turns.
func (r Request) End(rules *match.Rules) (Place, error) {
	turns, _ := r.history()
	trail := r.marks(turns, rules)
	for len(trail) > 0 && trail[len(trail)-1].speaker != trace.User { // the start of an answer stays last
		trail = trail[:len(trail)-1]
	}
	if len(trail) == 0 || r.dialect() == plainPrompt {
		return Place{}, errNoTurn
	}
	return Place{trail, r.previous()}, nil
}

func (r Request) marks(turns list, rules *match.Rules) (marks []mark) {
	for i, element := range turns {
		_, turn := rules.Separate(r.Format.Turn(element))
		if turn.Speaker == trace.System {
			continue
		}
		for _, block := range turn.Blocks {
			if text, counts := identity(block, turn); counts {
				sum := sha256.Sum256([]byte(string(turn.Speaker) + " " + string(block.Kind) + " " + text))
				marks = append(marks, mark{sum, i, turn.Speaker, block.CallID != ""})
			}
		}
	}
	return marks
}

func identity(block trace.Block, turn trace.Turn) (text string, counts bool) {
	switch block.Kind {
	case trace.Text:
		text = strings.TrimSpace(block.Text)
		return text, text != ""
	case trace.ToolUse:
		return block.CallID + " " + block.Name + " " + string(block.Input), true
	case trace.ToolResult:
		return block.CallID + " " + block.Name, true
	case trace.Media, trace.Unknown:
		// Old images are dropped to save room, so they count only where they are all there is.
		return block.Name, turn.Speaker == trace.User && len(turn.Blocks) == 1
	default:
		return "", false
	}
}

// find returns the index of the place's own mark, or -1. Compaction may have
// replaced the start of the conversation and kept the rest, so it looks for the
// longest stretch that ends as the trail does.
func (p Place) find(marks []mark) int {
	// A call with its result is enough where they have an id. A prompt such as "go on" may come again.
	need := 3
	if p.trail[len(p.trail)-1].hasID {
		need = 2
	}
	found, longest := -1, 0
	for end := range marks {
		length := 0
		for length <= end && length < len(p.trail) && marks[end-length].sum == p.trail[len(p.trail)-1-length].sum {
			length++
		}
		if length == len(p.trail) && length == end+1 {
			return end
		}
		if length >= need && length > longest {
			found, longest = end, length
		}
	}
	return found
}

func answered(marks []mark) bool {
	return slices.ContainsFunc(marks, func(m mark) bool { return m.speaker == trace.Assistant })
}
