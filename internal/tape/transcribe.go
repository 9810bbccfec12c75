package tape

import (
	"cmp"
	"iter"
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Overheard is an exchange that another recorder saw.
type Overheard struct {
	Request *sidecar.Request
	Status  int // 0 when no answer began
	Header  http.Header
	Body    []byte
	Ending  trace.Ending // empty to go by the answer's bytes

	Arrived             time.Time
	FirstByte, Duration time.Duration
}

// Transcribe stores exchanges as the calls of config.Run, each just as if it had
// been recorded, and returns the run with what they have told about it.
func Transcribe(config Config, exchanges iter.Seq2[Overheard, error]) (trace.Run, error) {
	r := NewRecorder(config)
	var failure error
	write := func(change func(*store.Writer) error) {
		if failure == nil {
			failure = change(config.Writer)
		}
	}
	for heard, err := range exchanges {
		if failure = err; failure == nil {
			r.overhear(heard).store(write)
		}
		if failure != nil {
			break
		}
	}
	r.output.close()
	return r.run, cmp.Or(failure, r.scribe.close())
}

// overhear returns an exchange that has ended.
func (r *Recorder) overhear(heard Overheard) *exchange {
	x := r.newExchange(heard.Request, heard.Arrived)
	x.readRequest()
	x.response, x.received = &http.Response{Header: heard.Header}, heard.Body
	r.arrived++
	call := &x.call
	call.N, call.Source, call.Status = r.arrived, trace.Live, heard.Status
	call.FirstByte, call.Duration, call.Ending = heard.FirstByte, heard.Duration, cmp.Or(heard.Ending, trace.Clean)
	if heard.Ending == "" && x.stopsShort() {
		call.Ending = trace.Broken
	}
	return x
}

// Unstored says what a request is if it is one that no recording keeps, or "".
func Unstored(request *sidecar.Request) string {
	sender := agent.ByUserAgent(request.Header)
	switch {
	case provider.Identify(request.Method, request.Path).Format != nil:
		return ""
	case isLogin(request):
		return "a login"
	case request.Provider != "" && agent.IsHousekeeping(request, sender, sender):
		return "an agent's housekeeping"
	}
	return ""
}
