package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A screen is just enough of a terminal to know which bytes of the output each
// cell shows, which the emulator of the dashboard's terminals does not tell.
type screen struct {
	output      string
	rows        []*row
	width       int
	x, y        int
	saved       [2]int
	top, bottom int // the rows that scroll
	at          int // how much of output has been played
	frame       int
	drewBefore  []int32           // for an offset, the one that drew the same in the same cell
	look        func(rows []*row) // is shown the rows around those that are new, before any of that is lost
}

type row struct {
	cells          []cell
	isNew, wrapped bool
}

type cell struct {
	source  int32 // the offset of its character, plus 1; it is kept when the cell is erased
	frame   int32
	visible bool
}

func newScreen(output string, look func([]*row)) *screen {
	s := &screen{output: output, look: look, drewBefore: make([]int32, len(output)+1)}
	s.resize("80x24")
	return s
}

func (s *screen) resize(size string) {
	const largest = 1000
	columns, lines, _ := strings.Cut(size, "x")
	width, _ := strconv.Atoi(columns)
	height, _ := strconv.Atoi(lines)
	if width < 1 || height < 1 {
		return
	}
	for height = min(height, largest); len(s.rows) < height; {
		s.rows = append(s.rows, &row{})
	}
	s.rows, s.width, s.top, s.bottom = s.rows[:height], min(width, largest), 0, height-1
	s.moveTo(s.x, s.y)
}

// play draws the output up to an offset, and has the result looked at.
func (s *screen) play(end int) {
	for s.at < end {
		rest := s.output[s.at:]
		c, size := utf8.DecodeRuneInString(rest)
		switch {
		case c == '\x1b':
			size = s.escape(rest)
		case c == '\r':
			s.x = 0
		case c == '\n':
			s.lineFeed()
		case c == '\b':
			s.moveTo(s.x-1, s.y)
		case c == '\t':
			s.moveTo(s.x+8-s.x%8, s.y)
		case c >= ' ':
			s.draw(rest[:size])
		}
		s.at += size
	}
	s.endFrame()
}

// around is how many rows away a wrapped value may begin or end.
const around = 2

func (s *screen) endFrame() {
	s.frame++
	for first := range s.rows {
		if !s.rows[first].isNew {
			continue
		}
		last := first
		for y := first; y < len(s.rows) && y <= last+around; y++ {
			if s.rows[y].isNew {
				s.rows[y].isNew, last = false, y
			}
		}
		s.look(s.rows[max(0, first-around):min(len(s.rows), last+around+1)])
	}
}

func widthOf(character string) int {
	if len(character) == 1 {
		return 1
	}
	return ansi.StringWidth(character)
}

func (s *screen) draw(character string) {
	width := widthOf(character)
	if s.x+width > s.width {
		s.rows[s.y].wrapped, s.x = true, 0
		s.lineFeed()
	}
	s.erase(s.y, s.x, s.x+width)
	if r := s.rows[s.y]; character != " " && width > 0 {
		for len(r.cells) <= s.x {
			r.cells = append(r.cells, cell{})
		}
		if old := r.cells[s.x].source; old > 0 && strings.HasPrefix(s.output[old-1:], character) {
			s.drewBefore[s.at+1] = old
		}
		r.cells[s.x], r.isNew = cell{int32(s.at + 1), int32(s.frame), true}, true
	}
	s.x += width
}

func (s *screen) erase(y, from, to int) {
	cells := s.rows[y].cells
	for x := from; x < min(to, len(cells)); x++ {
		if cells[x].visible && int(cells[x].frame) == s.frame {
			s.endFrame()
		}
		cells[x].visible = false
	}
	if to > s.width {
		s.rows[y].wrapped = false
	}
}

func (s *screen) moveTo(x, y int) {
	s.x, s.y = max(0, min(x, s.width-1)), max(0, min(y, len(s.rows)-1))
}

func (s *screen) lineFeed() {
	if s.y == s.bottom {
		s.scroll(s.top, 1)
	} else {
		s.y = min(s.y+1, len(s.rows)-1)
	}
}

