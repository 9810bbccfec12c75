package tape

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// A Pacer keeps a replay's answers in step with its input.
type Pacer interface {
	// Pace returns the body of a recorded answer, as fast as the agent may have it.
	Pace(ctx context.Context, recorded trace.Call, body []byte) io.Reader
	// Live learns of each call of a fork's that goes to the provider.
	Live(n int)
	// Ended learns of each call's end, and whether it is a tool's or a live answer that asks for one.
	Ended(call trace.Call, wantsTool bool)
}

func (r *Recorder) paced(ctx context.Context, recorded trace.Call, body []byte) io.Reader {
	if r.Pacer == nil {
		return bytes.NewReader(body)
	}
	return r.Pacer.Pace(ctx, recorded, body)
}

func (x *exchange) tellPacer(call trace.Call, body []byte) {
	if pacer := x.recorder.Pacer; pacer != nil {
		isToolCall := func(b trace.Block) bool { return b.Kind == trace.ToolUse }
		pacer.Ended(call, call.Kind == trace.ToolCall ||
			call.Source == trace.Live && x.read.Format != nil && slices.ContainsFunc(x.read.Format.Answer(body).Blocks, isToolCall))
	}
}

// Abort ends a replay as one that has diverged, or a fork that is not yet live.
func (r *Recorder) Abort(reason string) {
	p := r.config.Playback
	if p.forks() {
		r.stopFork(reason)
		return
	}
	p.mu.Lock()
	p.report.add(reason, true)
	p.mu.Unlock()
	r.config.Stop()
}
