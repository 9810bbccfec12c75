package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/toolcall"
)

// An envelope is how an answer came that was no stream of events.
type envelope struct {
	Method string            `json:"method"`
	Status int               `json:"status"`
	Header map[string]string `json:"header,omitempty"`
	Body   string            `json:"body,omitempty"` // unless the call's outcome says it all
}

// keptHeaders are those that a client acts on.
func keptHeaders() []string {
	return []string{"Content-Type", "Www-Authenticate", "Location", "Retry-After"}
}

// outcomeIn returns what a whole answer says to a request, with its envelope.
func outcomeIn(response *http.Response, body []byte, request message) toolcall.Outcome {
	came := envelope{Method: methodHTTP, Status: response.StatusCode, Header: map[string]string{}}
	for _, name := range keptHeaders() {
		if value := response.Header.Get(name); value != "" {
			came.Header[name] = value
		}
	}
	messages, _ := parse(body)
	outcome := errorOf(codeInternal, fmt.Sprintf("the server answered with the status %d", came.Status))
	if i := slices.IndexFunc(messages, func(m message) bool { return m.isResponse() && same(m.id, request.id) }); i >= 0 {
		outcome = messages[i].outcome()
	} else {
		came.Body = cmp.Or(string(body), "\n")
	}
	outcome.Messages = []json.RawMessage{encode(came)}
	return outcome
}

// takeEnvelope takes it out of the replies' messages. If one of them came or will come as a stream, all do.
func takeEnvelope(replies []toolcall.Reply) (came envelope, isStream bool) {
	for i := range replies {
		if n := len(replies[i].Messages) - 1; n >= 0 && newMessage(replies[i].Messages[n]).method == methodHTTP {
			_ = json.Unmarshal(replies[i].Messages[n], &came) // a pack's may be anything, and gives what it has
			replies[i].Messages = replies[i].Messages[:n]
		} else if replies[i].Action != toolcall.Block {
			isStream = true
		}
	}
	if isStream {
		return envelope{}, true
	}
	return came, false
}

func (e envelope) apply(response *http.Response) {
	if e.Status >= http.StatusOK && e.Status < 600 {
		response.StatusCode = e.Status
	}
	for _, name := range keptHeaders() {
		if e.Header[name] != "" {
			response.Header.Set(name, e.Header[name])
		}
	}
}
