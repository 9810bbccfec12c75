package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
)

// A post is a client's message, or its batch, on the way to a server.
type post struct {
	*session
	request  *sidecar.Request
	messages []message
	isBatch  bool

	open       []*call
	events     atomic.Pointer[io.PipeWriter] // set if the answer is a stream of playhead's making
	responses  gathering
	forwarding sync.Mutex // a request can be sent on by one goroutine at a time
}

func (p *post) answer() *http.Response {
	forServer := 0
	for _, m := range p.messages {
		if m.isRequest() {
			p.open = append(p.open, p.connection.open(p.request.Context, m, p.send, p.responses.place()))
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

// send puts a message on the answer's own stream, or else on the session's.
func (p *post) send(message []byte) {
	if events := p.events.Load(); events != nil {
		writeEvent(events, message)
	} else {
		p.enqueue(message)
	}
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
	for _, k := range calls {
		if p.request.Context.Err() != nil {
			p.abandon(k)
		} else {
			p.end(k, outcomeIn(response, whole, k.message))
		}
	}
	return response
}

// answerApart answers calls of which not all are to run, in the form that the recorded answer had.
func (p *post) answerApart(replies []toolcall.Reply) *http.Response {
	came, isStream := takeEnvelope(replies)
	contentType := "application/json"
	if isStream {
		contentType = eventStream
	}
	response := stream(p.request.Context, contentType, func(_ <-chan struct{}, w *io.PipeWriter) {
		p.responses.isBatch, p.responses.send = p.isBatch && !isStream, func(raw []byte) {
			if came.Body != "" {
				raw = []byte(came.Body)
			}
			_, _ = w.Write(raw) // the client has gone
			_ = w.Close()
		}
		if isStream {
			p.events.Store(w)
			p.responses.send = p.send
		}
		p.settle(p.open, replies, p.runAlone)
		p.responses.flush()
	})
	came.apply(response)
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
