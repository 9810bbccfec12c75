package screen

import (
	"strings"
	"unicode"
)

// control acts on a control character. Like the other functions that take a
// sequence, it reports whether viewers are to get it too.
func (s *Screen) control(b byte) (show bool) {
	switch b {
	case bell:
		s.alerts++
	case '\b':
		s.moveTo(s.column()-1, s.y)
	case '\t':
		s.tab(1)
	case '\n', '\v', '\f':
		s.x = s.column()
		s.index()
	case '\r':
		s.x = 0
	case 0x0e:
		s.shifted = 1
	case 0x0f:
		s.shifted = 0
	default:
		return false
	}
	return true
}

func (s *Screen) escapeSequence(sequence string) (show bool) {
	switch sequence {
	case "7":
		s.saved = s.cursor
	case "8":
		s.restoreCursor()
	case "D":
		s.control('\n')
	case "E":
		s.x = 0
		s.index()
	case "M":
		if s.y == s.top {
			s.scrollDown(s.top, 1)
			s.x = s.column()
		} else {
			s.moveTo(s.x, s.y-1)
		}
	case "H":
		s.ownTabs()[s.column()] = true
	case "=", ">":
		s.keypad = sequence == "="
	case "(0", "(B", ")0", ")B":
		s.graphics[sequence[0]-'('] = sequence[1] == '0'
	case "c":
		s.reset()
	default:
		return false
	}
	return true
}

// command acts on an operating system command. Only a link is passed on.
func (s *Screen) command(text string, endedByBell bool) {
	switch number, rest, _ := strings.Cut(text, ";"); number {
	case "8":
		_, address, _ := strings.Cut(rest, ";")
		if !isWebAddress(address) {
			address = ""
		}
		if s.pen.link = 0; address != "" {
			s.pen.link = s.texts.number(address)
		}
		s.shown = appendLink(s.shown, address)
	case "9":
		// A number after the 9 makes it one of ConEmu's commands, such as progress.
		if first, _, _ := strings.Cut(rest, ";"); strings.Trim(first, "0123456789") != "" {
			s.alerts++
		}
	case "99", "777":
		if !strings.Contains(rest, "p=?") && (number == "99" || strings.HasPrefix(rest, "notify;")) {
			s.alerts++
		}
	case "10", "11", "12":
		s.answerColour(number, rest, endedByBell)
	}
}

func isWebAddress(text string) bool {
	return (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")) &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}

func appendLink(out []byte, address string) []byte {
	return append(append(append(out, "\x1b]8;;"...), address...), "\x1b\\"...)
}

// column is the cursor's, for all but printing.
func (s *Screen) column() int { return min(s.x, s.cols-1) }

func (s *Screen) moveTo(x, y int) {
	s.x, s.y = max(0, min(x, s.cols-1)), max(0, min(y, s.rows-1))
}

// moveDown stops at a margin that the cursor is inside of.
func (s *Screen) moveDown(x, n int) {
	y := s.y + n
	if s.y >= s.top {
		y = max(y, s.top)
	}
	if s.y <= s.bottom {
		y = min(y, s.bottom)
	}
	s.moveTo(x, y)
}

// place moves to a position as a program gives it.
func (s *Screen) place(x, y int) {
	if s.isSet(origin) {
		y = min(y+s.top, s.bottom)
	}
	s.moveTo(x, y)
}

func (s *Screen) restoreCursor() {
	link := s.pen.link
	s.cursor = s.saved
	s.pen.link = link
	s.moveTo(s.x, s.y)
}

// tab moves by n tab stops, backwards if n is negative.
func (s *Screen) tab(n int) {
	for ; n > 0 && s.x < s.cols-1; n-- {
		for s.x++; s.x < s.cols-1 && !s.isTab(s.x); {
			s.x++
		}
	}
	for ; n < 0 && s.x > 0; n++ {
		for s.x--; s.x > 0 && !s.isTab(s.x); {
			s.x--
		}
	}
}

func (s *Screen) isTab(x int) bool {
	if x < len(s.tabs) {
		return s.tabs[x]
	}
	return x%8 == 0
}

// ownTabs returns the tab stops, to be changed.
func (s *Screen) ownTabs() []bool {
	for x := len(s.tabs); x < s.cols; x++ {
		s.tabs = append(s.tabs, x%8 == 0)
	}
	return s.tabs
}
