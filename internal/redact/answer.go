package redact

import (
	"strings"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/trace"
)

func (r *Redactor) answer(call trace.Call, body []byte) []byte {
	top := place{protocol: call.Provider != ""}
	var format *provider.Format
	if path, _, _ := strings.Cut(call.Path, "?"); top.protocol {
		format = provider.Identify(call.Method, path).Format
	}
	if stream, is := provider.OpenStream(format, body); is {
		return stream.With(r.events(stream, top))
	}
	text := string(body)
	if hits, ok := r.inJSON(text, top, nil); ok {
		return []byte(splice(text, r.edits(hits)))
	}
	return r.data(body, place{})
}

// events returns the changes to each event of a stream. The deltas that a
// client joins are looked at only as a whole: a piece of a word is no word.
func (r *Redactor) events(stream provider.Stream, top place) [][]provider.Change {
	deltas := map[provider.Delta]*token{}
	for _, run := range stream.Runs {
		for _, delta := range run {
			deltas[delta] = nil
		}
	}
	edits := make([][]edit, len(stream.Events))
	for i, data := range stream.Events {
		hits, ok := r.inJSON(data, top, func(t token) bool {
			delta := provider.Delta{Event: i, At: t.start - len(`"`)}
			_, is := deltas[delta]
			if is {
				t.place.path = append([]string(nil), t.place.path...)
				deltas[delta] = &t
			}
			return is
		})
		if !ok && strings.TrimSpace(data) != "[DONE]" {
			hits = r.inText(data, place{})
		}
		edits[i] = r.edits(hits)
	}
	for _, run := range stream.Runs {
		var pieces []piece
		for _, delta := range run {
			if t := deltas[delta]; t != nil {
				pieces = append(pieces, piece{delta.Event, *t, readJSON(t.of(stream.Events[delta.Event]))})
			}
		}
		r.joined(pieces, edits)
	}
	changes := make([][]provider.Change, len(edits))
	for i := range edits {
		for _, e := range edits[i] {
			changes[i] = append(changes[i], provider.Change{Start: e.start, End: e.end, With: e.with})
		}
	}
	return changes
}

// A piece is one delta.
type piece struct {
	event int
	token token
	reading
}

// joined adds the edits for one run of deltas to those of their events.
func (r *Redactor) joined(pieces []piece, byEvent [][]edit) {
	if len(pieces) == 0 {
		return
	}
	var text strings.Builder
	ends := make([]int, len(pieces))
	for i, p := range pieces {
		text.WriteString(p.text)
		ends[i] = text.Len()
	}
	for i, edits := range share(r.edits(r.inValue(text.String(), pieces[0].token.place)), ends) {
		p := pieces[i]
		for _, e := range edits {
			for _, part := range p.source(e.span) {
				byEvent[p.event] = append(byEvent[p.event], edit{span{p.token.start + part.start, p.token.start + part.end}, e.with})
			}
		}
	}
}
