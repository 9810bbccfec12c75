package demo

import (
	"fmt"
	"io"
	"strings"
)

// A style is the parameters of an SGR escape sequence.
type style string

const (
	normal  style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "31"
	green   style = "32"
	magenta style = "1;35"
	cyan    style = "36"
)

// A screen prints in colour, unless it is plain.
type screen struct {
	w     io.Writer
	plain bool
}

func (s screen) print(look style, text string) {
	if s.plain || look == normal || text == "" {
		fmt.Fprint(s.w, text)
		return
	}
	fmt.Fprintf(s.w, "\x1b[%sm%s\x1b[0m", look, text)
}

func (s screen) command(text string) {
	s.print(cyan, "  $ "+strings.ReplaceAll(text, "\n", "\n    ")+"\n")
}

func (s screen) output(text string) {
	for line := range strings.Lines(text) {
		look := faint
		switch {
		case strings.HasPrefix(line, "ok "):
			look = green
		case strings.HasPrefix(line, "FAIL "):
			look = red
		}
		s.print(look, "    "+line)
	}
}
