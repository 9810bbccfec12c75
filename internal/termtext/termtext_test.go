package termtext

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\tb é 👩\u200d💻 עב\u200f":  "a\n\tb é 👩\u200d💻 עב\u200f",
		"\x1b[2J\r\x00\x7f":           `\x1b[2J\r\x00\x7f`,
		"\u009b\u202e\u2066 \x9b\xff": `\u009b\u202e\u2066 \x9b\xff`,
		"\ufffd":                      "\ufffd",
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{"a\n\n b": "a b", "ééééé": "ééééé", "éééééé": "éééé…", "a\x1bb": `a\x1…`} {
		if got := Line(text, 5); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
