package tape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// store reads an exchange that has ended, and writes it down. The scribe runs it.
func (x *exchange) store(write writeFunc) {
	r := x.recorder
	var response chunk.Response
	if x.response != nil {
		response.Header = r.config.Secrets.ResponseHeader(x.response.Header)
		response.Body = decode(x.received, x.response.Header, response.Header)
	}
	call := x.call
	if call.Source == trace.Live {
		x.interpret(&call, &response)
	} else {
		response.Body = r.config.Secrets.Mask(response.Body) // this run may know more keys than that one did
		call.Cost = new(0.0)                                 // the rest is inherited from the recording
		if r.config.Playback.forks() && x.read.Format != nil && call.Match != trace.Miss {
			r.lineage.Add(new(call), x.read, x.read.Format.Answer(response.Body)) // for the live calls that follow it
		}
	}
	x.tellPacer(call, response.Body)
	if run, changed := r.count(call, x); changed {
		write(func(w *store.Writer) error { return w.Update(run) })
	}
	write(func(w *store.Writer) error {
		return w.AddCall(call, chunk.Request{Header: x.header, Body: x.read.Body}, response)
	})
}

// interpret masks a live answer, and fills in what it says about its call.
func (x *exchange) interpret(call *trace.Call, response *chunk.Response) {
	answer := x.mask(response)
	call.Model, call.Usage = cmp.Or(answer.Model, call.Model), answer.Usage
	call.Stream = call.Stream || strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	if call.Ending == trace.Abandoned && answer.Finished {
		call.Ending = trace.Clean // some clients hang up at the last event
	}
	call.Cost = x.cost(*call)
	if x.read.Format != nil {
		x.recorder.lineage.Add(call, x.read, answer)
	}
}

// cost goes by the answer's model, else the request's. On Bedrock it is the
// other way round, as only the request names the region, which has its price.
func (x *exchange) cost(call trace.Call) *float64 {
	models := []string{call.Model, cmp.Or(x.sentModel, x.read.Head.Model)}
	if call.Provider == "bedrock" {
		slices.Reverse(models)
	}
	for _, model := range models {
		if cost := x.recorder.config.Prices.Cost(call.Provider, model, x.arrived, call.Usage); cost != nil {
			return cost
		}
	}
	return nil
}

// mask takes credentials out of a response, also where a stream has split one
// across deltas, and reads what is left.
func (x *exchange) mask(response *chunk.Response) trace.Answer {
	secrets, format := x.recorder.config.Secrets, x.read.Format
	if format == nil {
		response.Body = secrets.Mask(response.Body)
		return trace.Answer{}
	}
	answer := format.Answer(response.Body)
	leaks := func(b trace.Block) bool { return secrets.In([]byte(b.Text)) || secrets.In(b.Input) }
	if !secrets.In(response.Body) && !slices.ContainsFunc(answer.Blocks, leaks) {
		return answer
	}
	response.Body = secrets.Mask(format.Rewrite(response.Body, secrets.MaskPieces))
	return format.Answer(response.Body)
}
