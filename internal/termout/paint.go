// Package termout draws what only a person at a terminal should get: colours,
// with a [Painter], and a line about long work, with a [Progress].
//
// A pipe, a file and TERM=dumb get neither, and NO_COLOR turns the colours off.
package termout

import (
	"io"
	"os"

	"golang.org/x/term"
)

// A Style is the parameters of a terminal's SGR sequence.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Magenta Style = "1;35"
	Cyan    Style = "36"
)

// A Painter styles text for one destination. The zero value leaves it plain.
type Painter struct{ colours bool }

// PainterFor returns the painter of text that goes to w.
func PainterFor(w io.Writer) Painter {
	return Painter{draws(w) && os.Getenv("NO_COLOR") == ""}
}

// Paint returns text in a style. It escapes nothing.
func (p Painter) Paint(style Style, text string) string {
	if !p.colours || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[m"
}

// draws reports whether w is a terminal that acts on escape sequences.
func draws(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
