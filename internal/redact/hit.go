package redact

import (
	"cmp"
	"slices"
	"strings"
)

// A span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }
func (s span) size() int             { return s.end - s.start }

// A hit is a value that has been found. Finding changes nothing, and only the
// hits that become edits are numbered and counted.
type hit struct {
	// parts is where the value is: in one place, unless there are colours or line
	// breaks inside it, which stay.
	parts         []span
	pattern       *pattern
	kind          kind
	value         string // decoded
	isPlaceholder bool
	// recode is set for encoded text that has hits inside, and returns it masked.
	recode func() string
	warns  bool // it is to be reported, and stay
}

func (p *pattern) hit(at span, value string) hit {
	return hit{parts: []span{at}, pattern: p, kind: p.kind, value: value, warns: p.onlyWarns}
}

func (h hit) start() int { return h.parts[0].start }
func (h hit) end() int   { return h.parts[len(h.parts)-1].end }

// moved shifts hits that were found in a part of a text.
func moved(hits []hit, by int) []hit {
	for _, h := range hits {
		for i, part := range h.parts {
			h.parts[i] = span{part.start + by, part.end + by}
		}
	}
	return hits
}

// settle sorts hits, and joins those that overlap under the value of the longest.
// A warning stands only where nothing is masked.
func settle(hits []hit) []hit {
	if len(hits) < 2 {
		return hits
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.start()-b.start(), b.end()-a.end()) })
	var masks, warnings []hit
	for _, h := range hits {
		list := &masks
		if h.warns {
			list = &warnings
		}
		if last := len(*list) - 1; last >= 0 && h.start() < (*list)[last].end() {
			(*list)[last] = join((*list)[last], h)
		} else {
			*list = append(*list, h)
		}
	}
	warnings = slices.DeleteFunc(warnings, func(w hit) bool {
		next, _ := slices.BinarySearchFunc(masks, w.start(), func(h hit, at int) int { return h.end() - 1 - at })
		return next < len(masks) && masks[next].start() < w.end()
	})
	return append(masks, warnings...)
}

func join(a, b hit) hit {
	joined := a
	if len(b.value) > len(a.value) {
		joined = b
	}
	if joined.recode != nil && (min(a.start(), b.start()) < joined.start() || max(a.end(), b.end()) > joined.end() || a.recode == nil || b.recode == nil) {
		// What another rule found in the encoded text itself would come back with it.
		joined.recode = nil
	}
	parts := slices.SortedFunc(slices.Values(slices.Concat(a.parts, b.parts)), func(a, b span) int { return a.start - b.start })
	joined.parts = parts[:1]
	for _, part := range parts[1:] {
		if last := &joined.parts[len(joined.parts)-1]; part.start <= last.end {
			last.end = max(last.end, part.end)
		} else {
			joined.parts = append(joined.parts, part)
		}
	}
	return joined
}

// An edit replaces a span.
type edit struct {
	span
	with string
}

// edits names and counts settled hits, and returns what is to be changed, in order.
func (r *Redactor) edits(hits []hit) (edits []edit) {
	for _, h := range hits {
		var with string
		switch {
		case h.recode != nil:
			with = h.recode()
		case h.warns:
			r.tally.warn(h, r.where)
		case h.isPlaceholder && r.names.blind:
			with = h.kind.placeholder(0)
		case h.isPlaceholder:
			r.names.reserve(h.value)
			continue
		default:
			with = r.mask(h)
		}
		if h.warns || with == "" {
			continue
		}
		for _, part := range h.parts {
			edits, with = append(edits, edit{part, with}), ""
		}
	}
	return edits
}

func (r *Redactor) mask(h hit) string {
	if h.pattern.tells() {
		r.told.add(h.value, h.pattern)
	}
	if !r.names.blind {
		r.tally.count(h)
		if h.pattern.scope == nil {
			r.masked.add(h.value, h.pattern)
		}
	}
	return r.names.of(h.value, h.kind)
}

func splice(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:max(done, e.start)])
		out.WriteString(e.with)
		done = max(done, e.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// share divides the edits of a text among the pieces that it was joined from,
// which end at the given offsets. A placeholder goes where its value began.
func share(edits []edit, ends []int) [][]edit {
	shares := make([][]edit, len(ends))
	for _, e := range edits {
		i, _ := slices.BinarySearch(ends, e.start+1)
		for ; e.size() > 0; i++ {
			begins := 0
			if i > 0 {
				begins = ends[i-1]
			}
			upTo := min(e.end, ends[i])
			shares[i] = append(shares[i], edit{span{e.start - begins, upTo - begins}, e.with})
			e.start, e.with = upTo, ""
		}
	}
	return shares
}
