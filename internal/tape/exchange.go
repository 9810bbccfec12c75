package tape

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

var errTooLarge = fmt.Errorf("its body is over the limit of %d MiB", sidecar.MaxBody>>20)

// An exchange is one call in flight. It stands in for its answer's body, and
// so sees every byte pass and how the answer ends.
type exchange struct {
	recorder *Recorder
	request  *sidecar.Request
	sender   agent.Agent
	arrived  time.Time
	header   http.Header // the request's, without credentials
	call     trace.Call
	read     match.Request // set by readRequest

	response *http.Response
	upstream io.ReadCloser
	received []byte
	ended    bool
	end      error // what Read returns once the body has ended
}

func (r *Recorder) newExchange(request *sidecar.Request) *exchange {
	secrets := r.config.Secrets
	x := &exchange{recorder: r, request: request, arrived: time.Now()}
	if x.sender = agent.ByUserAgent(request.Header); x.sender.Name == "" {
		x.sender = r.agent
	}
	secrets.LearnURL(request.URL)
	secrets.Query(request.URL.RawQuery) // a base URL may have a key in its query
	query := secrets.Query(request.Query)
	x.header = secrets.RequestHeader(request.Header)
	x.call = trace.Call{
		Provider: request.Provider,
		Origin:   origin(request),
		Method:   request.Method,
		Path:     strings.TrimSuffix(secrets.MaskString(request.Path)+"?"+query, "?"),
		Started:  x.arrived.Sub(r.config.Run.Started),
	}
	if x.call.Provider == "" {
		x.header = nil // nobody knows where a declared host wants its key
	}
	return x
}

// readRequest splits and reads the request. A live call puts that off until
// its answer has passed.
func (x *exchange) readRequest() {
	if x.read.Body.Outline != nil {
		return
	}
	body := decode(x.request.Body, x.request.Header, x.header)
	x.read = match.Read(x.call, x.recorder.splitter.Split(body))
	x.call.Model, x.call.Stream = x.read.Head.Model, x.read.Head.Stream
	x.call.Role = x.sender.Role(x.request.Header, x.read)
	switch {
	case x.call.Provider == "":
		x.call.Kind, x.call.Role = trace.ToolCall, trace.Main
	case x.read.Generates:
		x.call.Kind = trace.ModelCall
	default:
		x.call.Kind = trace.OtherCall
	}
}

// watch returns response with the exchange as its body.
func (x *exchange) watch(response *http.Response) *http.Response {
	x.response, x.upstream = response, response.Body
	x.call.Status, x.call.FirstByte = response.StatusCode, time.Since(x.arrived)
	x.received = make([]byte, 0, max(response.ContentLength, 32<<10))
	response.Body = x
	return response
}

// Read stores the call before it lets the agent see the answer's end, so that
// an answer which the agent has in full is one that a crash cannot lose.
func (x *exchange) Read(p []byte) (int, error) {
	if x.ended {
		return 0, x.end
	}
	if x.end != nil {
		return 0, x.conclude()
	}
	n, err := x.upstream.Read(p)
	if len(x.received)+n > sidecar.MaxBody {
		x.recorder.config.Warn(fmt.Sprintf("broke off the answer from %s: %v", x.call.Origin, errTooLarge))
		n, err = 0, errTooLarge
	}
	x.received, x.end = append(x.received, p[:n]...), err
	switch {
	case int64(len(x.received)) == x.response.ContentLength:
		// The client counts bytes, so these last ones are the end.
		x.end = io.EOF
		return n, x.conclude()
	case err != nil && n == 0:
		return 0, x.conclude()
	}
	return n, nil
}

func (x *exchange) conclude() error {
	ending := trace.Broken
	if errors.Is(x.end, io.EOF) {
		ending = trace.Clean
	}
	if x.finish(ending); x.call.Ending == trace.Broken && ending == trace.Clean {
		x.end = io.ErrUnexpectedEOF
	}
	return x.end
}

func (x *exchange) Close() error {
	err := x.upstream.Close()
	if !x.ended && errors.Is(x.end, io.EOF) {
		x.finish(trace.Clean)
	} else if !x.ended {
		x.finish(trace.Abandoned)
	}
	return err
}

// finish reads what has passed, and hands the call to the recorder.
func (x *exchange) finish(ending trace.Ending) {
	x.ended, x.call.Duration = true, time.Since(x.arrived)
	x.readRequest()
	var stored chunk.Response
	if x.response != nil {
		stored.Header = x.recorder.config.Secrets.ResponseHeader(x.response.Header)
		stored.Body = decode(x.received, x.response.Header, stored.Header)
		x.call.Stream = x.call.Stream || strings.HasPrefix(stored.Header.Get("Content-Type"), "text/event-stream")
	}
	answer := x.mask(&stored)
	x.call.Ending = cmp.Or(x.call.Ending, x.judge(ending, answer))
	x.call.Model, x.call.Usage = cmp.Or(answer.Model, x.call.Model), answer.Usage
	switch {
	case x.call.Source == trace.Recorded:
		x.call.Cost = new(0.0)
	case x.call.Kind == trace.ModelCall:
		x.call.Cost = x.cost()
	}
	x.recorder.add(x, answer, stored)
}

// cost goes by the answer's model, else the request's. On Bedrock it is the
// other way round, as only the request names the region, which has its price.
func (x *exchange) cost() *float64 {
	models := []string{x.call.Model, x.read.Head.Model}
	if x.call.Provider == "bedrock" {
		slices.Reverse(models)
	}
	for _, model := range models {
		if cost := x.recorder.config.Prices.Cost(x.call.Provider, model, x.arrived, x.call.Usage); cost != nil {
			return cost
		}
	}
	return nil
}

// judge corrects how the connection ended by what the answer says.
func (x *exchange) judge(ending trace.Ending, answer trace.Answer) trace.Ending {
	if ending == trace.Broken && x.request.Context.Err() != nil {
		ending = trace.Abandoned
	}
	switch {
	case ending == trace.Abandoned && answer.Finished:
		return trace.Clean // some clients hang up at the last event
	case ending == trace.Clean && x.response.Close && x.response.ContentLength < 0 && x.response.TransferEncoding == nil:
		// Such a body ends when its connection does, and so does a dead server's.
		if begun := answer.ID != "" || len(answer.Blocks) > 0; begun && !answer.Finished && answer.StopReason+answer.Error == "" {
			return trace.Broken
		}
	}
	return ending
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
