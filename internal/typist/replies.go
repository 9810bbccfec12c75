package typist

import (
	"bytes"
	"slices"
	"strings"
)

// maxReply has room for a clipboard. What is longer is taken for keys.
const maxReply = 1 << 20

// A sorter tells what a terminal says by itself from what a person types there.
type sorter struct{ unfinished []byte }

// sort keeps back the start of a reply whose end is yet to come, but never
// what could be a whole key, such as Esc.
func (s *sorter) sort(input []byte) (keys, replies []byte) {
	if len(s.unfinished) == 0 && bytes.IndexByte(input, escape) < 0 {
		return input, nil
	}
	input, s.unfinished = slices.Concat(s.unfinished, input), nil
	for len(input) > 0 {
		switch n := replyLength(input); {
		case n < 0 && len(input) < maxReply:
			s.unfinished, input = input, nil
		case n > 0:
			replies, input = append(replies, input[:n]...), input[n:]
		default:
			keys, input = append(keys, input[0]), input[1:]
		}
	}
	return keys, replies
}

// replyLength returns that of the reply with which input starts: 0 if it does
// with none, and -1 if more must come.
func replyLength(input []byte) int {
	if len(input) < 3 || input[0] != escape {
		return 0
	}
	switch kind, first := input[1], input[2]; {
	case kind == '[':
		for n := 2; n < len(input); n++ {
			if b := input[n]; b >= '@' && b <= '~' && isReport(string(input[2:n]), b) {
				return n + 1
			} else if b < ' ' || b >= '@' {
				return 0
			}
		}
		return -1
	case kind == ']' && first >= '0' && first <= '9', kind == 'P' && strings.IndexByte("01>!", first) >= 0, kind == '_' && first == 'G':
		return stringLength(input)
	}
	return 0
}

func stringLength(input []byte) int {
	for n := 2; n < len(input); n++ {
		switch b := input[n]; {
		case b == '\a', b == '\\' && input[n-1] == escape:
			return n + 1
		case b < ' ' && b != escape: // it was Alt and a key, and then more keys
			return 0
		}
	}
	return -1
}

// isReport takes F3 with a modifier for the cursor's position, as programs must too.
func isReport(parameters string, final byte) bool {
	switch {
	case strings.HasPrefix(parameters, "?"), strings.HasPrefix(parameters, ">"), strings.HasPrefix(parameters, "="):
		return true
	case final == 'I', final == 'O': // focus
		return parameters == ""
	case final == 'M': // the mouse has moved, with no button down
		return strings.HasPrefix(parameters, "<35;")
	}
	return parameters != "" && strings.IndexByte("Rnty", final) >= 0
}
