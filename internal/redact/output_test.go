package redact

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/trace"
)

// shown masks writes to a terminal, with another stream's in between, and joins them.
func (r *Redactor) shown(writes ...string) (text string) {
	_ = r.Output(func(visit func(trace.Output) error) error {
		for _, data := range writes {
			_ = visit(trace.Output{Stream: trace.Terminal, Data: []byte(data)})
			_ = visit(trace.Output{Stream: trace.Stderr, Data: []byte(".")})
		}
		return nil
	}, func(events []trace.Output) error {
		for _, event := range events {
			if event.Stream == trace.Terminal {
				text += string(event.Data)
			}
		}
		return nil
	})
	return text
}

func TestOutputIsMaskedWhereverItsWritesEnd(t *testing.T) {
	t.Parallel()
	text := "é \x1b[1m" + address + "\x1b[m\r\nkey\x1b[1C" + key + "\r\n"
	rapid.Check(t, func(rt *rapid.T) {
		var writes []string
		for rest := text; rest != ""; {
			size := rapid.IntRange(1, min(len(rest), 12)).Draw(rt, "size")
			writes, rest = append(writes, rest[:size]), rest[size:]
		}
		if got := withRules("email", "secrets").shown(writes...); got != strings.NewReplacer(address, masked, key, "REDACTED_1_SECRET").Replace(text) {
			rt.Fatalf("got %q", got)
		}
	})
}

func TestAValueAcrossTwoWindowsOfOutputIsMasked(t *testing.T) {
	t.Parallel()
	filler := func(size int) string { return strings.Repeat(".", size) + "\n" }
	// One value spans the start of what is seen again, and one the end of the window.
	got := withRules("email").shown(filler(outputWindow-outputOverlap-20)+address[:12], address[12:]+filler(outputOverlap)+address[:20], address[20:]+"\n")
	wantEqual(t, strings.ReplaceAll(got, "..", ""), "\n"+masked+"\n"+masked+"\n")
}

func TestAKnownValueIsMaskedWhenItIsWrappedOrCutShort(t *testing.T) {
	t.Parallel()
	r := withRules("email", "secrets")
	r.Text(address + " " + key)
	const side = " \x1b[2m│\x1b[22m\r\n│ "
	wantEqual(t, r.shown("│ "+key[:30]+side+key[30:]+" and "+address[:5]+side+address[5:]), "│ REDACTED_1_SECRET"+side+" and "+masked+side)
	wantEqual(t, r.shown("> "+address[:16]+"\r\n…"+key[20:]+" at corp.example"), "> "+masked+"\r\n…REDACTED_1_SECRET at corp.example")
	wantEqual(t, r.Run(trace.Run{Title: "mail " + address[:17] + "…"}).Title, "mail "+masked+"…")
}

func TestAValueThatIsDrawnCellByCellIsStarredOut(t *testing.T) {
	t.Parallel()
	stars := func(text string) string { return strings.Repeat("*", len(text)) }
	for name, draw := range map[string]func(v string) []string{
		"over cells that already have its letters": func(v string) []string {
			return []string{"\x1b[3;1H世界 xxxxx" + v[5:6], "\x1b[3;6H" + v[:5] + "\x1b[3;12H" + v[6:] + "\x1b[2J"}
		},
		"as it is typed, beside a spinner": func(v string) (writes []string) {
			for i := range len(v) {
				writes = append(writes, fmt.Sprintf("\x1b[9;%dH%s\x1b[1;1Hbusy", i+3, v[i:i+1]))
			}
			return writes
		},
		"while the screen scrolls and wraps": func(v string) []string {
			return []string{"\x1b[24;75H" + v[:9] + "\x1b7\x1b[1;1Hbusy", "\x1b8" + v[9:] + strings.Repeat("\r\n", 30)}
		},
	} {
		r := withRules("email")
		wantEqual(t, name+r.shown(draw(address)...), name+strings.Join(draw(stars(address)), ""))
		wantEqual(t, r.Report().Lines()[0], "masked 1 value by email")
	}

	var redrawn, want []string
	for i := range len(address) {
		redrawn, want = append(redrawn, "\x1b[2K\x1b[G> "+address[:i]), append(want, "\x1b[2K\x1b[G> "+stars(address[:i]))
	}
	wantEqual(t, withRules("email").shown(append(redrawn, "\r> "+address)...), strings.Join(want, "")+"\r> "+masked)
}

func TestAnyControlSequencesCanBePlayed(t *testing.T) {
	t.Parallel()
	word := rapid.SampledFrom([]string{"\x1b", "\x1b[", "\x1b[", "\x1b]", "\x1b(", "-1", "0", "2", "99999999999999999999", ";", "\r\n", "\b\t", "世", "\u0301", "\xe4", " ",
		"A", "C", "H", "J", "K", "L", "M", "S", "T", "X", "r", "u", "7", "8", "m", "%4", "\\", " " + address + " "})
	rapid.Check(t, func(rt *rapid.T) {
		writes := append([]string{"\x1b[H"}, rapid.SliceOfN(word, 0, 200).Draw(rt, "writes")...)
		if got := withRules("email").shown(writes...); strings.Contains(got, address) {
			rt.Fatalf("got %q", got)
		}
	})
}

func TestABlindTakesAValueAndAnyPlaceholderForTheSame(t *testing.T) {
	t.Parallel()
	r := withRules("email", "secrets", `/ACME-\d+/`, "uuid at a", "/.+/ at b")
	blind := NewBlind(r.Run(trace.Run{}).Redactions)
	word := rapid.SampledFrom([]string{address, "bo@b.example", key, "ACME-12", "é", "plain", url.QueryEscape(address), inBase64("to " + address), "\\n", "\x1b[m"})
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOf(word).Draw(rt, "words"), " ")
		if live, recorded := blind.Text(text), blind.Text(r.Text(text)); live != recorded {
			rt.Fatalf("%q is not %q", live, recorded)
		}
	})
	const id = "123e4567-e89b-42d3-a456-426614174000"
	wantEqual(t, blind.Text(`{"b":"x","c":"`+id+`"}`), blind.Text(`{"b":"REDACTED_4_VALUE","c":"00000000-0000-4000-8000-000000000003"}`))
	if blind.Text(`{"c":"one"}`) == blind.Text(`{"c":"two"}`) {
		t.Error("a rule for all of one field hides a difference in another")
	}
}
