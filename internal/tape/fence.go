package tape

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// A WriteFence says what a replay or a fork does about a tool call that has no
// recording. The zero value blocks every write, and reaches no host until a fork is live.
type WriteFence struct {
	Allow bool // writes run too
	// IsWrite overrules what a tool says of itself.
	IsWrite func(label string, byItself bool) bool
	// Reaches says whether a declared host may be called while the rest is offline.
	Reaches func(*sidecar.Request) bool
	// Ask puts a write past the fork's point to a person, if there is one.
	Ask func(ctx context.Context, label, arguments string) (yes, asked bool)
}

func (f WriteFence) isWrite(call trace.Call, byItself bool) bool {
	if f.IsWrite == nil {
		return byItself
	}
	return f.IsWrite(toolcall.Label(call), byItself)
}

// A ruling says what becomes of a tool call. With neither field set, it runs.
type ruling struct {
	recorded *match.Result // answers it
	refusal  string        // is told to the agent
}

// rule decides on a tool call of any kind, and sets its source.
func (r *Recorder) rule(x *exchange, writes bool) ruling {
	p := r.config.Playback
	if x.call.Source = trace.Live; p == nil {
		return ruling{}
	}
	result, isPast, err := r.lookUp(x, writes)
	switch {
	case err != nil:
		x.call.Source, x.call.Match = trace.Recorded, trace.Miss
		return ruling{refusal: err.Error()}
	case result.Match != trace.Miss:
		x.call.Source = trace.Recorded
		return ruling{recorded: &result}
	case isPast:
		if r.Pacer != nil {
			r.Pacer.Live(x.call.N)
		}
		return ruling{refusal: r.refusalPastFork(x, writes)}
	}
	fate, refusal := r.fateOffline(x, writes)
	if p.neverSaw(x.call) {
		if refusal != "" {
			r.config.Warn(fmt.Sprintf("%s %s", toolcall.Label(x.call), fate))
		}
		return ruling{refusal: refusal}
	}
	if x.call.Match = trace.Miss; refusal != "" {
		x.call.Source = trace.Recorded
	}
	p.mu.Lock()
	p.report.noteTool(x.call, result, fate, p.forks())
	p.mu.Unlock()
	if p.forks() && p.hasStrayed() {
		x.call.Source = trace.Recorded
		return ruling{refusal: r.stopFork(fmt.Sprintf("stopped the fork before call %d, since --strict allows no drift", p.fork.At))}
	}
	return ruling{refusal: refusal}
}

// lookUp finds a tool call in the recording, and reports whether a fork has passed
// its point. From there a read is wanted fresh, but a write is still not repeated.
func (r *Recorder) lookUp(x *exchange, writes bool) (result match.Result, isPast bool, err error) {
	p, missed := r.config.Playback, match.Result{Match: trace.Miss}
	if p.forks() {
		p.fork.gate.Lock()
		defer p.fork.gate.Unlock()
		if err := p.fork.failure(); err != nil {
			return missed, false, err
		}
	}
	if p.neverSaw(x.call) || !p.Offline() && !writes {
		return missed, !p.Offline(), nil
	}
	if result, err = p.find(x); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		return missed, false, refusalError(p.report.unreadable(x.call, err))
	}
	if result.Spent && x.call.Kind == trace.OtherCall {
		result = match.Result{Match: trace.Exact, Call: result.Call} // a client may ping or list as often as it likes
	}
	if p.forks() && p.Offline() && !p.goesLiveAtDifference(x, result) && result.Match != trace.Miss && result.Call.N == p.fork.At {
		if r.goLive(x, result) != nil {
			return missed, false, p.fork.failure()
		}
	}
	switch {
	case p.Offline():
		return result, false, nil
	case !writes:
		return missed, true, nil
	case result.Match != trace.Miss:
		r.config.Warn(fmt.Sprintf("%s repeats recorded call %d, so it was answered from the recording and not run", toolcall.Label(x.call), result.Call.N))
	}
	return result, true, nil
}

// A refusalError is worded for the agent.
type refusalError string

func (e refusalError) Error() string { return string(e) }

func (f *forking) failure() error {
	if reason := f.stopped.Load(); reason != nil {
		return refusalError(*reason)
	}
	return nil
}

// neverSaw reports whether the recording is a capture that knew nothing of such calls.
func (p *Playback) neverSaw(call trace.Call) bool {
	return p.recording.Kind == trace.Import && !slices.ContainsFunc(p.calls, func(c trace.Call) bool { return c.Origin == call.Origin })
}

// fateOffline rules on a call that has no recording, for the person and for the agent.
func (r *Recorder) fateOffline(x *exchange, writes bool) (fate, refusal string) {
	fence := r.config.Fence
	switch {
	case writes && !fence.Allow:
		return "writes, and was blocked (--writes allow would run it)", blocked(x.call, "it writes, and the run that is being replayed did not make this call")
	case !toolcall.IsRow(x.call) && (fence.Reaches == nil || !fence.Reaches(x.request)):
		return "was blocked, since this replay is offline", blocked(x.call, "it is not in the recording, and this replay is offline")
	case writes:
		return "ran live, as --writes allow lets it", ""
	}
	return "ran live, as it only reads", ""
}

func (r *Recorder) refusalPastFork(x *exchange, writes bool) string {
	fence, label := r.config.Fence, toolcall.Label(x.call)
	if !writes || fence.Allow {
		return ""
	}
	if fence.Ask != nil {
		if yes, asked := fence.Ask(x.request.Context, label, string(x.read.Body.Bytes())); yes {
			return ""
		} else if asked {
			return blocked(x.call, "it writes, and the user did not allow it")
		}
	}
	r.config.Warn(label + " writes, and was blocked (--writes allow would run it)")
	return blocked(x.call, "it writes, and this run is a fork in which writes are not allowed")
}

func blocked(call trace.Call, reason string) string {
	return fmt.Sprintf("blocked the call to %s: %s. Nothing was done. Do not try it again, or another way: go on without it, and say so.", toolcall.Label(call), reason)
}

// fetchTool answers a request to a declared host, in a replay or a fork.
func (r *Recorder) fetchTool(x *exchange) (*http.Response, error) {
	isSafe := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, "QUERY"}, x.call.Method)
	switch ruled := r.rule(x, r.config.Fence.isWrite(x.call, !isSafe)); {
	case ruled.recorded != nil:
		return r.replayed(x, *ruled.recorded, nil)()
	case ruled.refusal != "":
		return sidecar.Refuse(http.StatusForbidden, ruled.refusal), nil
	}
	return r.forward(x, x.request)
}
