package demo

import (
	"fmt"
	"io"
	"strings"

	"github.com/playhead/playhead/internal/termout"
)

// A screen prints in colour where that is welcome.
type screen struct{ w io.Writer }

func (s screen) print(look termout.Style, text string) {
	fmt.Fprint(s.w, termout.PainterFor(s.w).Paint(look, text))
}

func (s screen) command(text string) {
	s.print(termout.Cyan, "  $ "+strings.ReplaceAll(text, "\n", "\n    ")+"\n")
}

func (s screen) output(text string) {
	for line := range strings.Lines(text) {
		look := termout.Faint
		switch {
		case strings.HasPrefix(line, "ok "):
			look = termout.Green
		case strings.HasPrefix(line, "FAIL "):
			look = termout.Red
		}
		s.print(look, "    "+line)
	}
}
