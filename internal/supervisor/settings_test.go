package supervisor

import (
	"strings"
	"testing"
)

func TestResetUndoesOnlyWhatWasLeftOn(t *testing.T) {
	// ^ stands for an escape.
	for name, test := range map[string]struct{ output, want string }{
		"plain text":              {"hello [?25l", ""},
		"a tidy program":          {"^[?1049h^[?25l^=^[31mx^[0m^>^[?25h^[?1049l", ""},
		"a full reset":            {"^[?1049h^[?25l^c", ""},
		"queries and movement":    {"^[6n^[?u^[>q^[2;3H^[u^[?4m^[4h", ""},
		"the screen is left last": {"^[?1049h^[?25l", "^[?25h^[?1049l"},
		"several modes at once":   {"^[?1000;1006;12h^[?1000l", "^[?1006l"},
		"colour":                  {"^[1;31m", "^[m"},
		"margins":                 {"^[2;10r", "^7^[r^8"},
		"cursor shape and keypad": {"^[5 q^=", "^[0 q^>"},
		"modified keys":           {"^[>4;2m", "^[>4m"},
		"key modes, by screen":    {"^[>1u^[>1u^[?1049h^[>3u^[>3u^[<u", "^[<1u^[?1049l^[<2u"},
		"an interrupted sequence": {"^[?10^[?25l", "^[?25h"},
		"an endless sequence":     {"^[" + strings.Repeat("1", 1000) + "^[?25l", "^[?25h"},
	} {
		output := []byte(strings.ReplaceAll(test.output, "^", "\x1b"))
		for cut := range output {
			var settings screenSettings
			settings.observe(output[:cut])
			settings.observe(output[cut:])
			if got := strings.ReplaceAll(settings.reset(), "\x1b", "^"); got != test.want {
				t.Fatalf("%s, cut at %d: reset = %q, want %q", name, cut, got, test.want)
			}
		}
	}
}
