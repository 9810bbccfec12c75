package screen

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// A cell's rune is a character, or one of these.
const (
	blank rune = 0
	tail  rune = -1 // the right half of a wide character
	// firstCluster plus the number of a text is a character with combining marks.
	firstCluster rune = unicode.MaxRune + 1
)

type cell struct {
	rune  rune
	style style
}

// A line ends with its last written cell, so that short lines are cheap.
type line struct {
	cells   []cell
	wrapped bool // its text goes on in the next
}

func newLines(rows int) []*line {
	lines := make([]*line, rows)
	for y := range lines {
		lines[y] = &line{}
	}
	return lines
}

// claim returns the cells from one column up to another, to be overwritten.
func (l *line) claim(from, to int) []cell {
	l.split(from)
	l.split(to)
	if had := len(l.cells); to > had {
		l.cells = slices.Grow(l.cells, to-had)[:to]
		clear(l.cells[had:max(had, from)])
	}
	return l.cells[from:to]
}

// split erases a wide character that lies across the left edge of column x.
func (l *line) split(x int) {
	if x > 0 && x < len(l.cells) && l.cells[x].rune == tail {
		l.cells[x-1].rune, l.cells[x].rune = blank, blank
	}
}

// cut drops the cells from column x on.
func (l *line) cut(x int) {
	l.split(x)
	l.cells = l.cells[:min(x, len(l.cells))]
}

// erase blanks columns in a background colour.
func (l *line) erase(from, to int, background colour) {
	if background == 0 && to >= len(l.cells) {
		l.cut(from)
		return
	}
	cells := l.claim(from, to)
	for i := range cells {
		cells[i] = cell{style: style{background: background}}
	}
}

// written returns the cells without the blanks at their end.
func (l *line) written() []cell {
	cells := l.cells
	for len(cells) > 0 && cells[len(cells)-1] == (cell{}) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// texts numbers the links and clusters, from 1, so that a cell stays small.
// Once it is full, new ones are shown live but not drawn again.
type texts struct {
	list    []string
	numbers map[string]uint16
	size    int
}

const maxTexts, maxTextBytes = 1 << 14, 1 << 20

func (t *texts) number(text string) uint16 {
	if t.numbers[text] == 0 && len(t.list) < maxTexts && t.size < maxTextBytes {
		if t.numbers == nil {
			t.numbers = map[string]uint16{}
		}
		t.list, t.size = append(t.list, text), t.size+len(text)
		t.numbers[text] = uint16(len(t.list))
	}
	return t.numbers[text]
}

func (s *Screen) appendRune(out []byte, r rune) []byte {
	switch {
	case r == blank:
		return append(out, ' ')
	case r == tail:
		return out
	case r > firstCluster:
		return append(out, s.texts.list[r-firstCluster-1]...)
	}
	return utf8.AppendRune(out, r)
}

func (s *Screen) appendText(out []byte, cells []cell) []byte {
	for _, c := range cells {
		out = s.appendRune(out, c.rune)
	}
	return out
}
