package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/termtext"
)

func TestAnyTextKeepsToItsWidthAndLosesNothingInAWrap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word", " ", "  ", "\t", "漢", "e\u0301", "👩‍👩‍👧", "🇸🇪", "\x1b[31m", "\r", "\xff", "\u202e", "\u009b"}
	for range 2000 {
		text, width := "", 4+random.IntN(30)
		for range random.IntN(40) {
			text += pieces[random.IntN(len(pieces))]
		}
		if fitted := join(plain.of(text), bold.of(text)).fit(width); fitted.width() != width {
			t.Fatalf("%q fitted to %d is %q", text, width, fitted)
		}
		var kept strings.Builder
		for _, row := range plain.wrap(text, 1, width) {
			if kept.WriteString(row[1].text); row.width() > width {
				t.Fatalf("%q wrapped at %d has the row %q", text, width, row)
			}
		}
		if kept := kept.String(); kept != plain.of(text)[0].text || strings.ContainsFunc(kept, termtext.Unsafe) {
			t.Fatalf("%q wrapped at %d is %q", text, width, kept)
		}
	}
}
