package screen

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func fed(cols, rows int, output string) *Screen {
	s := New(cols, rows)
	s.Feed([]byte(output))
	return s
}

func TestText(t *testing.T) {
	for _, test := range []struct{ rule, output, want string }{
		{"the last column wraps late", "abcdef\r\ng", "abcdef\ng"},
		{"a wide character ends a row", "abcd世x", "abcd世\nx"},
		{"a wide character is not cut", "abcde世", "abcde\n世"},
		{"half a wide character is erased", "世界\x1b[2Gx", " x界"},
		{"marks take no room", "e\u0301\x1b[2Gx", "e\u0301x"},
		{"insert mode", "abc\r\x1b[4hX", "Xabc"},
		{"deleting characters", "abcdef\x1b[2G\x1b[2P", "adef"},
		{"a region scrolls alone", "1\r\n2\r\n3\x1b[1;2r\x1b[2H\n", "2\n\n3"},
		{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q"},
		{"repeating", "a\x1b[3b", "aaaa"},
		{"the alternate screen is left", "a\x1b[?1049hvim\x1b[?1049lb", "ab"},
		{"a title's UTF-8 does not end it", "\x1b]0;✳ Claude\aok", "ok"},
		{"a long string is skipped", "\x1b_" + strings.Repeat("x", 3*maxSequence) + "\x1b\\ok", "ok"},
	} {
		if got := fed(6, 3, test.output).Text(); got != test.want {
			t.Errorf("%s: got %q, want %q", test.rule, got, test.want)
		}
	}
}

func TestViewersGetNoQuestionsAndNoCommands(t *testing.T) {
	for _, test := range []struct{ output, shown, answers string }{
		{"ab\x1b[6n\x1b[c", "ab", "\x1b[1;3R\x1b[?1;2c"},
		{"\x1b]11;?\a", "", "\x1b]11;" + background + "\a"},
		{"\x1b[?2004h\x1b[?2004$p\x1b[?77$p", "\x1b[?2004h", "\x1b[?2004;1$y\x1b[?77;0$y"},
		{"\x1bP$qrm -rf\x1b\\", "", "\x1bP0$r\x1b\\"},
		{"\x1b[?u\x1b[>q\x1b[21t\x05\x1bZ\x1bP+q544e\x1b\\\x1b[?2048h", "", ""},
		{"\x1b]52;c;aGk=\a\u009d52;c\u009c\x9b", "52;c\ufffd", ""},
		{"\x1b]8;;javascript:alert(1)\ax", "\x1b]8;;\x1b\\x", ""},
		{"\x1b]8;id=1;https://a.test/;b\ax", "\x1b]8;;https://a.test/;b\x1b\\x", ""},
	} {
		shown, answers := New(20, 3).Feed([]byte(test.output))
		if string(shown) != test.shown || string(answers) != test.answers {
			t.Errorf("%q: shown %q and answered %q, want %q and %q", test.output, shown, answers, test.shown, test.answers)
		}
	}
}

func TestAlerts(t *testing.T) {
	for output, want := range map[string]int{
		"\a": 1, "\x1b]9;done\a": 1, "\x1b]777;notify;a;b\x1b\\": 1, "\x1b]0;title\a": 0, "\x1b]9;4;1;50\a": 0,
	} {
		if got := fed(20, 3, output).Glance().Alerts; got != want {
			t.Errorf("%q gave %d alerts, want %d", output, got, want)
		}
	}
}

func TestResize(t *testing.T) {
	s := fed(10, 3, "one\r\n0123456789abc\r\n$ ")
	for _, step := range []struct {
		cols, rows int
		want       string
	}{{5, 2, "abc\n$ x"}, {20, 4, "one\n0123456789abc\n$ xx"}} {
		s.Resize(step.cols, step.rows)
		if s.Feed([]byte("x")); s.Text() != step.want {
			t.Errorf("at %dx%d: got %q, want %q", step.cols, step.rows, s.Text(), step.want)
		}
	}
	s.Feed([]byte("\r\n\n\n\x1b[H\x1b[2Jcleared"))
	if s.Resize(20, 8); s.Text() != "cleared" {
		t.Errorf("a cleared screen took the scrollback back: %q", s.Text())
	}
}

func TestScrollbackIsBoundedAndOutlastsRedrawing(t *testing.T) {
	s := New(40, 5)
	for n := range 300_000 {
		s.Feed(fmt.Appendf(nil, "line %d\r\n", n))
	}
	s.Feed([]byte(strings.Repeat("\rspinning", 300_000) + "\x1b[?1049h" + strings.Repeat("scrolling\r\n", 300_000)))
	drawn := s.Draw()
	if len(drawn) > 1200<<10 || !bytes.Contains(drawn, []byte("line 250000\r\nline 250001\r\n")) {
		t.Errorf("drew %d bytes, from %.40q", len(drawn), drawn)
	}
}

// describe spells out all that a later output could reveal.
func describe(s *Screen) string {
	var out []byte
	for _, lines := range [][]*line{s.main.lines, s.lines} {
		for _, l := range lines {
			out = append(bytes.TrimRight(s.appendCells(out, l.written()), " "), '\n')
		}
	}
	x := s.x
	if len(s.lines[s.y].cells) < s.cols {
		x = s.column()
	}
	return fmt.Sprintf("%s %v %d,%d %s %v %d %d-%d %v %q %v", out, s.onMain(), x, s.placedRow(), s.appendChange(nil, style{}, s.pen),
		s.graphics, s.shifted, s.top, s.bottom, s.inserting, s.draw(nil), s.keyModes)
}

func randomOutput(random *rand.Rand) []byte {
	pieces := strings.Fields(`a bc defghijklmnop 世 界界 é ^7 ^8 ^M ^D ^E ^H ^(0 ^(B ^= ^[#A ^[#B ^[#C ^[#D ^[#;#H ^[#J ^[#K ^[#L ^[#M
		^[#P ^[#@ ^[#X ^[#S ^[#T ^[#b ^[#Z ^[#;#r ^[#m ^[3#m ^[4#m ^[38;5;#m ^[48:2::#:#:#m ^[m ^[4h ^[4l ^[?1049h ^[?1049l ^[?47h ^[?7l ^[?7h
		^[?1;1002;2004h ^[?1000l ^[?25l ^[>#u ^[<u ^[=#u ^[>4;#m ^[6n ^[!p ^]8;;http://a/#^\ ^]8;;^\ ^]0;title^\`)
	pieces = append(pieces, "\r\n", "\r\n", "\n", "\t", "\b", "\u0301", "\x1b[# q", "\xe4", "\x1b")
	var out []byte
	for range random.IntN(80) {
		for _, b := range []byte(pieces[random.IntN(len(pieces))]) {
			switch b {
			case '^':
				b = escape
			case '#':
				b = '0' + byte(random.IntN(8))
			}
			out = append(out, b)
		}
	}
	return out
}

func TestEveryViewerEndsInTheSameState(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		output := randomOutput(random)
		whole, pieces, watching := fed(9, 5, string(output)), New(9, 5), New(9, 5)
		for rest := output; len(rest) > 0; {
			n := 1 + random.IntN(min(len(rest), 7))
			shown, _ := pieces.Feed(rest[:n])
			if _, answers := watching.Feed(shown); len(answers) > 0 {
				t.Fatalf("%q: a viewer was asked something", output)
			}
			rest = rest[n:]
		}
		for name, s := range map[string]*Screen{"fed in pieces": pieces, "watching": watching, "drawn": fed(9, 5, string(whole.Draw()))} {
			if describe(s) != describe(whole) {
				t.Fatalf("%q, %s:\n got %q\nwant %q", output, name, describe(s), describe(whole))
			}
		}
		cols, rows := 2+random.IntN(15), 1+random.IntN(8)
		whole.Resize(cols, rows)
		whole.Feed(randomOutput(random))
		if drawn := fed(cols, rows, string(whole.Draw())); drawn.Text() != whole.Text() {
			t.Fatalf("%q at %dx%d: drew %q, want %q", output, cols, rows, drawn.Text(), whole.Text())
		}
	}
}

func FuzzFeed(f *testing.F) {
	f.Add(randomOutput(rand.New(rand.NewPCG(3, 4))), uint8(4), uint8(2))
	f.Fuzz(func(t *testing.T, output []byte, cols, rows uint8) {
		s := fed(9, 5, string(output))
		s.Resize(int(cols)+2, int(rows)+1)
		shown, _ := s.Feed(output)
		if _, answers := New(9, 5).Feed(append(s.Draw(), shown...)); len(answers) > 0 {
			t.Errorf("a viewer answered %q", answers)
		}
	})
}

func BenchmarkFeed(b *testing.B) {
	for name, row := range map[string]string{
		"text":     strings.Repeat("0123456789", 8) + "\r\n",
		"numbers":  "1234567\r\n",
		"coloured": "\x1b[32mok\x1b[m  \x1b[1mgithub.com/some/package\x1b[m ─ 0.2s\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			s, output := New(120, 40), bytes.Repeat([]byte(row), 64<<10/len(row))
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				s.Feed(output)
			}
		})
	}
}
