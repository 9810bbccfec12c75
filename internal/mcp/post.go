package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
)

// methodHTTP is that of no real message. It is stored among them, for an answer that was no stream of events.
const methodHTTP = "playhead/http"

// An envelope is how such an answer came.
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

// A post is a client's message, or its batch, on the way to a server.
type post struct {
	*session
	request  *sidecar.Request
	messages []message
	isBatch  bool

	open       []*call
	out        func(message []byte) // set before any call is replayed
	responses  gathering
	forwarding sync.Mutex // a request can be sent on by one goroutine at a time
}

func (p *post) answer() *http.Response {
	forServer := 0
	for _, m := range p.messages {
		if m.isRequest() {
			p.open = append(p.open, p.connection.open(p.request.Context, m, func(raw []byte) { p.out(raw) }, p.responses.place()))
		} else if p.hearClient(m) {
			forServer++
		}
	}
	if len(p.open) == 0 && forServer > 0 {
		return p.pass(p.request, http.StatusAccepted)
	} else if len(p.open) == 0 {
		return sidecar.Respond(http.StatusAccepted, http.Header{}, nil)
	}
	replies := p.beginAll(p.open, p.isReached())
	if allRun(p.open, replies) && p.reachServer(p.request) == nil {
		return p.run(p.open, p.request.Body)
	}
	p.awaitAll(p.open, replies)
	return p.answerApart(replies)
}

// run sends calls to the server, and stores their outcomes as the answer passes.
func (p *post) run(calls []*call, body []byte) *http.Response {
	p.forwarding.Lock()
	response := p.forward(p.request, body)
	p.forwarding.Unlock()
	if isEventStream(response) {
		response.Body = newEventReader(response.Body, func(m message) { p.hearServer(m, calls) }, func(resumable bool) {
			for _, k := range calls {
				if !resumable || p.request.Context.Err() != nil { // else the rest comes on a stream that the client opens
					p.abandon(k)
				}
			}
		})
		return response
	}
	whole, err := io.ReadAll(io.LimitReader(response.Body, sidecar.MaxBody+1))
	if _ = response.Body.Close(); err != nil || len(whole) > sidecar.MaxBody {
		response = sidecar.Refuse(http.StatusBadGateway, "the answer from "+p.request.URL.Host+" broke off, or is too large")
		whole, _ = io.ReadAll(response.Body) // from memory
	}
	response.Body = io.NopCloser(bytes.NewReader(whole))
	messages, _ := parse(whole)
	for _, k := range calls {
		p.end(k, p.outcomeIn(k, response, whole, messages))
	}
	return response
}

func (p *post) outcomeIn(k *call, response *http.Response, whole []byte, messages []message) toolcall.Outcome {
	if p.request.Context.Err() != nil {
		return toolcall.Outcome{Unfinished: true}
	}
	came := envelope{Method: methodHTTP, Status: response.StatusCode, Header: map[string]string{}, Body: string(whole)}
	for _, name := range keptHeaders() {
		if value := response.Header.Get(name); value != "" {
			came.Header[name] = value
		}
	}
	outcome := errorOf(codeInternal, fmt.Sprintf("the server answered with the status %d", came.Status))
	if i := slices.IndexFunc(messages, func(m message) bool { return m.isResponse() && same(m.id, k.id) }); i >= 0 {
		outcome, came.Body = messages[i].outcome(), ""
	} else if came.Body == "" {
		came.Body = "\n"
	}
	outcome.Messages = []json.RawMessage{encode(came)}
	return outcome
}

// answerApart answers calls of which not all are to run, in the form that the recorded answer had.
func (p *post) answerApart(replies []toolcall.Reply) *http.Response {
	came, isStream := envelope{Status: http.StatusOK}, false
	for i := range replies {
		if n := len(replies[i].Messages) - 1; n >= 0 && gjson.GetBytes(replies[i].Messages[n], "method").Str == methodHTTP {
			_ = json.Unmarshal(replies[i].Messages[n], &came) // a pack's may be anything, and gives what it has
			replies[i].Messages = replies[i].Messages[:n]
		} else if replies[i].Action != toolcall.Block {
			isStream = true
		}
	}
	contentType := "application/json"
	if isStream {
		contentType, came = eventStream, envelope{Status: http.StatusOK}
	}
	response := stream(p.request.Context, contentType, func(_ <-chan struct{}, w io.WriteCloser) {
		p.out = p.enqueue
		p.responses.isBatch, p.responses.send = p.isBatch && !isStream, func(raw []byte) {
			if came.Body != "" {
				raw = []byte(came.Body)
			}
			_, _ = w.Write(raw) // the client has gone
			_ = w.Close()
		}
		if isStream {
			p.out = func(raw []byte) { writeEvent(w, raw) }
			p.responses.send = p.out
		}
		p.settle(p.open, replies, p.runAlone)
		p.responses.flush()
	})
	if came.Status >= http.StatusOK && came.Status < 600 {
		response.StatusCode = came.Status
	}
	for _, name := range keptHeaders() {
		if came.Header[name] != "" {
			response.Header.Set(name, came.Header[name])
		}
	}
	return response
}

// runAlone makes one call, and hands on the messages of its answer.
func (p *post) runAlone(k *call) {
	p.forwarding.Lock()
	err := p.reachServer(p.request)
	p.forwarding.Unlock()
	if err != nil {
		k.answer(p.unreachable(k, err))
		return
	}
	response := p.run([]*call{k}, k.raw)
	defer response.Body.Close()
	answered := false
	_ = eachMessage(response, func(m message) bool { // a stream that breaks off has no response
		if answered = m.isResponse() && same(m.id, k.id); answered {
			k.answer(encode(json.RawMessage(m.raw)))
		} else if m.method != "" {
			k.send(encode(json.RawMessage(m.raw)))
		}
		return !answered
	})
	if !answered {
		k.answer(k.fail(fmt.Sprintf("playhead: %s gave no response, with the status %d", p.server, response.StatusCode)))
	}
}
