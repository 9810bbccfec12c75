package screen

import "slices"

// The scrollback is the last MiB, give or take a block.
const blockSize, maxBlocks = 64 << 10, 17

// history is the rows that have scrolled off the main screen, as the bytes that
// draw them. Each block starts at a row, so the oldest can go at any time.
type history struct {
	blocks [][]byte
	open   bool // its last row wraps into the screen's first
	room   int  // the columns left in that row
}

// newest returns the block for the next row.
func (h *history) newest() *[]byte {
	switch n := len(h.blocks); {
	case n > 0 && len(h.blocks[n-1]) < blockSize:
	case n < maxBlocks:
		h.blocks = append(h.blocks, nil)
	default:
		oldest := h.blocks[0]
		h.blocks = append(slices.Delete(h.blocks, 0, 1), oldest[:0])
	}
	return &h.blocks[len(h.blocks)-1]
}

// remember adds the top row to the history.
func (s *Screen) remember() {
	h := &s.history
	block := *h.newest()
	cells := s.lines[0].written()
	if h.open && !wraps(h.room, cells) {
		block = append(block, "\r\n"...)
	}
	block, h.room = s.appendRow(block, cells), s.cols-len(cells)
	if h.open = s.runsOn(s.lines, 0); !h.open {
		block = append(block, "\r\n"...)
	}
	h.blocks[len(h.blocks)-1] = block
	s.scrolled++
}

// appendHistory leaves the cursor where the main screen's first row is to be drawn.
func (s *Screen) appendHistory(out []byte) []byte {
	for _, block := range s.history.blocks {
		out = append(out, block...)
	}
	if s.history.open && !wraps(s.history.room, s.main.lines[0].written()) {
		out = append(out, "\r\n"...)
	}
	return out
}

// runsOn reports whether drawing the next row straight after row y wraps to it.
// A line that is drawn so is copied and searched as one.
func (s *Screen) runsOn(lines []*line, y int) bool {
	return lines[y].wrapped && y+1 < len(lines) && wraps(s.cols-len(lines[y].written()), lines[y+1].written())
}

func wraps(room int, next []cell) bool {
	return room == 0 && len(next) > 0 || room == 1 && len(next) > 1 && next[1].rune == tail
}
