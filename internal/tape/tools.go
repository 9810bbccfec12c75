package tape

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// Status implements toolcall.Source.
func (r *Recorder) Status() toolcall.Status {
	status := toolcall.Status{Run: r.config.Run.ID, Mode: trace.Record, Live: !r.config.Playback.Offline()}
	if r.config.Playback.forks() {
		status.Mode = trace.Fork
	} else if r.config.Playback != nil {
		status.Mode = trace.Replay
	}
	return status
}

// Begin implements toolcall.Source. A call that is to run stays open until [Recorder.End].
func (r *Recorder) Begin(ctx context.Context, call toolcall.Call) (toolcall.Reply, error) {
	if err := call.Check(); err != nil {
		return toolcall.Reply{}, err
	}
	writes := !call.Side && r.config.Fence.isWrite(call.Row(), call.Effect != toolcall.Read)
	if call.Effect = toolcall.Read; writes {
		call.Effect = toolcall.Write
	}
	x := r.admitTool(ctx, call.Row(), call.Arguments)
	x.awaitFiles() // or they could hold what the tool does
	switch ruled := r.rule(x, writes); {
	case ruled.recorded != nil:
		return r.replayTool(x, *ruled.recorded), nil
	case ruled.refusal != "":
		return x.block(ruled.refusal), nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[x.call.N] = x
	return toolcall.Reply{Action: toolcall.Run, ID: x.call.N}, nil
}

// End implements toolcall.Source.
func (r *Recorder) End(end toolcall.End) error {
	if err := end.Check(); err != nil {
		return err
	}
	r.mu.Lock()
	x := r.running[end.ID]
	delete(r.running, end.ID)
	r.mu.Unlock()
	if x == nil {
		return fmt.Errorf("no call with the id %d is running: end takes the id that begin gave, once", end.ID)
	}
	if x.call.Role == trace.Main {
		r.film.shootEnd(x.call.N)
	}
	x.settle(end.Status(x.call), end.Outcome)
	return nil
}

// endRunning stores the calls whose end never came.
func (r *Recorder) endRunning() {
	for _, n := range slices.Sorted(maps.Keys(r.running)) {
		r.running[n].settle(0, toolcall.Outcome{Unfinished: true})
	}
	for _, n := range slices.Sorted(maps.Keys(r.putOff)) {
		r.putOff[n].settle(0, toolcall.Outcome{Unfinished: true})
	}
}

// admitTool numbers a call of the protocol's, and reads its request.
func (r *Recorder) admitTool(ctx context.Context, row trace.Call, arguments []byte) *exchange {
	x := &exchange{recorder: r, request: &sidecar.Request{Context: ctx}, call: row, readRequest: func() {}, awaitFiles: func() {}}
	x.call.Origin, x.call.Path = r.config.Secrets.MaskString(row.Origin), r.config.Secrets.MaskString(row.Path)
	r.mu.Lock()
	r.arrived++
	x.call.N, x.arrived = r.arrived, time.Now()
	r.mu.Unlock()
	x.call.Started = x.arrived.Sub(r.config.Run.Started)
	if row.Role == trace.Main {
		x.awaitFiles = r.film.shoot(x.call.N)
	}
	x.read = match.Read(x.call, r.splitter.Split(arguments))
	return x
}

// replayTool answers a call from the recording.
func (r *Recorder) replayTool(x *exchange, result match.Result) toolcall.Reply {
	p, ctx, recorded := r.config.Playback, x.request.Context, result.Call
	response, finding := p.claim(x, result, nil)
	if x.call.Match == trace.Miss {
		return x.block(finding)
	}
	outcome, err := toolcall.ParseOutcome(response.Body)
	if err != nil {
		p.mu.Lock()
		x.call.Match, finding = trace.Miss, p.report.unreadable(x.call, err)
		p.mu.Unlock()
		return x.block(finding)
	}
	p.order.begin[recorded.N].pass()
	answer := delivery{x, recorded, outcome}
	if !outcome.Async {
		return r.deliver(ctx, answer)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.putOff[x.call.N] = answer
	return toolcall.Reply{Action: toolcall.Wait, ID: x.call.N}
}

// Wait implements toolcall.Source.
func (r *Recorder) Wait(ctx context.Context, id int) (toolcall.Reply, error) {
	r.mu.Lock()
	answer, waiting := r.putOff[id]
	delete(r.putOff, id)
	r.mu.Unlock()
	if !waiting {
		return toolcall.Reply{}, fmt.Errorf("no call with the id %d is waiting: wait takes the id that begin gave, once", id)
	}
	return r.deliver(ctx, answer), nil
}

// A delivery is a call, with the recorded one that is to answer it.
type delivery struct {
	*exchange
	recorded trace.Call
	outcome  toolcall.Outcome
}

// deliver ends a recorded call, in its turn and with its files.
func (r *Recorder) deliver(ctx context.Context, d delivery) toolcall.Reply {
	x, recorded, outcome := d.exchange, d.recorded, d.outcome
	if p := r.config.Playback; p.Offline() {
		defer p.order.await(ctx, recorded)()
		_, _ = io.Copy(io.Discard, r.paced(ctx, recorded, nil)) // for the keys that were pressed meanwhile
	}
	r.repeatChanges(x.call, recorded)
	reply := toolcall.Reply{Action: toolcall.Replay, Outcome: outcome}
	switch {
	case recorded.Status == http.StatusForbidden:
		reply = toolcall.Reply{Action: toolcall.Block, Message: outcome.Message()}
	case outcome.Unfinished:
		reply.Message = "playhead: this call never ended in the recording, so there is no result to replay"
		reply.WaitMS = (recorded.Duration + hangUpPatience).Milliseconds()
	}
	x.settle(recorded.Status, outcome)
	return reply
}

func (x *exchange) block(reason string) toolcall.Reply {
	message := "playhead: " + reason
	x.settle(http.StatusForbidden, toolcall.Failure(message))
	return toolcall.Reply{Action: toolcall.Block, Message: message}
}

// settle ends a call of the protocol's, and stores it.
func (x *exchange) settle(status int, outcome toolcall.Outcome) {
	x.received, _ = toolcall.Encode(outcome) // its raw parts have been parsed
	x.response = &http.Response{Header: http.Header{"Content-Type": {"application/json"}}}
	x.call.Status, x.call.FirstByte = status, time.Since(x.arrived)
	if outcome.Unfinished {
		x.call.Ending = trace.Abandoned
	}
	x.finish(trace.Clean)
}

// ranInside reports whether a recorded call may have been made by a tool that
// this run has not had to run. Over HTTP nothing but its time says so. It needs mu.
func (p *Playback) ranInside(call trace.Call) bool {
	if toolcall.IsRow(call) {
		return toolcall.FromRow(call).Within != ""
	}
	return slices.ContainsFunc(p.tools, func(tool trace.Call) bool {
		return tool.Started < call.Started && call.Started < tool.Started+tool.Duration && p.replayedAs[tool.N] != 0
	})
}
