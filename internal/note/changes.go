package note

import (
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/diff"
)

// A Change is a version, set against the one before.
type Change struct {
	Version
	Hunks   []diff.Hunk
	Summary string // such as "+2 -1, merged"
}

// Changes says what each version of a [Shelf.History] did.
func Changes(history []Note) []Change {
	changes := make([]Change, len(history))
	for i, n := range history {
		var before Version
		if i+1 < len(history) {
			before = history[i+1].Version
		}
		hunks := diff.Text(before.Text, n.Text)
		changes[i] = Change{n.Version, hunks, summarise(before, n.Version, hunks)}
	}
	return changes
}

func summarise(before, after Version, hunks []diff.Hunk) string {
	lines := map[byte]int{}
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			lines[line.Kind]++
		}
	}
	parts := []string{fmt.Sprintf("+%d -%d", lines['+'], lines['-'])}
	if before.N > 0 && before.Title != after.Title {
		parts = append(parts, fmt.Sprintf("renamed from %q", before.Title))
	}
	if after.Merged() {
		parts = append(parts, fmt.Sprintf("an edit of version %d, merged", after.Base))
	}
	if after.Conflict && !before.Conflict {
		parts = append(parts, "with a conflict")
	}
	return strings.Join(parts, ", ")
}
