package edit

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/provider"
)

const previousField = "previous_response_id"

func (r Request) previous() string { return strings.Clone(gjson.Get(r.Body, previousField).Str) }

// A Memory holds answers of OpenAI's Responses that came from a recording, and
// that the provider therefore cannot be asked to continue. The zero value is
// empty. It is not safe for concurrent use.
type Memory struct {
	answers map[string]remembered
	items   map[string]string // each once, however many requests repeat it
}

type remembered struct {
	previous string
	items    list // the request's input, then the answer's output
}

// Add remembers a request with its answer's body. It ignores other formats.
func (m *Memory) Add(r Request, answer []byte) {
	if r.dialect() != responses {
		return
	}
	id, output := provider.ResponseItems(answer)
	if id == "" {
		return
	}
	if m.answers == nil {
		m.answers, m.items = map[string]remembered{}, map[string]string{}
	}
	input, _ := r.history()
	items := slices.Concat(input, output)
	for i, item := range items {
		if _, known := m.items[item]; !known {
			item = strings.Clone(item)
			m.items[item] = item
		}
		items[i] = m.items[item]
	}
	m.answers[id] = remembered{r.previous(), items}
}

// Expand replaces the id of a remembered answer with all that it stands for. If
// that goes back to an answer from before the recording, the request names that.
func (m *Memory) Expand(r Request) Request {
	if r.dialect() != responses {
		return r
	}
	previous := r.previous()
	if _, known := m.answers[previous]; !known {
		return r
	}
	var earlier list
	for seen := map[string]bool{}; !seen[previous]; {
		answer, known := m.answers[previous]
		if !known {
			break
		}
		seen[previous] = true
		earlier, previous = slices.Concat(answer.items, earlier), answer.previous
	}
	if gjson.Get(r.Body, "store").Type == gjson.False {
		// Without its content such an item is only an id, which the provider has not kept.
		earlier = dropReasoning(earlier, func(item string) bool { return gjson.Get(item, "encrypted_content").Str == "" })
	}
	input, _ := r.history()
	r.Body = set(r.Body, "input", slices.Concat(earlier, input).String())
	if previous == "" {
		r.Body = without(r.Body, previousField)
	} else {
		r.Body = set(r.Body, previousField, quote(previous))
	}
	return r
}
