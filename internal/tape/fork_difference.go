package tape

import (
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
)

// goesLiveAtDifference makes the switch of a fork that waits for its first difference, if a call is that.
func (p *Playback) goesLiveAtDifference(x *exchange, result match.Result) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.fork.AtDifference || result.Match == trace.Exact || !p.report.decides(x.call) {
		return false
	}
	p.fork.At = x.call.N
	p.fork.live.Store(true)
	return true
}
