package provider

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// Rewrite edits a streamed answer, in which a value may be split across
// deltas. For each run of deltas that a client joins (one block's text,
// thinking or arguments, of any choice) it calls edit with the decoded pieces,
// empty ones aside. Edit returns as many pieces, or nil for no change.
// Signatures are never offered.
//
// Only changed pieces are encoded anew, with the AWS frames around them. Every
// other byte stays.
func (f *Format) Rewrite(body []byte, edit func(pieces []string) []string) []byte {
	s, isStream := OpenStream(f, body)
	if !isStream {
		return body
	}
	changes := make([][]Change, len(s.Events))
	for _, p := range s.parts {
		editRun(p.pieces, edit, changes)
	}
	return s.With(changes)
}

// editRun offers one run to edit, and files the changes under their events.
func editRun(run []piece, edit func([]string) []string, byEvent [][]Change) {
	if len(run) == 0 {
		return
	}
	texts := make([]string, len(run))
	for i, p := range run {
		texts[i] = p.value.String()
	}
	edited := edit(texts)
	if len(edited) != len(run) {
		return
	}
	for i, p := range run {
		if edited[i] == p.value.String() {
			continue
		}
		with := edited[i] // An object is offered as its JSON.
		if p.value.Type == gjson.String {
			with = string(appendString(nil, with))
		}
		byEvent[p.event] = append(byEvent[p.event], replacing(p.value, with))
	}
}

// A Change replaces a range of an event's data.
type Change struct {
	Start, End int
	With       string
}

func replacing(value gjson.Result, with string) Change {
	return Change{value.Index, value.Index + len(value.Raw), with}
}

// With returns the body with the changes to each of Events. Every other byte stays.
func (s Stream) With(changes [][]Change) []byte {
	var all []Change
	for i, e := range s.events {
		all = append(all, e.inBody(slices.Clone(changes[i]))...)
	}
	return splice(s.body, all)
}

// inBody turns changes to an event's data into changes to the body.
func (e event) inBody(changes []Change) []Change {
	if len(changes) == 0 {
		return nil
	}
	if e.frame != nil {
		encoded, err := e.frame.around(splice(e.data, changes))
		if err != nil {
			// Headers that were decoded can be encoded. Were it otherwise,
			// losing the frame would be better than keeping its secret.
			encoded = nil
		}
		return []Change{{e.at, e.at + e.frame.size, string(encoded)}}
	}
	for i, c := range changes {
		if c.End > len(e.data) && len(c.With) > 0 { // A cut string stays open.
			c.With = c.With[:len(c.With)-1]
		}
		changes[i] = Change{e.at + c.Start, e.at + min(c.End, len(e.data)), c.With}
	}
	return changes
}

// splice applies changes, but none that overlaps an earlier one.
func splice(text string, changes []Change) []byte {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Start, b.Start) })
	out := make([]byte, 0, len(text))
	copied := 0
	for _, c := range changes {
		if copied <= c.Start && c.Start <= c.End && c.End <= len(text) {
			out = append(append(out, text[copied:c.Start]...), c.With...)
			copied = c.End
		}
	}
	return append(out, text[copied:]...)
}
