package screen

import "bytes"

// takeLines is a short cut for a flood, which is mostly whole lines of plain text.
// Those that would scroll away at once go to the history without becoming cells.
// It returns the length of the lines that data starts with, or 0 if it does not apply.
func (s *Screen) takeLines(data []byte) (n int) {
	if !s.awaitsPlainLines() {
		return 0
	}
	passing := -s.bottom // as many stay in view as there are rows above the cursor
	for {
		length := plainLength(data[n:])
		if length > s.cols || !bytes.HasPrefix(data[n+length:], []byte(lineEnd)) {
			break
		}
		n, passing = n+length+len(lineEnd), passing+1
	}
	if passing > 0 {
		for range s.bottom {
			s.index()
		}
		s.y = 0
	}
	for line := range bytes.Lines(data[:n]) {
		text := line[:len(line)-len(lineEnd)]
		if len(text) > 0 {
			s.last = rune(text[len(text)-1])
		}
		if passing--; passing >= 0 {
			block := s.history.newest()
			*block = append(*block, line...)
			s.scrolled++
			continue
		}
		if len(text) > 0 {
			s.printPlain(text)
		}
		s.x = 0
		s.index()
	}
	return n
}

const lineEnd = "\r\n"

// awaitsPlainLines reports whether a line would be kept as just the bytes that print it.
func (s *Screen) awaitsPlainLines() bool {
	return s.x == 0 && s.y == s.bottom && s.top == 0 && s.bottom == s.rows-1 && s.y > 0 && s.onMain() &&
		s.pen == style{} && !s.graphics[s.shifted] &&
		len(s.lines[s.y].cells) == 0 && !s.lines[s.y].wrapped && !s.lines[s.y-1].wrapped
}
