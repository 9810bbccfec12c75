package typist

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/trace"
)

func TestRepliesAreToldFromKeys(t *testing.T) {
	keys := []string{"a", "é", "\r", "\x03", "\x1b[A", "\x1bOP", "\x1b[27u", "\x1b[99;5u", "\x1b[3~", "\x1b[<0;4;9M", "\x1b[200~[I\x1b[201~", "\x1bb", "\x1b]x"}
	replies := []string{
		"\x1b[?62;22c", "\x1b[>0;276;0c", "\x1b[12;40R", "\x1b[0n", "\x1b[?1u", "\x1b[?2026;2$y", "\x1b[8;24;80t", "\x1b[I", "\x1b[O", "\x1b[<35;4;9M",
		"\x1b]11;rgb:1010/1212/1616\a", "\x1b]10;rgb:0/0/0\x1b\\", "\x1bP>|xterm(390)\x1b\\", "\x1bP1$r0m\x1b\\", "\x1b_Gi=1;OK\x1b\\",
	}
	rapid.Check(t, func(t *rapid.T) {
		var s sorter
		var want, got [2]string
		var read string
		flush := func() {
			keys, replies := s.sort([]byte(read))
			got[0], got[1], read = got[0]+string(keys), got[1]+string(replies), ""
		}
		for _, piece := range rapid.SliceOf(rapid.SampledFrom(slices.Concat(keys, replies))).Draw(t, "pieces") {
			cut := len(piece)
			if slices.Contains(keys, piece) {
				want[0] += piece
			} else {
				want[1], cut = want[1]+piece, rapid.IntRange(3, len(piece)).Draw(t, "cut")
			}
			if read += piece[:cut]; rapid.Bool().Draw(t, "a read ends") {
				flush()
			}
			read += piece[cut:]
		}
		if flush(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestEscIsNeverHeldBack(t *testing.T) {
	if keys, _ := new(sorter).sort([]byte("\x1b")); string(keys) != "\x1b" {
		t.Errorf("got %q", keys)
	}
}

// scriptOf reads events such as "k:yes", which come a second apart unless they start with a +.
func scriptOf(t rapid.TB, calls []trace.Call, events ...string) *Script {
	script, err := read(func(visit func(trace.Output) error) error {
		var at time.Duration
		for _, event := range append([]string{"+n:terminal 012"}, events...) {
			event, atOnce := strings.CutPrefix(event, "+")
			if !atOnce {
				at += time.Second
			}
			if err := visit(trace.Output{At: at, Stream: trace.Stream(event[0]), Data: []byte(event[2:])}); err != nil {
				return err
			}
		}
		return nil
	}, calls, 0)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestStrokesAreAsTheyWereTyped(t *testing.T) {
	for name, test := range map[string]struct{ events, want string }{
		"a key that was stored late":    {"k:y|k:e|n:held 1|k:s\r", "y|e|s|\r|"},
		"the end of a read, likewise":   {"k:ye|+n:held 1|k:s\r", "yes|\r|"},
		"a debt that masking cancelled": {"n:held 1|k:\r|k:y", "|\r|y|"},
		"a paste in several reads":      {"k:\x1b[200~a\r|k:b\x1b[20|k:1~|k:\r", "\x1b[200~a\rb\x1b[201~|\r|"},
	} {
		var got []string
		for _, k := range scriptOf(t, nil, strings.Split(test.events, "|")...).strokes {
			got = append(got, string(k.data))
		}
		if got := strings.Join(got, "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// A pack may hold any events at all.
func TestAnyEventsMakeAScriptThatCanBePlayed(t *testing.T) {
	events := []string{
		"k:a", "+k:\x1b[200~", "k:", "i:line", "t:text\r\n", "o:out", "r:0x0", "r:9999x-1", "r:?", "x:", "n:", "n:terminal", "n:mode odd",
		"n:held 99999999999", "n:held -1", "n:password", "n:offered", "n:end", "n:signal 15", "n:signal 999",
	}
	rapid.Check(t, func(t *rapid.T) {
		script := scriptOf(t, nil, rapid.SliceOf(rapid.SampledFrom(events)).Draw(t, "events")...)
		for i, k := range script.strokes {
			if i > 0 && k.at < script.strokes[i-1].at || k.size.cols < 2 || k.size.rows < 1 || k.signal >= 32 || k.kind == feedInput && !script.Piped {
				t.Errorf("stroke %d is %#v", i, k)
			}
		}
	})
}

func TestWhenAKeyIsDue(t *testing.T) {
	const frame = "one two three four five six seven eight nine ten eleven twelve a b c d e f g h\r\n"
	for name, test := range map[string]struct {
		recorded, now string
		due           bool
	}{
		"the same screen":            {"Name? ", "Name? ", true},
		"a screen that is to come":   {"Name? ", "", false},
		"another question":           {"Keep all of these files? ", "Delete all of these files? ", false},
		"other numbers and paths":    {"took 12ms\r\nme@here:/tmp/a/b$ ", "took 9ms\r\nci@there:~/c$ ", true},
		"an echo that was under way": {"> hel", "> hello", true},
		"another spinner's word":     {frame + "Brewed for 2s\r\n> ", frame + "Cooked for 1s\r\n> ", true},
		"a dialog in its place":      {frame + "> ", "Trust this folder?\r\n> ", false},
	} {
		k, d := scriptOf(t, nil, "t:"+test.recorded, "k:\r").strokes[0], newDisplay(usualSize)
		d.show(trace.Terminal, []byte(test.now))
		if _, due := k.due(standing{likeness: k.cue.compare(d), modeFits: true}); due != test.due {
			t.Errorf("%s: due is %v", name, due)
		}
	}
}

func TestAnAnswerHaltsWhereAKeyCame(t *testing.T) {
	const body = "data: 1\n\ndata: 2\n\ndata: 3\n\ndata: 4\n\n"
	for ending, want := range map[trace.Ending][]string{
		trace.Clean:     {"data: 1\n\n", "data: 2\n\n", "data: 3\n\ndata: 4\n\n"},
		trace.Abandoned: {"data: 1\n\n", "data: 2\n\ndata: 3\n\ndata: 4\n\n", ""},
	} {
		call := trace.Call{N: 1, Role: trace.Main, Stream: true, Ending: ending, Duration: 3500 * time.Millisecond}
		typist := New(Config{Script: scriptOf(t, []trace.Call{call}, "k:a", "k:\x1b")})
		answer, buffer := typist.Pace(t.Context(), call, []byte(body)), make([]byte, 100)
		for i, part := range want {
			n, err := answer.Read(buffer)
			if string(buffer[:n]) != part || err != nil && err != io.EOF {
				t.Errorf("%s: before key %d it gave %q (%v), want %q", ending, i, buffer[:n], err, part)
			}
			typist.update(func() { typist.next++ })
		}
	}
}

func TestRootsPromptPassesForAUsers(t *testing.T) {
	d := newDisplay(usualSize)
	d.show(trace.Terminal, []byte("bash-5.2# "))
	c := newCue("", d.Text())
	c.prompt = d.prompt()
	for prompt, want := range map[string]bool{"bash-5.2$ ": true, "bash-5.2> ": false} {
		d = newDisplay(usualSize)
		if d.show(trace.Terminal, []byte(prompt)); c.compare(d).isExact() != want {
			t.Errorf("%q passes: %v, want %v", prompt, !want, want)
		}
	}
}
