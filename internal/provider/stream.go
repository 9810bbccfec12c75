package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Stream is a streamed answer, taken apart for editing any of its text.
type Stream struct {
	// Events holds the data of each event, out of its framing and its base64.
	// After them comes any other text: comments, ids, a frame that is cut off.
	Events []string
	// Runs lists the deltas that a client joins: one block's text, thinking or arguments.
	Runs [][]Delta

	body   string
	events []event
	parts  []*part
}

// A Delta is the JSON string whose opening quote is at an offset of an event.
type Delta struct{ Event, At int }

// OpenStream reports false for a body that is no stream. Without a format, it finds no runs.
func OpenStream(f *Format, body []byte) (Stream, bool) {
	s := Stream{body: string(body)}
	framing := sniff(s.body)
	if f == nil && framing != awsEventStream && (framing != serverSentEvents || !onlyFields(s.body)) {
		return s, false // such as YAML that has a key "data"
	}
	if s.events = slices.Collect(framing.events(s.body)); len(s.events) == 0 {
		return s, false
	}
	if f != nil {
		s.parts = f.pieces(s.events)
		for _, p := range s.parts {
			var run []Delta
			for _, piece := range p.pieces {
				if piece.value.Type == gjson.String {
					run = append(run, Delta{piece.event, piece.value.Index})
				}
			}
			s.Runs = append(s.Runs, run)
		}
	}
	if framing == serverSentEvents {
		s.events = append(s.events, otherLines(s.body)...)
	} else {
		s.events = append(s.events, between(s.body, s.events)...)
	}
	for _, e := range s.events {
		s.Events = append(s.Events, e.data)
	}
	return s, true
}

// pieces returns the parts of a stream, each with the values that it is joined from.
func (f *Format) pieces(events []event) []*part {
	d := draft{rewriting: true}
	for i, e := range events {
		if e.cut {
			e.data += `"` // The rest of a secret may be in the string that was cut.
		}
		d.event = i
		f.read(&d, e)
	}
	return d.parts
}

// cutField returns the field of a line of server-sent events, and where its value begins.
func cutField(line string) (name string, value int, isField bool) {
	name, _, _ = strings.Cut(line, ":")
	if !slices.Contains([]string{"data", "event", "id", "retry", ""}, name) {
		return "", 0, false
	}
	return name, min(len(line), len(name)+len(":")), true
}

func onlyFields(body string) bool {
	for line := range strings.Lines(body) {
		if _, _, isField := cutField(strings.TrimSpace(line)); !isField {
			return false
		}
	}
	return true
}

// otherLines returns the text of server-sent events that is neither data nor an event's name.
func otherLines(body string) (rest []event) {
	for lines := (lineScanner{text: body, next: valueStart(body)}); lines.next < len(body); {
		line := lines.scan()
		name, value, _ := cutField(body[line.start:line.end])
		text := body[line.start+value : line.end]
		isName := name == "event" && strings.Trim(text, " ._abcdefghijklmnopqrstuvwxyz") == ""
		if name != "data" && !isName && text != "" {
			rest = append(rest, event{data: text, at: line.start + value})
		}
	}
	return rest
}

// between returns the text around frames or an array's elements.
func between(body string, events []event) (rest []event) {
	at := 0
	for _, e := range append(slices.Clip(events), event{at: len(body)}) {
		if gap := body[at:max(at, e.at)]; strings.Trim(gap, " \r\n,[]") != "" {
			rest = append(rest, event{data: gap, at: at})
		}
		if at = min(len(body), e.at+len(e.data)); e.frame != nil {
			at = e.at + e.frame.size
		}
	}
	return rest
}
