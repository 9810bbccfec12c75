package tape

import (
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// NoteStandIn adds to the run a secret that one of its commands has got, unless the run began with it.
func (r *Recorder) NoteStandIn(lent trace.StandIn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.run.Wiring.StandIns; !slices.ContainsFunc(known, func(s trace.StandIn) bool { return s.Name == lent.Name }) {
		lent.Later = true
		r.run.Wiring.StandIns = append(slices.Clone(known), lent) // the scribe may be storing the old list
	}
}
