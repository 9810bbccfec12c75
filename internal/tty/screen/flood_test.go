package screen

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

// Fed a byte at a time, a screen never sees a whole line, and so takes no short cut.
func TestFloodEndsAsItWouldByteByByte(t *testing.T) {
	others := []string{
		"\x1b[31m", "\x1b[44m", "\x1b[m", "\x1b[m", "\x1b(0", "\x1b(B", "\x1b[2;3r", "\x1b[r", "\x1b[?1049h", "\x1b[?1049l",
		"\x1b[4h", "\x1b[4l", "\x1b[?7l", "\x1b[?7h", "\x1b[A", "\x1b[99H", "\x1b[2K", "\x1b[3b", "\r", "\n", "\x7f", "é", "世", "half",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		cols, rows := 2+random.IntN(20), 1+random.IntN(5)
		var output []byte
		for range 60 {
			if random.IntN(8) == 0 {
				output = append(output, others[random.IntN(len(others))]...)
				continue
			}
			output = append(output, strings.Repeat(string(rune(' '+random.IntN(95))), random.IntN(cols+2))+lineEnd...)
		}
		whole, slow := New(cols, rows), New(cols, rows)
		got, _ := whole.Feed(output)
		var want []byte
		for i := range output {
			shown, _ := slow.Feed(output[i : i+1])
			want = append(want, shown...)
		}
		if !bytes.Equal(got, want) || !bytes.Equal(whole.Draw(), slow.Draw()) || whole.Glance() != slow.Glance() {
			t.Fatalf("at %dx%d, %q\ndraws %q\n want %q", cols, rows, output, whole.Draw(), slow.Draw())
		}
	}
}
