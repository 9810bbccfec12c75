// Package screen is the terminal that a program talks to when its viewers come
// and go.
//
// [Screen.Feed] takes the program's output, answers its questions, and returns
// what viewers are to get: only text and the control sequences that a screen
// itself follows. So no viewer is ever asked anything, and none is given a
// clipboard write. [Screen.Draw] brings a new viewer to the same state.
//
// Where terminals differ, it does as xterm.js does. It is not built on x/vt,
// which is slower than a PTY, overwrites a wide character at the right margin,
// cuts the newest lines off at a resize, and keeps the pen and margins private.
package screen

import (
	"hash/fnv"
	"strings"
)

// A Screen is not safe for concurrent use.
type Screen struct {
	cols, rows int
	state
	history history
	texts   *texts

	scrolled int // rows that have left the top of the main screen
	alerts   int

	unfinished []byte // the start of a sequence or character
	skipping   bool   // in a string too long to be of use
	shown      []byte
	answers    []byte
	params     params
}

// state is what a full reset clears.
type state struct {
	main, alternate buffer
	*buffer         // the one in use
	cursor
	modes
	top, bottom int    // the scrolling region's first and last row
	tabs        []bool // nil for every eighth column
	last        rune   // for REP
}

// A buffer is what the main and the alternate screen each have of their own.
type buffer struct {
	lines    []*line
	saved    cursor
	keyModes []int // the stack of the kitty keyboard protocol
}

type cursor struct {
	x, y     int // x is cols once the last column is written, until the next character wraps
	pen      style
	graphics [2]bool // whether G0 and G1 draw lines
	shifted  int     // which of the two is in use
}

// New returns an empty screen. It needs two columns and a row.
func New(cols, rows int) *Screen {
	s := &Screen{cols: cols, rows: rows, texts: &texts{}}
	s.reset()
	return s
}

func (s *Screen) reset() {
	s.state = state{main: buffer{lines: newLines(s.rows)}, alternate: buffer{lines: newLines(s.rows)}, bottom: s.rows - 1}
	s.buffer = &s.main
	s.history = history{}
}

func (s *Screen) onMain() bool { return s.buffer == &s.main }

// A Glance is enough of a screen to tell whether its program is at work.
type Glance struct {
	Sum    uint64 // changes with the text
	Alerts int    // bells and notifications so far
	Prompt string // the cursor's row, up to the cursor
}

// Glance sums the screen up.
func (s *Screen) Glance() Glance {
	sum := fnv.New64a()
	var text []byte
	for _, l := range s.lines {
		text = append(s.appendText(text[:0], l.cells), '\n')
		_, _ = sum.Write(text)
	}
	cells := s.lines[s.y].cells
	prompt := s.appendText(nil, cells[:min(s.x, len(cells))])
	return Glance{Sum: sum.Sum64() + uint64(s.scrolled), Alerts: s.alerts, Prompt: string(prompt)}
}

// Text returns the rows in view, without trailing blanks.
func (s *Screen) Text() string {
	rows := make([]string, s.rows)
	for y, l := range s.lines {
		rows[y] = strings.TrimRight(string(s.appendText(nil, l.cells)), " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}
