package tape

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/snapshot"
)

// beyondRedaction returns the changes that are more than a value in the place of
// its placeholder, in a file or in its name. A replay's tools can come by the
// real value, as from a file that the recording never changed.
func (p *Playback) beyondRedaction(changes []snapshot.Change) []snapshot.Change {
	blind := redact.NewBlind(p.recording.Redactions)
	if blind == nil {
		return changes
	}
	// What is on one side under a name, less what is on the other.
	balance := map[string]map[string]int{}
	for _, change := range changes {
		path := blind.Text(change.Path)
		if balance[path] == nil {
			balance[path] = map[string]int{}
		}
		if change.Matters() {
			balance[path][p.blindVersion(blind, change.Before)]++
			balance[path][p.blindVersion(blind, change.After)]--
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change snapshot.Change) bool {
		for _, more := range balance[blind.Text(change.Path)] {
			if more != 0 {
				return false
			}
		}
		return true
	})
}

// blindVersion is equal for entries that git would take for the same, once masked.
func (p *Playback) blindVersion(blind *redact.Blind, e snapshot.Entry) string {
	const executable = 0o100
	if content, err := p.album.Content(e); err == nil {
		e.Sum = chunk.Of(blind.Content(content)).Sum
	}
	return fmt.Sprint(e.Kind, e.Mode&executable, e.Sum)
}
