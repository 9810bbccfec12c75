package supervisor

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	escape = 0x1b
	// maxSequence is longer than any control sequence that we follow.
	maxSequence = 64
)

// screenSettings follows the control sequences in a program's output that
// outlast it: a program that is killed cannot leave the alternate screen or turn
// off mouse reports. Only what was turned on is turned off, since resetting
// blindly moves the cursor.
type screenSettings struct {
	sequence []byte // the one in progress, from its escape on

	undo           map[string]string // by setting
	leaveAlternate string            // empty on the main screen
	// Each screen has its own stack of kitty keyboard modes.
	mainKeyModes, alternateKeyModes int
}

// observe reads more output, and reports whether it held a control sequence.
func (s *screenSettings) observe(data []byte) (found bool) {
	for len(data) > 0 {
		if len(s.sequence) == 0 {
			next := bytes.IndexByte(data, escape)
			if next < 0 {
				break
			}
			data = data[next:]
		}
		b := data[0]
		data = data[1:]
		switch {
		case b == escape:
			s.sequence = append(s.sequence[:0], b)
			continue
		case len(s.sequence) == 1 && b != '[':
			s.applyEscape(b)
		case len(s.sequence) > 1 && b >= '@':
			s.applyControl(s.sequence[2:], b)
		case len(s.sequence) < maxSequence:
			s.sequence = append(s.sequence, b)
			continue
		}
		s.sequence, found = s.sequence[:0], true
	}
	return found
}

func (s *screenSettings) applyEscape(final byte) {
	switch final {
	case '=', '>':
		s.set("keypad", final == '=', "\x1b>")
	case 'c':
		*s = screenSettings{}
	}
}

func (s *screenSettings) applyControl(arguments []byte, final byte) {
	switch args := string(arguments); final {
	case 'h', 'l':
		if modes, private := strings.CutPrefix(args, "?"); private {
			for mode := range strings.SplitSeq(modes, ";") {
				s.applyMode(strings.Clone(mode), final == 'h')
			}
		}
	case 'm':
		if level, ok := strings.CutPrefix(args, ">4"); ok {
			s.set("modified keys", strings.Trim(level, ";0") != "", "\x1b[>4m")
		} else if !strings.ContainsAny(args, "<=>?%") {
			s.set("style", strings.Trim(args, ";0") != "", "\x1b[m")
		}
	case 'q':
		if shape, ok := strings.CutSuffix(args, " "); ok {
			s.set("cursor shape", shape != "" && shape != "0", "\x1b[0 q")
		}
	case 'r':
		if !strings.ContainsAny(args, "?$") {
			s.set("margins", strings.Trim(args, ";") != "", "\x1b7\x1b[r\x1b8")
		}
	case 'u':
		s.applyKeyMode(args)
	}
}

func (s *screenSettings) applyMode(mode string, on bool) {
	switch mode {
	case "47", "1047", "1049":
		s.leaveAlternate = ""
		if on {
			s.leaveAlternate = "\x1b[?" + mode + "l"
		}
	case "7", "25": // wrapping and the cursor are normally on
		s.set(mode, !on, "\x1b[?"+mode+"h")
	case "1", // application cursor keys
		"9", "1000", "1002", "1003", "1005", "1006", "1015", "1016", // the mouse
		"1004", "2031", "2048", // reports of focus, colour scheme and size
		"2004", // bracketed paste
		"2026": // output held back until a frame is complete
		s.set(mode, on, "\x1b[?"+mode+"l")
	}
}

func (s *screenSettings) applyKeyMode(args string) {
	depth := &s.mainKeyModes
	if s.leaveAlternate != "" {
		depth = &s.alternateKeyModes
	}
	if strings.HasPrefix(args, ">") {
		*depth++
	} else if count, ok := strings.CutPrefix(args, "<"); ok {
		popped, _ := strconv.Atoi(count)
		*depth = max(0, *depth-max(1, popped))
	}
}

func (s *screenSettings) set(setting string, changed bool, undo string) {
	if !changed {
		delete(s.undo, setting)
		return
	}
	if s.undo == nil {
		s.undo = map[string]string{}
	}
	s.undo[setting] = undo
}

// reset returns the sequences that undo what is in force.
func (s *screenSettings) reset() string {
	var reset strings.Builder
	for _, setting := range slices.Sorted(maps.Keys(s.undo)) {
		reset.WriteString(s.undo[setting])
	}
	if s.leaveAlternate != "" {
		reset.WriteString(popKeyModes(s.alternateKeyModes) + s.leaveAlternate)
	}
	return reset.String() + popKeyModes(s.mainKeyModes)
}

func popKeyModes(depth int) string {
	if depth == 0 {
		return ""
	}
	return "\x1b[<" + strconv.Itoa(depth) + "u"
}
