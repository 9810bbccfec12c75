// Package diff says how two things differ: [Text] for texts, [Files] for the
// files of two snapshots, and [Runs] for whole runs. [Merge] joins two changes
// to one text.
//
// Each takes bounded time, and gives a coarser answer before a late one.
package diff

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Hunk is some changed lines, with a few unchanged ones around them.
type Hunk struct {
	// The numbers, from 1, of the first line on each side.
	OldStart int    `json:"old_start"`
	NewStart int    `json:"new_start"`
	Lines    []Line `json:"lines"`
}

// A Line is one line of a hunk.
type Line struct {
	Kind      byte   // ' ', '+' or '-'
	Text      string // without its newline
	NoNewline bool   // the text ends here, and without one
}

// MarshalJSON gives the kind as a character.
func (l Line) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Kind      string `json:"kind"`
		Text      string `json:"text"`
		NoNewline bool   `json:"no_newline,omitempty"`
	}{string(rune(l.Kind)), l.Text, l.NoNewline})
}

// Header returns the line that starts the hunk in a unified diff.
func (h Hunk) Header() string {
	side := func(start int, absent byte) string {
		count := 0
		for _, line := range h.Lines {
			if line.Kind != absent {
				count++
			}
		}
		if count == 0 {
			start--
		}
		return fmt.Sprintf("%d,%d", start, count)
	}
	return "@@ -" + side(h.OldStart, '+') + " +" + side(h.NewStart, '-') + " @@"
}

// Text returns the hunks that turn before into after.
func Text(before, after string) []Hunk {
	const context = 3
	a, b := lines(before), lines(after)
	var hunks []Hunk
	add := func(kind byte, lines []string) {
		hunk := &hunks[len(hunks)-1]
		for _, line := range lines {
			text, ended := strings.CutSuffix(line, "\n")
			hunk.Lines = append(hunk.Lines, Line{kind, text, !ended})
		}
	}
	all := edits(a, b)
	for i, e := range all {
		if i == 0 || e.Start-all[i-1].End > 2*context {
			lead := min(context, e.Start)
			hunks = append(hunks, Hunk{OldStart: e.Start - lead + 1, NewStart: e.ReplStart - lead + 1})
			add(' ', a[e.Start-lead:e.Start])
		}
		add('-', a[e.Start:e.End])
		add('+', b[e.ReplStart:e.ReplEnd])
		if i+1 < len(all) && all[i+1].Start-e.End <= 2*context {
			add(' ', a[e.End:all[i+1].Start])
		} else {
			add(' ', a[e.End:min(len(a), e.End+context)])
		}
	}
	return hunks
}

// lines splits text after each newline.
func lines(text string) []string { return slices.Collect(strings.Lines(text)) }
