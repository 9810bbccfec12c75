package tape

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// An exchange is one call in flight. It stands in for its answer's body, and
// so sees every byte pass and how the answer ends.
type exchange struct {
	recorder *Recorder
	request  *sidecar.Request
	sender   agent.Agent // the zero Agent for any other program, such as a child of the run's
	arrived  time.Time
	header   http.Header // the request's, without credentials
	call     trace.Call

	readRequest func() // runs splitRequest once
	read        match.Request
	awaitFiles  func() // until the call's snapshot has been taken
	sentModel   string // the one that a fork put in place of the request's
	edited      bool   // an edit begins at this call

	response         *http.Response
	upstream         io.ReadCloser
	received         []byte
	previewed, ended bool
	end              error // what Read returns once the body has ended
}

func (r *Recorder) newExchange(request *sidecar.Request, arrived time.Time) *exchange {
	secrets := r.config.Secrets
	x := &exchange{recorder: r, request: request, arrived: arrived, awaitFiles: func() {}}
	x.readRequest = sync.OnceFunc(x.splitRequest)
	x.sender = agent.ByUserAgent(request.Header)
	secrets.LearnURL(request.URL)
	x.header = secrets.RequestHeader(request.Header)
	var query string
	if request.Provider == "" {
		// Nobody knows in which header a declared host wants its key.
		x.header, query = nil, secrets.ForeignQuery(request.Query)
	} else {
		query = secrets.Query(request.Query)
	}
	x.call = trace.Call{
		Provider: request.Provider,
		Origin:   origin(request),
		Method:   request.Method,
		Path:     strings.TrimSuffix(secrets.MaskString(request.Path)+"?"+query, "?"),
		Started:  x.arrived.Sub(r.config.Run.Started),
	}
	return x
}

// refuse returns an error that the sender does not retry.
func (x *exchange) refuse(message string) *http.Response {
	sender := x.sender
	if sender.Name == "" {
		sender = x.recorder.agent
	}
	return sidecar.Refuse(sender.RefusalStatus(), message)
}

// preview does the work on the request while the answer is still coming. The
// scribe runs it.
func (x *exchange) preview(write writeFunc) {
	x.readRequest()
	x.recorder.lineage.Preview(x.read)
	write(func(w *store.Writer) error {
		w.Expect(x.read.Body)
		return nil
	})
}

// splitRequest sets read, and what the request says about the call.
func (x *exchange) splitRequest() {
	body := decode(x.request.Body, x.request.Header, x.header)
	if len(body) > 4<<20 {
		// The heap is now a few copies of this body, and Go would let it double.
		debug.SetGCPercent(20)
	}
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

// isSideCall reads the request only if it must: any but a known agent's calls are main calls.
func (x *exchange) isSideCall() bool {
	if x.sender.Name != "" {
		x.readRequest()
	}
	return x.call.Role == trace.Side
}

// watch returns response with the exchange as its body.
func (x *exchange) watch(response *http.Response) *http.Response {
	x.response, x.upstream = response, response.Body
	x.call.Status, x.call.FirstByte = response.StatusCode, time.Since(x.arrived)
	x.received = make([]byte, 0, max(response.ContentLength, 32<<10))
	response.Body = x
	return response
}

// Read finishes the call before it lets the agent see the answer's end, so that
// an answer which the agent has in full is one that a crash cannot lose.
func (x *exchange) Read(p []byte) (int, error) {
	if x.ended {
		return 0, x.end
	}
	if x.end != nil {
		return 0, x.conclude()
	}
	if len(x.received) > 0 && !x.previewed && x.call.Source == trace.Live {
		// The first event has gone ahead. Any that come meanwhile go on together.
		x.previewed = true
		await(x.recorder.scribe.submit(x.preview), previewPatience)
	}
	n, err := x.upstream.Read(p)
	if len(x.received)+n > sidecar.MaxBody {
		x.recorder.config.Warn(fmt.Sprintf("broke off the answer from %s: %v", x.call.Origin, sidecar.ErrTooLarge))
		n, err = 0, sidecar.ErrTooLarge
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

// conclude finishes the call, and returns the error that ends its body.
func (x *exchange) conclude() error {
	if errors.Is(x.end, io.EOF) && x.diedQuietly() {
		x.end = io.ErrUnexpectedEOF
	}
	if errors.Is(x.end, io.EOF) {
		x.finish(trace.Clean)
	} else {
		x.finish(trace.Broken)
	}
	return x.end
}

// diedQuietly recognises a dead server where HTTP cannot: a body with neither a
// length nor chunks ends when its connection does.
func (x *exchange) diedQuietly() bool {
	if !x.response.Close || x.response.ContentLength >= 0 || x.response.TransferEncoding != nil {
		return false
	}
	return x.stopsShort()
}

// stopsShort reports whether a model's answer has a beginning and no end.
func (x *exchange) stopsShort() bool {
	if x.readRequest(); x.read.Format == nil {
		return false
	}
	answer := x.read.Format.Answer(decode(x.received, x.response.Header, nil))
	begun := answer.ID != "" || len(answer.Blocks) > 0
	return begun && !answer.Finished && answer.StopReason == "" && answer.Error == ""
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

// finish hands the call to the scribe. A live answer was paid for and cannot be
// had again, so its end waits until it is stored.
func (x *exchange) finish(ending trace.Ending) {
	if ending == trace.Broken && x.request.Context.Err() != nil {
		ending = trace.Abandoned
	}
	x.readRequest()
	x.ended, x.call.Ending, x.call.Duration = true, cmp.Or(x.call.Ending, ending), time.Since(x.arrived)
	if stored := x.recorder.scribe.submit(x.store); x.call.Source == trace.Live {
		await(stored, storePatience)
	}
}
