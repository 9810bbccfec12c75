package match

import (
	"bufio"
	"crypto/sha256"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/trace"
)

// A saying is one thing that the person or the model said. Two requests with
// the same sayings are the same conversation, whatever the agent and its tools
// put around them.
type saying struct {
	speaker trace.Speaker
	text    string
}

func (s saying) digest() chunk.Sum {
	hash := sha256.New()
	text := bufio.NewWriterSize(hash, 512) // it takes a string without copying it whole
	_, _ = text.WriteString(string(s.speaker) + ":")
	_, _ = text.WriteString(s.text)
	_ = text.Flush()
	return chunk.Sum(hash.Sum(nil))
}

// A reader reads elements under a set of rules, and remembers their digests.
type reader struct {
	rules Rules
	blind *redact.Blind
	said  map[chunk.Sum][]chunk.Sum
	exact map[elementID]chunk.Sum

	scratch []byte
	text    *bufio.Writer
}

func newReader(rules Rules) *reader {
	r := &reader{rules: rules.withDefaults(), text: bufio.NewWriter(nil), said: map[chunk.Sum][]chunk.Sum{}, exact: map[elementID]chunk.Sum{}}
	r.blind = redact.NewBlind(rules.Redactions)
	for i, folder := range r.rules.Folders {
		r.rules.Folders[i].Path = r.blind.Text(folder.Path)
	}
	return r
}

// blinded returns a request in which a redacted value and its placeholder read the same.
func (r *reader) blinded(request Request) Request {
	if r.blind == nil {
		return request
	}
	return Read(r.blind.Request(request.call, request.Body))
}

func (r *reader) sayings(turn trace.Turn) []saying {
	if turn.Speaker == trace.System {
		return nil
	}
	fromTool := slices.ContainsFunc(turn.Blocks, func(b trace.Block) bool { return b.Kind == trace.ToolResult })
	var said []saying
	for _, block := range turn.Blocks {
		var text string
		switch block.Kind {
		case trace.Text:
			if text = block.Text; turn.Speaker == trace.User {
				text = without(r.rules.Injected, text)
			}
		case trace.ToolUse:
			text = block.Name + " " + string(block.Input)
		case trace.Media:
			if !fromTool {
				text = block.MediaType + " " + block.Data
			}
		case trace.Unknown:
			// It may be a document of the person's, or hold ids of the provider's.
			if text = block.Name; turn.Speaker == trace.User {
				text += " " + block.Text
			}
		case trace.Thinking, trace.ToolResult, trace.ToolOffer:
		}
		if text = r.rules.mask(text); !isBlank(text) {
			said = append(said, saying{turn.Speaker, text})
		}
	}
	return said
}

// conversation returns the digests of all that a request's history says.
func (r *reader) conversation(request Request) []chunk.Sum {
	history := request.History()
	all := make([]chunk.Sum, 0, len(history))
	for _, element := range history {
		all = append(all, r.saidIn(request.Format, element)...)
	}
	return all
}

func (r *reader) saidIn(format *provider.Format, element *chunk.Chunk) []chunk.Sum {
	digests, known := r.said[element.Sum]
	if !known {
		for _, s := range r.sayings(format.Turn(element.Text())) {
			digests = append(digests, s.digest())
		}
		r.said[element.Sum] = digests
	}
	return digests
}

// saying returns the saying at an index of the request's conversation, or false past its end.
func (r *reader) saying(request Request, index int) (saying, bool) {
	for _, element := range request.History() {
		count := len(r.saidIn(request.Format, element))
		if index < count {
			return r.sayings(request.Format.Turn(element.Text()))[index], true
		}
		index -= count
	}
	return saying{}, false
}
