package runner

import (
	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/project"
)

// attend has the project's integrations hear of the run's approvals and notices,
// and of its end. No failure of that is the run's.
func (r *run) attend() {
	if r.Unreported {
		return
	}
	announcer := announce.At(r.Store, project.Root(r.Dir))
	var heard bool
	if heard, r.audience.failure = announcer.Expect(r.record.ID); heard {
		r.audience.stop = announcer.Attend(func(err error) { r.audience.failure = err })
	}
}

// An audience is the integrations that hear of a run. It keeps a failure
// for the end, when the agent has left the screen.
type audience struct {
	stop    func() // nil if nobody listens
	failure error
}

// tellAudience follows the closing of the run's writer, since a live run has not ended.
func (r *run) tellAudience() {
	if r.audience.stop != nil {
		r.audience.stop()
	}
	if err := r.audience.failure; err != nil {
		sayNow("warning: integrations: " + err.Error())
	}
}
