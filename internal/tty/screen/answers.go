package screen

import (
	"fmt"
	"strings"
)

// The colours of .screen in static/css/terminal.css.
const foreground, background = "rgb:dddd/e1e1/e8e8", "rgb:1010/1212/1616"

// answer replies as xterm.js would. Like it, it ignores a question about the
// kitty keyboard protocol, and programs take that for a no.
func (s *Screen) answer(name [3]byte) (show bool) {
	switch n := s.params.at(0); {
	case name == [3]byte{0, 0, 'c'} && n == 0:
		s.reply("[?1;2c")
	case name == [3]byte{'>', 0, 'c'} && n == 0:
		s.reply("[>0;276;0c")
	case name == [3]byte{0, 0, 'n'} && n == 5:
		s.reply("[0n")
	case name == [3]byte{0, 0, 'n'} && n == 6:
		s.reply("[%d;%dR", s.placedRow(), s.column()+1)
	case name == [3]byte{'?', 0, 'n'} && n == 6:
		s.reply("[?%d;%dR", s.placedRow(), s.column()+1)
	case name == [3]byte{0, 0, 't'} && n == 18:
		s.reply("[8;%d;%dt", s.rows, s.cols)
	case name == [3]byte{0, '$', 'p'}:
		s.reply("[%d;%d$y", n, modeReport(n == 4, s.inserting))
	case name == [3]byte{'?', '$', 'p'} && (n == 47 || n == 1047 || n == 1049):
		s.reply("[?%d;%d$y", n, modeReport(true, !s.onMain()))
	case name == [3]byte{'?', '$', 'p'}:
		s.reply("[?%d;%d$y", n, modeReport(isKept(n) || n == synchronised, s.isSet(n)))
	}
	return false
}

// placedRow is the cursor's row as a program counts it.
func (s *Screen) placedRow() int {
	if s.isSet(origin) {
		return max(0, s.y-s.top) + 1
	}
	return s.y + 1
}

func modeReport(known, set bool) int {
	switch {
	case !known:
		return 0
	case set:
		return 1
	}
	return 2
}

func (s *Screen) answerColour(number, question string, endedByBell bool) {
	colour, end := foreground, "\x1b\\"
	if number == "11" {
		colour = background
	}
	if endedByBell {
		end = "\a"
	}
	if question == "?" {
		s.reply("]%s;%s%s", number, colour, end)
	}
}

// answerDeviceControl never repeats the question, which would let output type.
func (s *Screen) answerDeviceControl(text string) {
	switch {
	case text == "$qm":
		s.reply("P1$r%sm\x1b\\", s.pen.appendParams(nil))
	case text == "$qr":
		s.reply("P1$r%d;%dr\x1b\\", s.top+1, s.bottom+1)
	case text == "$q q":
		s.reply("P1$r%d q\x1b\\", max(s.cursorShape, 1))
	case strings.HasPrefix(text, "$q"):
		s.reply("P0$r\x1b\\")
	}
}

func (s *Screen) reply(format string, args ...any) {
	s.answers = fmt.Appendf(append(s.answers, escape), format, args...)
}
