package tape

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
)

// A forking is a [Fork] under way.
type forking struct {
	Fork
	editor  editor
	live    atomic.Bool
	stopped atomic.Pointer[string] // why, once it may make no more calls

	// gate lets one call at a time learn where its answer comes from, so that
	// none sees the switch half made.
	gate sync.Mutex
}

// route returns the answer to a call that does not go live, else nil.
func (r *Recorder) route(x *exchange) reply {
	p, f := r.config.Playback, r.config.Playback.fork
	f.gate.Lock()
	defer f.gate.Unlock()
	if reason := f.stopped.Load(); reason != nil {
		return x.miss(*reason)
	}
	if f.live.Load() {
		if result, found := p.findLateSideCall(x); found {
			return r.replayed(x, result, nil)
		}
		return nil
	}
	result, err := p.find(x)
	if err == nil && p.goesLiveAtDifference(x, result) {
		return nil
	}
	if err == nil && result.Match != trace.Miss && result.Call.N == f.At {
		return r.goLive(x, result)
	}
	answer := r.replayed(x, result, err)
	if p.hasStrayed() {
		r.stopFork(fmt.Sprintf("stopped the fork before call %d, since the agent has gone another way", f.At))
	}
	return answer
}

// goLive makes the switch at the call that matches the fork's, or returns a refusal.
func (r *Recorder) goLive(x *exchange, result match.Result) reply {
	p, f := r.config.Playback, r.config.Playback.fork
	p.mu.Lock()
	p.replayedAs[f.At] = x.call.N // so that no call in flight puts the files back to an earlier step
	p.report.note(x.call, result)
	p.mu.Unlock()

	x.awaitFiles()
	differed, err := r.film.putRight(p.album, x.call.N, f.At, func() bool { return true })
	if err != nil {
		return x.miss(r.stopFork(fmt.Sprintf("stopped the fork, since the files could not be made those of call %d: %v", f.At, err)))
	}
	p.noteFiles(x.call.N, differed, nil)
	if p.hasStrayed() {
		return x.miss(r.stopFork(fmt.Sprintf("stopped the fork at call %d, since --strict allows no drift", f.At)))
	}
	edits := p.editsAt(f.At)
	if f.Model != "" || f.Say != "" {
		edits = append(edits, trace.Edit{Model: f.Model, Say: f.Say})
	}
	if err = r.adopt(x, edits); err == nil {
		_, err = f.editor.apply(x) // the network stays shut for a request that cannot go
	}
	if err != nil {
		return r.refuseEdit(x, err)
	}
	f.live.Store(true)
	return nil
}

func (p *Playback) hasStrayed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.report.verdict == trace.Diverged || p.report.verdict == trace.Drifted && p.fork.Strict
}

// stopFork ends the agent, and refuses whatever it asks meanwhile. It returns the reason.
func (r *Recorder) stopFork(reason string) string {
	if r.config.Playback.fork.stopped.CompareAndSwap(nil, &reason) {
		r.config.Stop()
	}
	return reason
}

// concludeFork says how the replayed part went, and why the fork ended early if it did.
func (p *Playback) concludeFork(run *trace.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, run.Findings = p.report.conclude(nil, nil, 0)
	if reason := p.fork.stopped.Load(); reason != nil {
		run.Problem = *reason
	} else if !p.fork.live.Load() {
		run.Problem = fmt.Sprintf("the agent ended before it made call %d, with the exit code %d", p.fork.At, *run.ExitCode)
	}
}

// findLateSideCall matches a title or the like that was recorded before the
// fork's call, and this time has lost the race with it.
func (p *Playback) findLateSideCall(x *exchange) (match.Result, bool) {
	if x.call.Role != trace.Side {
		return match.Result{}, false
	}
	p.mu.Lock()
	waiting := slices.ContainsFunc(p.matcher.Unused(), func(c trace.Call) bool { return c.Role == trace.Side && c.N < p.fork.At })
	p.mu.Unlock()
	if !waiting {
		return match.Result{}, false
	}
	result, err := p.find(x)
	return result, err == nil && result.Match != trace.Miss && result.Call.N < p.fork.At
}
