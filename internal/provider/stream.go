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
}

// A Delta is the JSON string whose opening quote is at an offset of an event.
type Delta struct{ Event, At int }

// A Change replaces a range of an event's data.
type Change struct {
	Start, End int
	With       string
}

// OpenStream reports false for a body that is no stream. Without a format, it finds no runs.
func OpenStream(f *Format, body []byte) (Stream, bool) {
	s := Stream{body: string(body)}
	framing := sniff(s.body)
	if framing == jsonArray && f == nil {
		return s, false
	}
	if s.events = slices.Collect(framing.events(s.body)); len(s.events) == 0 {
		return s, false
	}
	if f != nil {
		for _, p := range f.pieces(s.events) {
			var run []Delta
			for _, piece := range p.pieces {
				if piece.value.Type == gjson.String {
					run = append(run, Delta{piece.event, piece.value.Index})
				}
			}
			s.Runs = append(s.Runs, run)
		}
	}
	s.events = append(s.events, between(s.body, s.events)...)
	for _, e := range s.events {
		s.Events = append(s.Events, e.data)
	}
	return s, true
}

// between returns the text around events that is not just their framing.
func between(body string, events []event) (rest []event) {
	at := 0
	for _, e := range append(events[:len(events):len(events)], event{at: len(body)}) {
		for line := range strings.Lines(body[at:max(at, e.at)]) {
			name, value, _ := strings.Cut(line, ":")
			if name != "event" && name != "data" {
				if name != "id" && name != "retry" && name != "" {
					value = line
				}
				if strings.Trim(value, " \r\n,[]") != "" {
					rest = append(rest, event{data: value, at: at + len(line) - len(value)})
				}
			}
			at += len(line)
		}
		if at = min(len(body), e.at+len(e.data)); e.frame != nil {
			at = e.at + e.frame.size
		}
	}
	return rest
}

// With returns the body with the changes to each of Events. Every other byte stays.
func (s Stream) With(changes [][]Change) []byte {
	var all []change
	for i, e := range s.events {
		var own []change
		for _, c := range changes[i] {
			own = append(own, change{span{c.Start, c.End}, []byte(c.With)})
		}
		all = append(all, e.inBody(own)...)
	}
	return splice(s.body, all)
}
