package provider

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// A Format is one way to put a conversation on the wire. Formats are shared:
// do not change their fields.
type Format struct {
	Name string
	// History names the request's fields that may hold the turns, as dotted
	// paths. The first that is present counts. It may hold a single turn, or
	// a plain prompt, in place of an array.
	History []string
	// System and Tools name the fields of the system prompt and of the tools'
	// definitions.
	System, Tools []string
	// TurnIDs are the paths inside one turn that hold ids or signatures, with
	// # for any index. None leads into a tool's own arguments or result.
	TurnIDs []string

	routes    []route
	readTurn  func(turn gjson.Result) trace.Turn
	readWhole func(d *draft, answer gjson.Result) // an answer that was not streamed
	readEvent func(d *draft, name string, event gjson.Result)
}

// Head is what a request says besides its conversation.
type Head struct {
	Model            string
	Stream           bool
	PreviousResponse string // the id of an answer that stands in for the history
}

// Head reads a request, whose arrays may have been emptied.
func (f *Format) Head(request []byte) Head {
	root := gjson.ParseBytes(request)
	return Head{
		Model: strings.Clone(strings.TrimPrefix(root.Get("model").Str, "models/")),
		// A turn on a WebSocket is a stream without saying so.
		Stream:           root.Get("stream").Type == gjson.True || root.Get("type").Str == "response.create",
		PreviousResponse: strings.Clone(root.Get("previous_response_id").Str),
	}
}

// Turn reads one element of a request's history. A bare string is the user's
// text.
//
// Clients re-encode what they send back, so Turn and [Format.Answer] both
// leave out empty texts, and give JSON in one spelling: compact, keys sorted.
func (f *Format) Turn(element string) trace.Turn {
	turn := gjson.Parse(element)
	if !turn.IsObject() {
		return trace.Turn{Speaker: trace.User, Blocks: textBlock(turn.Str)}
	}
	return f.readTurn(turn)
}

// Answer reads a response body, with its content encoding removed. Headers
// are often wrong, so the bytes alone say whether it is a stream.
func (f *Format) Answer(body []byte) trace.Answer {
	var d draft
	text := string(body)
	framing := sniff(text)
	switch framing {
	case oneValue:
		f.readBody(&d, text)
	case plainText:
		d.Error = excerpt(text)
	default:
		for e := range framing.events(text) {
			if !e.cut {
				f.read(&d, e)
			}
		}
		if framing == jsonArray {
			d.Finished = whole(text)
		}
	}
	return d.answer()
}

func (f *Format) readBody(d *draft, text string) {
	root := gjson.Parse(text[valueStart(text):])
	if d.Error = errorMessage(root); d.Error == "" || root.Get("id").Exists() {
		f.readWhole(d, root)
	}
	if d.Finished = whole(text); !d.Finished {
		d.Usage = trace.Usage{} // A count may have lost its last digits.
	}
}

func (f *Format) read(d *draft, e event) {
	value := gjson.Parse(e.data)
	if e.failed {
		d.Error = e.name
		if message := first(value, "message", "Message"); message.Str != "" {
			d.Error = message.Str
			d.offer(message)
		}
		return
	}
	f.readEvent(d, e.name, value)
}

// errorMessage reads an error in any provider's shape, since a gateway
// answers in its own whatever the format. It returns "" for anything else.
func errorMessage(body gjson.Result) string {
	for _, path := range [...]string{"error.message", "error", "message", "Message", "detail"} {
		if message := body.Get(path).Str; message != "" {
			return message
		}
	}
	if fault := body.Get("error"); fault.IsObject() && len(fault.Raw) > len("{}") {
		return excerpt(fault.Raw)
	}
	return ""
}

// excerpt shortens what may be a proxy's whole error page to one line.
func excerpt(text string) string {
	const longest = 300
	text = strings.ToValidUTF8(text[:min(len(text), longest)], "")
	return strings.Join(strings.Fields(text), " ")
}