// scroll moves the rows from one to the bottom up, or down for a negative count.
func (s *screen) scroll(from, count int) {
	if from > s.bottom {
		return
	}
	rows := s.rows[from : s.bottom+1]
	for range min(max(count, -count), len(rows)) {
		leaving := rows[:min(len(rows), around+1)]
		if count < 0 {
			leaving = rows[len(rows)-len(leaving):]
		}
		if slices.ContainsFunc(leaving, func(r *row) bool { return r.isNew }) {
			s.endFrame()
		}
		if count > 0 {
			copy(rows, rows[1:])
			rows[len(rows)-1] = &row{}
		} else {
			copy(rows[1:], rows)
			rows[0] = &row{}
		}
	}
}

// escape obeys the sequence at the start of text, and returns its size.
func (s *screen) escape(text string) int {
	if len(text) < 2 {
		return 1
	}
	switch text[1] {
	case '[':
		_, size, _ := control(text)
		if size > 0 && !strings.ContainsAny(text[:size], "?<=> -") {
			s.obey(text[size-1], text[len("\x1b["):size-1])
		}
		return max(size, 2)
	case ']', 'P', '_': // a string, which ends at a bell or at the next sequence
		if size := strings.IndexAny(text[2:], "\a\x1b"); size >= 0 {
			return 2 + size
		}
		return len(text)
	case '(', ')':
		return 3
	case '7':
		s.obey('s', "")
	case '8':
		s.obey('u', "")
	case 'M':
		if s.y == s.top {
			s.scroll(s.top, -1)
		} else {
			s.moveTo(s.x, s.y-1)
		}
	}
	return 2
}

func (s *screen) obey(command byte, parameters string) {
	const far = 1 << 16
	first, second, _ := strings.Cut(parameters, ";")
	mode, _ := strconv.Atoi(first)
	m, _ := strconv.Atoi(second)
	n, m := max(1, min(mode, far)), min(m, far)
	moves := [][2]int{
		{s.x, s.y - n}, {s.x, s.y + n}, {s.x + n, s.y}, {s.x - n, s.y}, {0, s.y + n}, {0, s.y - n},
		{n - 1, s.y}, {m - 1, n - 1}, {m - 1, n - 1}, {s.x, n - 1}, s.saved,
	}
	if i := strings.IndexByte(cursorMoves, command); i >= 0 {
		s.moveTo(moves[i][0], moves[i][1])
	}
	switch command {
	case 's':
		s.saved = [2]int{s.x, s.y}
	case 'X':
		s.erase(s.y, s.x, s.x+n)
	case 'J', 'K':
		for y := range s.rows {
			if command == 'J' && (y < s.y && mode > 0 || y > s.y && mode != 1) {
				s.erase(y, 0, far)
			}
		}
		parts := [][2]int{{s.x, far}, {0, s.x + 1}, {0, far}}
		s.erase(s.y, parts[min(mode, 2)][0], parts[min(mode, 2)][1])
	case 'S':
		s.scroll(s.top, n)
	case 'T':
		s.scroll(s.top, -n)
	case 'M':
		s.scroll(s.y, n)
	case 'L':
		s.scroll(s.y, -n)
	case 'r':
		if m == 0 || m > len(s.rows) {
			m = len(s.rows)
		}
		s.top, s.bottom = min(n, m)-1, m-1
		s.moveTo(0, 0)
	}
}

// cursorMoves are the last letters of the sequences that place the cursor.
const cursorMoves = "ABCDEFGHfdu"

// text returns what rows show, and for each of its bytes the source of its cell, or 0.
func (s *screen) text(rows []*row) (text string, sources []int32) {
	var shown []byte
	for _, r := range rows {
		for x := 0; x < len(r.cells); x++ {
			c := r.cells[x]
			if !c.visible {
				shown, sources = append(shown, ' '), append(sources, 0)
				continue
			}
			character := s.character(c.source)
			shown, sources = append(shown, character...), append(sources, slices.Repeat([]int32{c.source}, len(character))...)
			x += widthOf(character) - 1
		}
		if !r.wrapped {
			shown, sources = append(shown, '\n'), append(sources, 0)
		}
	}
	return string(shown), sources
}

func (s *screen) character(source int32) string {
	rest := s.output[source-1:]
	_, size := utf8.DecodeRuneInString(rest)
	return rest[:size]
}
