package screen

// Resize wraps the main screen and its scrollback anew. The alternate screen is
// only cut to size, since its program draws it again.
func (s *Screen) Resize(cols, rows int) {
	if s.onMain() {
		s.reflow(cols, rows, &s.cursor)
	} else {
		s.reflow(cols, rows, &s.main.saved)
	}
	lines := s.alternate.lines
	if gone := s.y + 1 - rows; gone > 0 {
		lines, s.y = lines[gone:], rows-1
	}
	s.alternate.lines = append(lines, newLines(max(0, rows-len(lines)))...)[:rows]
	for _, l := range s.alternate.lines {
		l.cut(cols)
		l.wrapped = false
	}
	if !s.onMain() {
		s.x = min(s.x, cols-1)
	}
	s.cols, s.rows, s.top, s.bottom = cols, rows, 0, rows-1
}

// reflow draws the main screen on one of the new size, and takes that one's rows.
func (s *Screen) reflow(cols, rows int, at *cursor) {
	next := New(cols, rows)
	next.texts = s.texts
	// feed returns the row that it ends at, counted from the scrollback's first.
	feed := func(output []byte) int {
		next.Feed(output)
		return next.scrolled + next.y
	}
	y := min(at.y, s.rows-1)
	lines := s.main.lines[:max(usedRows(s.main.lines), y+1)]
	top, x, row := feed(s.appendHistory(nil)), 0, 0
	for i, l := range lines {
		if i > 0 && !s.runsOn(lines, i-1) {
			feed([]byte("\r\n"))
		}
		cells := l.written()
		if i == y {
			before := min(at.x, len(cells))
			row = feed(s.appendCells(nil, cells[:before]))
			x, cells = min(next.x+at.x-before, cols), cells[before:]
		}
		feed(s.appendCells(nil, cells))
	}
	// Only a screen that was full takes rows back from the scrollback.
	for next.y = rows - 1; len(lines) < s.rows && next.scrolled < top; {
		next.index()
	}
	at.x, at.y = x, max(0, row-next.scrolled)
	s.main.lines, s.history = next.main.lines, next.history
}
