// Package termtext makes recorded text safe to print.
//
// Whatever an agent or a model wrote could move the cursor, set the clipboard
// or reverse the words around it. [Escape] and [Line] spell such characters out.
package termtext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out control characters other than newline and tab, characters
// that change the direction of text, and bytes that are not UTF-8.
func Escape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n' || r == '\t':
			out.WriteRune(r)
		case r == '\r':
			out.WriteString(`\r`)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case Unsafe(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// Unsafe reports whether r is a control character, a line separator, or one
// that overrides the direction of the text after it.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= '\u2028' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// Line returns text as one escaped line, cut to at most width characters.
func Line(text string, width int) string {
	return Shorten(Escape(Flatten(text, width)), width)
}

// Flatten returns the start of text with each run of white space as one
// space, cut to at most width characters. It escapes nothing.
func Flatten(text string, width int) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if out.Len() > width*utf8.UTFMax {
			break
		}
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(Shorten(word, width+1))
	}
	return Shorten(out.String(), width)
}

// Shorten cuts text to at most width characters, ending a cut text with "…".
func Shorten(text string, width int) string {
	count, last := 0, 0
	for at := range text {
		if count++; count > width {
			return text[:last] + "…"
		}
		last = at
	}
	return text
}
