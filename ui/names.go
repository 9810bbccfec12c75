package ui

import (
	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// shortID is enough of an id to tell it by, and to type as a prefix.
func shortID(id string) string { return oneLine(naming.Short(id)) }

// shortName is what to call a run beside another.
func shortName(run trace.Run) string {
	const width = 24
	if run.Name != "" {
		return termtext.Line(run.Name, width)
	}
	return shortID(run.ID)
}
