package ui

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestARowMarksTheWordsThatDiffer(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, test := range [][4]string{
		{"go test ./store", "go test ./server", "store", "server"},
		{"a café here", "a cafè here", "café", "cafè"},
		{"say it now", "say it again now", "", "again "},
		{"nothing alike.", "wholly other words.", "", ""},
		{long + "1" + long, long + "2" + long, "1", "2"},
	} {
		row := splitRowOf([2]*string{&test[0], &test[1]})
		if row[0].middle != test[2] || row[1].middle != test[3] {
			t.Errorf("%.40q and %.40q: marked %q and %q", test[0], test[1], row[0].middle, row[1].middle)
		}
	}
}

func TestARowKeepsBothLinesWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	line := func() string {
		pieces := []string{"a", " ", "é", "è", "語", "誤", "ũ", "-", strings.Repeat("語", 15)}
		var text strings.Builder
		for range random.IntN(4) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 5000 {
		start, end := line(), line()
		texts := [2]string{start + line() + end, start + line() + end}
		for i, got := range splitRowOf([2]*string{&texts[0], &texts[1]}) {
			if got.start+got.middle+got.end != texts[i] || !utf8.ValidString(got.middle) {
				t.Fatalf("%q: side %d is %+v", texts, i, got)
			}
		}
	}
}
