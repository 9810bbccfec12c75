package redact

import "slices"

// mostLayers bounds how many encodings are looked through, one inside another.
const mostLayers = 8

// inValue finds values in a text that may be JSON, as a tool's arguments are.
func (r *Redactor) inValue(text string, at place) []hit {
	if at.layers < mostLayers {
		inner := at
		inner.layers, inner.protocol = at.layers+1, false
		if hits, ok := r.inJSON(text, inner, nil); ok {
			return hits
		}
	}
	return r.inText(text, at)
}

// inText finds values in a text as it is, and as it reads without its escapes.
// Nobody knows which is meant: \n is a line break in code, and not in C:\nancy.
func (r *Redactor) inText(text string, at place) []hit {
	hits := r.inPlain(text, at)
	unescaped := readAny(text)
	if len(unescaped.escapes) == 0 || at.layers >= mostLayers {
		return settle(append(hits, r.inEncoded(text, at)...))
	}
	at.layers++
	inner := unescaped.back(r.inText(unescaped.text, at))
	ends := map[int]bool{}
	for _, h := range inner {
		ends[h.end()] = true
	}
	hits = slices.DeleteFunc(hits, func(h hit) bool {
		// The n of "\nann@example.com" is no part of the address, and "\n@app.route" is none.
		e, splits := unescaped.around(h.start())
		return splits && (ends[h.end()] || h.kind == emailValue && !h.isPlaceholder || e.stays && h.end() <= e.source.end)
	})
	return settle(append(inner, hits...))
}

// inPlain tries the patterns on a text just as it is.
func (r *Redactor) inPlain(text string, at place) []hit {
	s := &subject{text: text}
	hits := r.names.in(s) // first, so that one is not taken for a value
	for _, p := range r.patterns {
		if at.takes(p) {
			p.find(s, func(value span, _ int) { hits = append(hits, p.hit(value, value.of(text))) })
		}
	}
	return append(hits, r.told.whole(text)...)
}

// inDisplay is inValue for text that was made to fit a screen, where a value may
// be wrapped or cut short. Those are found as parts of values that are known.
func (r *Redactor) inDisplay(text string) []hit {
	hits := r.inValue(text, place{})
	for _, h := range hits {
		if !h.warns && !h.isPlaceholder && h.recode == nil && h.pattern.scope == nil {
			r.masked.add(h.value, h.pattern)
		}
	}
	if len(r.masked.values) == 0 {
		return hits
	}
	squeezed := squeeze(text)
	return settle(append(hits, squeezed.back(r.masked.parts(squeezed.text))...))
}
