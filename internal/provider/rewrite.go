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
// other byte stays, and a body with no change is returned itself.
func (f *Format) Rewrite(body []byte, edit func(pieces []string) []string) []byte {
	text := string(body)
	events := slices.Collect(sniff(text).events(text))
	byEvent := make([][]change, len(events))
	for _, p := range f.pieces(events) {
		editRun(p.pieces, edit, byEvent)
	}
	var changes []change
	for i, e := range events {
		changes = append(changes, e.inBody(byEvent[i])...)
	}
	if len(changes) == 0 {
		return body
	}
	return splice(text, changes)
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

// A change replaces a range of bytes.
type change struct {
	span
	with []byte
}

func spanOf(value gjson.Result) span {
	return span{value.Index, value.Index + len(value.Raw)}
}

// editRun offers one run to edit, and files the changes under their events.
func editRun(run []piece, edit func([]string) []string, byEvent [][]change) {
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
		with := []byte(edited[i]) // An object is offered as its JSON.
		if p.value.Type == gjson.String {
			with = appendString(nil, edited[i])
		}
		byEvent[p.event] = append(byEvent[p.event], change{spanOf(p.value), with})
	}
}

// inBody turns changes to an event's data into changes to the body.
func (e event) inBody(changes []change) []change {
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
		return []change{{span{e.at, e.at + e.frame.size}, encoded}}
	}
	for i, c := range changes {
		if c.end > len(e.data) && len(c.with) > 0 { // A cut string stays open.
			c.with = c.with[:len(c.with)-1]
		}
		changes[i] = change{span{e.at + c.start, e.at + min(c.end, len(e.data))}, c.with}
	}
	return changes
}

// splice applies changes, but none that overlaps an earlier one.
func splice(text string, changes []change) []byte {
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.start, b.start) })
	out := make([]byte, 0, len(text))
	copied := 0
	for _, c := range changes {
		if copied <= c.start && c.start <= c.end && c.end <= len(text) {
			out = append(append(out, text[copied:c.start]...), c.with...)
			copied = c.end
		}
	}
	return append(out, text[copied:]...)
}
