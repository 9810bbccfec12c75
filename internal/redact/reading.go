package redact

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A reading is a text with one layer of escapes undone. It knows the way back,
// so that a value is replaced where it stands and every other byte stays.
type reading struct {
	text    string
	escapes []escape // in order
}

// An escape is a span of the source, and the span of the reading that it became.
type escape struct {
	source, read span
	stays        bool // it is layout, and no part of a value that it interrupts
}

// A decoder returns what the start of a text stands for, and how much of it
// that takes: 0 if it starts with no escape.
type decoder func(text string) (meaning string, size int, stays bool)

// read undoes the escapes that begin with one of the characters in starts.
func read(source, starts string, decode decoder) reading {
	var text strings.Builder
	var escapes []escape
	copied := 0
	for at := 0; ; {
		next := strings.IndexAny(source[at:], starts)
		if next < 0 {
			break
		}
		at += next
		meaning, size, stays := decode(source[at:])
		if size == 0 {
			at++
			continue
		}
		if escapes == nil {
			text.Grow(len(source))
		}
		text.WriteString(source[copied:at])
		escapes = append(escapes, escape{span{at, at + size}, span{text.Len(), text.Len() + len(meaning)}, stays})
		text.WriteString(meaning)
		at += size
		copied = at
	}
	if escapes == nil {
		return reading{text: source}
	}
	text.WriteString(source[copied:])
	return reading{text.String(), escapes}
}

// source returns the spans of the source that a span of the reading came from.
func (r reading) source(s span) (parts []span) {
	i := sort.Search(len(r.escapes), func(i int) bool { return r.escapes[i].read.end > s.start })
	shift := 0
	if i > 0 {
		shift = r.escapes[i-1].source.end - r.escapes[i-1].read.end
	}
	start := s.start + shift
	for ; i < len(r.escapes) && r.escapes[i].read.start < s.end; i++ {
		e := r.escapes[i]
		shift, start = e.source.end-e.read.end, min(start, e.source.start)
		if s.end = max(s.end, e.read.end); e.stays {
			if start < e.source.start {
				parts = append(parts, span{start, e.source.start})
			}
			start = e.source.end
		}
	}
	if start < s.end+shift {
		parts = append(parts, span{start, s.end + shift})
	}
	return parts
}

// back moves hits from the reading to its source.
func (r reading) back(hits []hit) []hit {
	if len(r.escapes) == 0 {
		return hits
	}
	kept := hits[:0]
	for _, h := range hits {
		var parts []span
		for _, part := range h.parts {
			parts = append(parts, r.source(part)...)
		}
		if h.parts = parts; len(parts) > 0 {
			kept = append(kept, h)
		}
	}
	return kept
}

// around returns the escape that an offset of the source is inside of.
func (r reading) around(at int) (escape, bool) {
	i := sort.Search(len(r.escapes), func(i int) bool { return r.escapes[i].source.end > at })
	if i == len(r.escapes) || r.escapes[i].source.start >= at {
		return escape{}, false
	}
	return r.escapes[i], true
}

// readJSON reads what is between a string's quotes.
func readJSON(source string) reading { return read(source, `\`, backslash) }

// readAny undoes whatever looks like an escape: of JSON and most languages, of
// URLs, of HTML, and of terminals.
func readAny(source string) reading {
	return read(source, "\\%&\x1b", func(text string) (string, int, bool) {
		switch text[0] {
		case '\\':
			return backslash(text)
		case '%':
			return hexEscape(text, len("%"))
		case '&':
			return entity(text)
		default:
			return control(text)
		}
	})
}

func backslash(text string) (string, int, bool) {
	const written, meant = `"\/bfnrt'@`, "\"\\/\b\f\n\r\t'@"
	if len(text) < 2 {
		return "", 0, false
	}
	if i := strings.IndexByte(written, text[1]); i >= 0 {
		return meant[i : i+1], 2, false
	}
	if text[1] == 'x' {
		return hexEscape(text, len(`\x`))
	}
	const size = len(`\u0000`)
	first, ok := codeUnit(text)
	if !ok {
		return "", 0, false
	}
	if second, _ := codeUnit(text[size:]); utf16.DecodeRune(first, second) != utf8.RuneError {
		return string(utf16.DecodeRune(first, second)), 2 * size, false
	}
	return string(first), size, false
}

func codeUnit(text string) (rune, bool) {
	if len(text) < len(`\u0000`) || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}

func hexEscape(text string, prefix int) (string, int, bool) {
	if len(text) >= prefix+2 {
		if c, err := strconv.ParseUint(text[prefix:prefix+2], 16, 8); err == nil {
			return string([]byte{byte(c)}), prefix + 2, false
		}
	}
	return "", 0, false
}

func entity(text string) (string, int, bool) {
	const longest = 10
	size := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if meaning := html.UnescapeString(text[:size]); utf8.RuneCountInString(meaning) == 1 {
		return meaning, size, false
	}
	return "", 0, false
}

// control reads a terminal's control sequence. A colour may change inside a
// word, whereas the cursor moves between words.
func control(text string) (string, int, bool) {
	if strings.HasPrefix(text, "\x1b(B") {
		return "", len("\x1b(B"), true
	}
	if len(text) > 1 && strings.IndexByte("78M", text[1]) >= 0 {
		return " ", len("\x1b7"), true
	}
	if !strings.HasPrefix(text, "\x1b[") {
		return "", 0, false
	}
	end := len("\x1b[")
	for end < len(text) && text[end] >= ' ' && text[end] <= '?' {
		end++
	}
	switch {
	case end == len(text) || text[end] < '@' || text[end] > '~':
		return "", 0, false
	case strings.IndexByte("mKhl", text[end]) >= 0:
		return "", end + 1, true
	}
	return " ", end + 1, true
}
