package view

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Askers finds the model calls that asked for a run's tool calls. No protocol
// carries that link, so it is read from the answers, by name and arguments.
type Askers struct {
	reader  *store.Reader
	calls   []trace.Call
	answers map[int]trace.Answer
}

// NewAskers takes all of a run's calls, in order.
func NewAskers(reader *store.Reader, calls []trace.Call) *Askers {
	return &Askers{reader, calls, map[int]trace.Answer{}}
}

// How many calls apart a tool call and its model call may be, and how many
// conversations may be under way at once.
const farthestAsker, mostAskers = 2000, 16

// Of returns the model call that asked for call n, or 0. It looks at the answers
// whose conversations had not yet gone on, and of equal fits takes the newest.
func (a *Askers) Of(n int) (asker int) {
	i, found := IndexOf(a.calls, n)
	if !found || a.calls[i].Kind != trace.ToolCall {
		return 0
	}
	request, _ := a.reader.Request(n) // whoever shows the call reports that
	var arguments []byte
	if request.Body.Outline != nil {
		arguments = request.Body.Bytes()
	}
	goneOn, best, looked := map[int]bool{}, 0, 0
	for j := i - 1; j >= max(i-farthestAsker, 0) && looked < mostAskers; j-- {
		call := &a.calls[j]
		if call.Kind != trace.ModelCall || call.Role == trace.Side {
			continue
		}
		if goneOn[call.Follows] = true; goneOn[call.N] {
			continue
		}
		looked++
		for _, block := range a.answer(*call).Blocks {
			if fit := fitOf(block, a.calls[i], arguments); fit > best {
				best, asker = fit, call.N
			}
		}
	}
	return asker
}

// For returns the tool calls that model call n asked for.
func (a *Askers) For(n int) (tools []int) {
	const most = 100
	i, found := IndexOf(a.calls, n)
	if !found || a.calls[i].Kind != trace.ModelCall {
		return nil
	}
	for j, looked := i+1, 0; j < min(len(a.calls), i+farthestAsker) && looked < most; j++ {
		if call := &a.calls[j]; call.Follows == n && call.Role != trace.Side {
			break
		} else if call.Kind == trace.ToolCall {
			if looked++; a.Of(call.N) == n {
				tools = append(tools, call.N)
			}
		}
	}
	return tools
}

func (a *Askers) answer(call trace.Call) trace.Answer {
	answer, known := a.answers[call.N]
	if !known {
		answer, _ = readAnswer(a.reader, call) // likewise
		a.answers[call.N] = answer
	}
	return answer
}

// fitOf says how well a block of an answer explains a tool call; 0 for not at all.
func fitOf(use trace.Block, call trace.Call, arguments []byte) (fit int) {
	if use.Kind != trace.ToolUse {
		return 0
	}
	if !toolcall.IsRow(call) { // any tool may call a host
		if _, host, _ := strings.Cut(call.Origin, "://"); strings.Contains(string(use.Input), host) {
			return 2
		}
		return 1
	}
	// Agents put the server's name first, and respell what their provider would not take.
	plain := strings.NewReplacer("-", "_", ".", "_", "/", "_", " ", "_").Replace
	if name := plain(toolcall.FromRow(call).Name); name != "" && strings.HasSuffix("_"+plain(use.Name), "_"+name) {
		fit += 2
	} else if name != "" && strings.Contains(plain(string(use.Input)), name) { // a script that calls it
		fit++
	}
	var asked, given any
	if len(arguments) > len("{}") && json.Unmarshal(use.Input, &asked) == nil && json.Unmarshal(arguments, &given) == nil && reflect.DeepEqual(asked, given) {
		fit++
	}
	return fit
}
