package screen

import "fmt"

// Draw returns the output that brings a new terminal of the same size to this
// state: scrollback, both screens, cursor and modes.
func (s *Screen) Draw() []byte {
	used := usedRows(s.main.lines)
	if len(s.history.blocks) > 0 {
		used = s.rows // or the scrollback's end would be in view
	} else if s.onMain() {
		used = max(used, s.y+1)
	}
	out := s.appendRows(s.appendHistory(nil), s.main.lines[:used])
	out = s.main.appendKeyModes(out)
	moved := s.tabs != nil || !s.onMain() || s.main.saved != cursor{} || s.top > 0 || s.bottom < s.rows-1 || s.isSet(origin)
	if s.main.saved != (cursor{}) || !s.onMain() {
		out = s.appendSaved(out, s.main.saved, !s.onMain())
	}
	if !s.onMain() {
		out = s.appendRows(append(out, "\x1b[2J\x1b[H"...), s.lines[:usedRows(s.lines)])
		out = s.alternate.appendKeyModes(s.appendSaved(out, s.saved, false))
	}
	out = s.appendTabs(out)
	if s.top > 0 || s.bottom < s.rows-1 {
		out = fmt.Appendf(out, "\x1b[%d;%dr", s.top+1, s.bottom+1)
	}
	out = s.draw(out)
	if moved || s.y != used-1 || s.x != len(s.lines[s.y].written()) {
		out = s.appendPosition(out)
	}
	if s.inserting {
		out = append(out, "\x1b[4h"...)
	}
	return appendCharsets(s.appendChange(out, style{}, s.pen), cursor{}, s.cursor)
}

// usedRows counts up to the last row with anything in it, and is at least 1.
func usedRows(lines []*line) int {
	used := len(lines)
	for used > 1 && len(lines[used-1].written()) == 0 {
		used--
	}
	return used
}

func (s *Screen) appendRows(out []byte, lines []*line) []byte {
	for y, l := range lines {
		if y > 0 && !s.runsOn(lines, y-1) {
			out = append(out, "\r\n"...)
		}
		out = s.appendRow(out, l.written())
	}
	return out
}

func (s *Screen) appendRow(out []byte, cells []cell) []byte {
	out = s.appendCells(out, cells)
	// A row that scrolls in at a wrap is filled with its first character's background.
	if len(cells) > 0 && len(cells) < s.cols && cells[0].style.background != 0 {
		out = append(out, "\x1b[K"...)
	}
	return out
}

// appendCells starts and ends in the default style.
func (s *Screen) appendCells(out []byte, cells []cell) []byte {
	var pen style
	for i := range cells {
		c := &cells[i]
		if c.style != pen {
			out, pen = s.appendChange(out, pen, c.style), c.style
		}
		if c.rune > 0 && c.rune < 0x80 {
			out = append(out, byte(c.rune))
		} else {
			out = s.appendRune(out, c.rune)
		}
	}
	return s.appendChange(out, pen, style{})
}

// appendSaved has the viewer save a cursor, as it does by itself on entering the alternate screen.
func (s *Screen) appendSaved(out []byte, saved cursor, enterAlternate bool) []byte {
	saved.pen.link = 0
	out = fmt.Appendf(out, "\x1b[%d;%dH", saved.y+1, saved.x+1)
	out = appendCharsets(s.appendChange(out, style{}, saved.pen), cursor{}, saved)
	if enterAlternate {
		out = append(out, "\x1b[?1049h"...)
	} else {
		out = append(out, "\x1b7"...)
	}
	return appendCharsets(s.appendChange(out, saved.pen, style{}), saved, cursor{})
}

// appendPosition gets past the last column as the program did: by writing it.
func (s *Screen) appendPosition(out []byte) []byte {
	x, cells := s.column(), s.lines[s.y].cells
	if s.x < s.cols || len(cells) < s.cols {
		return fmt.Appendf(out, "\x1b[%d;%dH", s.placedRow(), x+1)
	}
	if cells[x].rune == tail {
		x--
	}
	return s.appendCells(fmt.Appendf(out, "\x1b[%d;%dH", s.placedRow(), x+1), cells[x:])
}

func (s *Screen) appendTabs(out []byte) []byte {
	if s.tabs == nil {
		return out
	}
	out = append(out, "\x1b[3g"...)
	for x := range s.cols {
		if s.isTab(x) {
			out = fmt.Appendf(out, "\x1b[%dG\x1bH", x+1)
		}
	}
	return out
}

func (b *buffer) appendKeyModes(out []byte) []byte {
	for _, flags := range b.keyModes {
		out = fmt.Appendf(out, "\x1b[>%du", flags)
	}
	return out
}

func appendCharsets(out []byte, from, to cursor) []byte {
	for set, draws := range to.graphics {
		if draws == from.graphics[set] {
			continue
		}
		name := byte('B')
		if draws {
			name = '0'
		}
		out = append(out, escape, '('+byte(set), name)
	}
	if to.shifted != from.shifted {
		out = append(out, 0x0f-byte(to.shifted))
	}
	return out
}
