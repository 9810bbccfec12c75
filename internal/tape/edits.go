package tape

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/edit"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

// forwardEdited sends a fork's live call. A refusal costs nothing, so one that is
// about old thinking is worth a second try.
func (r *Recorder) forwardEdited(x *exchange) (*http.Response, error) {
	f := r.config.Playback.fork
	sent, err := f.editor.apply(x)
	if err != nil {
		return r.refuseEdit(x, err)()
	}
	x.call.Source = trace.Live
	response, err := r.forward(x, sent)
	if err != nil || !edit.RefusesThinking(x.errorIn(response)) || isSigned(sent) || !f.editor.giveUpThinking(x) {
		return response, err
	}
	_ = response.Body.Close()
	r.config.Warn("the provider refused the earlier thinking in this conversation, so the fork goes on without it")
	if sent, err = f.editor.apply(x); err != nil {
		return nil, err
	}
	return r.forward(x, sent)
}

// adopt makes edits this run's own, from a call on. A replay only lists them,
// for the sake of its forks.
func (r *Recorder) adopt(x *exchange, edits []trace.Edit) error {
	for _, change := range edits {
		if f := r.config.Playback.fork; f != nil {
			if err := f.editor.adopt(change, x); err != nil {
				return err
			}
		}
		change.Call = x.call.N
		r.mu.Lock()
		r.run.Edits = append(slices.Clone(r.run.Edits), change) // the scribe may be storing the old list
		r.mu.Unlock()
		x.edited = true
	}
	return nil
}

func (r *Recorder) refuseEdit(x *exchange, cause error) reply {
	reason := fmt.Sprintf("stopped the fork, since call %d cannot be edited: %v", x.call.N, cause)
	r.mu.Lock()
	r.tally.Uneditable = true
	r.mu.Unlock()
	return x.miss(r.stopFork(reason))
}

// errorIn returns the provider's reason for refusing a request as a bad one. It
// leaves the response to be read from its start.
func (x *exchange) errorIn(response *http.Response) string {
	const longest = 64 << 10
	var start []byte
	switch {
	case x.read.Format == nil:
		return ""
	case response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusNotFound:
		start, _ = io.ReadAll(io.LimitReader(response.Body, longest)) // a failure comes again for the next reader
	case x.request.Form == sidecar.Turn: // on a WebSocket the error is the first message
		start = make([]byte, longest)
		n, _ := response.Body.Read(start)
		start = start[:n]
	default:
		return ""
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	return x.read.Format.Answer(decode(start, response.Header, nil)).Error
}

// editsAt returns the recording's edits that began at one of its calls.
func (p *Playback) editsAt(n int) []trace.Edit {
	return slices.DeleteFunc(slices.Clone(p.recording.Edits), func(e trace.Edit) bool { return e.Call != n })
}
