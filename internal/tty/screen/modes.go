package screen

import (
	"fmt"
	"slices"
)

// Private modes that the screen itself acts on.
const (
	origin     = 6
	autoWrap   = 7
	showCursor = 25
	// synchronised holds a frame back. It is passed on, and never drawn again.
	synchronised = 2026
)

const maxKeyModes = 16

// modes are the settings that outlast the text. The zero value is a new terminal's.
type modes struct {
	flipped       []int // the private modes that are not as they start, in order
	inserting     bool
	keypad        bool
	cursorShape   int
	otherKeyLevel int // xterm's modifyOtherKeys
}

func startsSet(mode int) bool { return mode == autoWrap || mode == showCursor }

func isMouse(mode int) bool { return mode == 9 || mode == 1000 || mode == 1002 || mode == 1003 }

// isKept reports whether a private mode is passed on, and drawn again.
func isKept(mode int) bool {
	switch mode {
	case origin, autoWrap, showCursor,
		1,    // application cursor keys
		12,   // a blinking cursor
		1004, // reports of focus
		1006, // the mouse's encoding
		2004: // bracketed paste
		return true
	}
	return isMouse(mode)
}

func (m *modes) isSet(mode int) bool { return slices.Contains(m.flipped, mode) != startsSet(mode) }

func (m *modes) set(mode int, on bool) {
	// The ways to track the mouse are one setting.
	m.flipped = slices.DeleteFunc(m.flipped, func(other int) bool { return other == mode || isMouse(other) && isMouse(mode) })
	if on != startsSet(mode) {
		m.flipped = append(m.flipped, mode)
	}
}

func (s *Screen) configure(name [3]byte) (show bool) {
	switch n := s.params.at(0); name {
	case [3]byte{'?', 0, 'h'}, [3]byte{'?', 0, 'l'}:
		for _, mode := range s.params.all() {
			if s.setPrivateMode(mode, name[2] == 'h') {
				s.shown = fmt.Appendf(s.shown, "\x1b[?%d%c", mode, name[2])
			}
		}
		return false
	case [3]byte{0, 0, 'h'}, [3]byte{0, 0, 'l'}:
		if n != 4 || s.params.count > 1 {
			return false
		}
		s.inserting = name[2] == 'h'
	case [3]byte{0, ' ', 'q'}:
		s.cursorShape = n
	case [3]byte{0, '!', 'p'}:
		s.softReset()
	case [3]byte{'>', 0, 'm'}:
		if n != 4 {
			return false
		}
		s.otherKeyLevel = s.params.at(1)
	case [3]byte{'>', 0, 'u'}:
		s.keyModes = append(s.keyModes[max(0, len(s.keyModes)+1-maxKeyModes):], n)
	case [3]byte{'<', 0, 'u'}:
		s.keyModes = s.keyModes[:max(0, len(s.keyModes)-max(1, n))]
	case [3]byte{'=', 0, 'u'}:
		return s.changeKeyMode(n, s.params.at(1))
	default:
		return false
	}
	return true
}

func (s *Screen) setPrivateMode(mode int, on bool) (show bool) {
	switch {
	case mode == 47, mode == 1047, mode == 1049:
		return s.switchBuffer(on, mode == 1049)
	case mode == 1048 && on:
		s.saved = s.cursor
	case mode == 1048:
		s.restoreCursor()
	case isKept(mode):
		if s.set(mode, on); mode == origin {
			s.place(0, 0)
		}
	default:
		return mode == synchronised
	}
	return true
}

func (s *Screen) switchBuffer(alternate, withCursor bool) (switched bool) {
	switch {
	case alternate != s.onMain():
		return false
	case alternate:
		if withCursor {
			s.saved = s.cursor
		}
		s.buffer = &s.alternate
		s.eraseLines(s.lines...)
	default:
		s.alternate.keyModes = nil
		if s.buffer = &s.main; withCursor {
			s.restoreCursor()
		}
	}
	return true
}

// changeKeyMode never touches the bottom of the stack, which is the viewer's own.
func (s *Screen) changeKeyMode(flags, how int) (show bool) {
	if len(s.keyModes) == 0 {
		s.keyModes = append(s.keyModes, 0)
		s.shown = append(s.shown, "\x1b[>0u"...)
	}
	switch top := &s.keyModes[len(s.keyModes)-1]; how {
	case 2:
		*top |= flags
	case 3:
		*top &^= flags
	default:
		*top = flags
	}
	return true
}

func (s *Screen) softReset() {
	s.flipped = slices.DeleteFunc(s.flipped, func(mode int) bool { return !isMouse(mode) && mode != 1006 })
	s.inserting, s.keypad = false, false
	s.top, s.bottom = 0, s.rows-1
	s.cursor, s.saved = cursor{x: s.x, y: s.y}, cursor{}
}

func (m *modes) draw(out []byte) []byte {
	for _, mode := range m.flipped {
		final := 'h'
		if startsSet(mode) {
			final = 'l'
		}
		out = fmt.Appendf(out, "\x1b[?%d%c", mode, final)
	}
	if m.keypad {
		out = append(out, "\x1b="...)
	}
	if m.cursorShape != 0 {
		out = fmt.Appendf(out, "\x1b[%d q", m.cursorShape)
	}
	if m.otherKeyLevel != 0 {
		out = fmt.Appendf(out, "\x1b[>4;%dm", m.otherKeyLevel)
	}
	return out
}
