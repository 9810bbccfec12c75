package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A snippet has about this many bytes before its first match, and in all.
const snippetLead, snippetSize = 48, 220

// snippet returns the part of a text where the most spans are, on one line, and
// where they are in it.
func snippet(text string, spans []Span) (string, []Span) {
	first := busiest(text, spans)
	start := boundary(text, max(0, first.Start-snippetLead))
	if space := strings.IndexFunc(text[start:max(start, first.Start)], unicode.IsSpace); start > 0 && space >= 0 {
		start += space
	}
	end := boundary(text, min(len(text), start+snippetSize))

	var out strings.Builder
	var marks []Span
	if start > 0 {
		out.WriteString("…")
	}
	empty, spaceDue, wasMarked := out.Len(), false, false
	for offset, r := range text[start:end] {
		if unicode.IsSpace(r) {
			spaceDue = out.Len() > empty
			continue
		}
		for len(spans) > 0 && spans[0].End <= start+offset {
			spans = spans[1:]
		}
		if spaceDue {
			out.WriteByte(' ')
		}
		marked := len(spans) > 0 && spans[0].Start <= start+offset
		if marked && !wasMarked {
			marks = append(marks, Span{Start: out.Len()})
		}
		if out.WriteRune(r); marked {
			marks[len(marks)-1].End = out.Len()
		}
		spaceDue, wasMarked = false, marked
	}
	if end < len(text) {
		out.WriteString("…")
	}
	return out.String(), marks
}

// busiest returns the first span from which a snippet shows the most different matches.
func busiest(text string, spans []Span) Span {
	best, most := spans[0], 0
	for i, from := range spans {
		seen := map[string]bool{}
		for _, span := range spans[i:] {
			if span.End > from.Start+snippetSize-snippetLead {
				break
			}
			seen[strings.ToLower(text[span.Start:span.End])] = true
		}
		if len(seen) > most {
			best, most = from, len(seen)
		}
	}
	return best
}

// boundary moves an offset back to the start of its character.
func boundary(text string, at int) int {
	for back := 0; back < utf8.UTFMax-1 && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}
