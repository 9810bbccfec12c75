package screen

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const (
	bell   = 0x07
	cancel = 0x18
	escape = 0x1b
	// maxSequence has room for a link's address.
	maxSequence = 8 << 10
)

// Feed takes more of the program's output. It returns what viewers are to get,
// in whole sequences and characters, and what is to be typed in answer. Both
// are valid until the next call.
func (s *Screen) Feed(output []byte) (shown, answers []byte) {
	s.shown, s.answers = s.shown[:0], s.answers[:0]
	if len(s.unfinished) > 0 {
		output = append(s.unfinished, output...)
	}
	for len(output) > 0 {
		n := s.take(output)
		if n == 0 {
			break
		}
		output = output[n:]
	}
	s.unfinished = append(s.unfinished[:0], output...)
	return s.shown, s.answers
}

// take acts on what data starts with, and returns its length, or 0 if more must come.
func (s *Screen) take(data []byte) int {
	if s.skipping {
		end := stringEnd(data)
		if end < 0 {
			return len(data)
		}
		s.skipping = false
		if end > 0 {
			return end
		} else if data[0] == bell {
			return 1
		}
	}
	n, show := 1, true
	switch b := data[0]; {
	case isPlain(b):
		if n = s.takeLines(data); n == 0 {
			n = plainLength(data)
			s.printPlain(data[:n])
		}
	case b == escape:
		n, show = s.takeSequence(data)
	case b < utf8.RuneSelf:
		show = s.control(b)
	case !utf8.FullRune(data):
		return 0
	default:
		// Invalid bytes are replaced, and C1 controls dropped: a viewer might act on either.
		r, size := utf8.DecodeRune(data)
		if r >= 0xa0 {
			s.print(r)
			s.shown = utf8.AppendRune(s.shown, r)
		}
		return size
	}
	if show {
		s.shown = append(s.shown, data[:n]...)
	}
	return n
}

func isPlain(b byte) bool { return b-' ' < 0x7f-' ' }

// plainLength counts the plain bytes that data starts with, eight at a time while it can.
func plainLength(data []byte) (n int) {
	const each = 0x0101010101010101
	for ; len(data)-n >= 8; n += 8 {
		// One of the two has a top bit set if any byte is below a space, or above a tilde.
		if word := binary.LittleEndian.Uint64(data[n:]); ((word-each*' ')|(word+each))&(each*0x80) != 0 {
			break
		}
	}
	for n < len(data) && isPlain(data[n]) {
		n++
	}
	return n
}

// takeSequence drops a sequence that some other byte cuts short.
func (s *Screen) takeSequence(data []byte) (n int, show bool) {
	if len(data) < 2 {
		return 0, false
	}
	start, lowestFinal := 1, byte('0')
	switch data[1] {
	case ']', 'P', 'X', '^', '_':
		return s.takeString(data), false
	case '[':
		start, lowestFinal = 2, '@'
	}
	for n = start; n < len(data); n++ {
		switch b := data[n]; {
		case !isPlain(b) || n == maxSequence:
			return n, false
		case b < lowestFinal:
		case start == 2:
			return n + 1, s.controlSequence(data[start:n], b)
		default:
			return n + 1, s.escapeSequence(string(data[start : n+1]))
		}
	}
	return 0, false
}

// takeString leaves a closing ESC \ to be dropped as a sequence of its own.
func (s *Screen) takeString(data []byte) int {
	end := stringEnd(data[2:])
	if end >= 0 {
		end += 2
	}
	switch {
	case end < 0 && len(data) <= maxSequence:
		return 0
	case end < 0:
		s.skipping = true
		return len(data)
	case end > maxSequence || data[end] == cancel:
	case data[1] == ']':
		s.command(string(data[2:end]), data[end] == bell)
	case data[1] == 'P':
		s.answerDeviceControl(string(data[2:end]))
	}
	if data[end] == bell {
		return end + 1
	}
	return end
}

func stringEnd(data []byte) int { return bytes.IndexAny(data, "\a\x18\x1b") }
