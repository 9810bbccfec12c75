package screen

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// lineDrawing is DEC's special graphics, from '`' to '~'.
const lineDrawing = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"

const maxClusterBytes = 32

// printPlain prints ASCII, which is most of any output, a row at a time.
func (s *Screen) printPlain(text []byte) {
	if s.graphics[s.shifted] {
		drawn := []rune(lineDrawing)
		for _, b := range text {
			if b >= '`' {
				s.print(drawn[b-'`'])
			} else {
				s.print(rune(b))
			}
		}
		return
	}
	s.last = rune(text[len(text)-1])
	for len(text) > 0 {
		s.wrapFor(1)
		cells, pen := s.advance(min(len(text), s.cols-s.x)), s.pen
		for i, b := range text[:len(cells)] {
			cells[i].rune, cells[i].style = rune(b), pen
		}
		text = text[len(cells):]
	}
}

func (s *Screen) print(r rune) {
	columns := widthOf(r)
	if columns == 0 {
		s.combine(r)
		return
	}
	s.last = r
	s.wrapFor(columns)
	cells := s.advance(columns)
	cells[columns-1] = cell{tail, s.pen}
	cells[0] = cell{r, s.pen}
}

func widthOf(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case r >= 0x1160 && r <= 0x11ff, unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf): // with Hangul's vowels and finals
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// combine adds a mark to the character before the cursor.
func (s *Screen) combine(mark rune) {
	cells, x := s.lines[s.y].cells, s.x-1
	if x < 0 || x >= len(cells) {
		return
	}
	if cells[x].rune == tail {
		x--
	}
	if cluster := utf8.AppendRune(s.appendRune(nil, cells[x].rune), mark); len(cluster) <= maxClusterBytes {
		if n := s.texts.number(string(cluster)); n > 0 {
			cells[x].rune = firstCluster + rune(n)
		}
	}
}

// wrapFor moves the cursor to where a character of that width fits.
func (s *Screen) wrapFor(columns int) {
	switch {
	case s.x+columns <= s.cols:
	case s.isSet(autoWrap):
		s.lines[s.y].cut(s.x)
		s.lines[s.y].wrapped = true
		s.x = 0
		s.index()
	default:
		s.x = s.cols - columns
	}
}

// advance moves the cursor over n cells, and returns them to be written.
func (s *Screen) advance(n int) []cell {
	if s.inserting {
		s.insertCells(n)
	}
	s.x += n
	return s.lines[s.y].claim(s.x-n, s.x)
}

func (s *Screen) insertCells(n int) {
	l, n := s.lines[s.y], min(n, s.cols-s.x)
	if s.x < len(l.cells) {
		l.split(s.x)
		l.cells = slices.Insert(l.cells, s.x, make([]cell, n)...)
		l.cut(s.cols)
	}
	l.erase(s.x, s.x+n, s.pen.background)
}

func (s *Screen) deleteCells(n int) {
	l, n := s.lines[s.y], min(n, s.cols-s.x)
	l.claim(s.x, s.x+n)
	l.cells = slices.Delete(l.cells, s.x, s.x+n)
	l.erase(s.cols-n, s.cols, s.pen.background)
}

// index moves down a row, and scrolls at the end of the region.
func (s *Screen) index() {
	if s.y != s.bottom {
		s.y = min(s.y+1, s.rows-1)
		return
	}
	if s.top == 0 && s.onMain() {
		s.remember()
	}
	s.scrollUp(s.top, 1)
}

// scrollUp removes n rows at a row, and moves the rest of the region up.
func (s *Screen) scrollUp(from, n int) {
	region := s.lines[from : s.bottom+1]
	for range min(n, len(region)) {
		gone := region[0]
		copy(region, region[1:])
		region[len(region)-1] = gone
		s.eraseLines(gone)
	}
}

// scrollDown inserts n rows at a row, and moves the rest of the region down.
func (s *Screen) scrollDown(from, n int) {
	region := s.lines[from : s.bottom+1]
	for range min(n, len(region)) {
		gone := region[len(region)-1]
		copy(region[1:], region)
		region[0] = gone
		s.eraseLines(gone)
	}
}

func (s *Screen) eraseLines(lines ...*line) {
	for _, l := range lines {
		l.erase(0, s.cols, s.pen.background)
		l.wrapped = false
	}
}
