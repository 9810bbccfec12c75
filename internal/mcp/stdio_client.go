package mcp

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
)

// In a replay the client's next message waits for a request, so that all is in order, but only so long.
const (
	rulingPatience = 5 * time.Second       // it may be put to a person
	headStart      = 50 * time.Millisecond // its answer may wait for the client's next call, or its response
)

func (w *wrapper) fromClient(ctx context.Context, line []byte) {
	messages, isBatch := parse(line)
	if len(messages) == 0 && !w.recording {
		if len(bytes.TrimSpace(line)) > 0 { // a server that could read it might find a write in it
			w.send(message{}.respond(errorOf(codeParse, "playhead: a replay passes on only JSON-RPC")))
		}
		return
	}
	var calls []*call
	var forServer [][]byte
	responses := &gathering{isBatch: isBatch, send: w.send}
	for _, m := range messages {
		if m.isRequest() {
			calls = append(calls, w.open(ctx, m, w.send, responses.place()))
		} else if w.hearClient(m) {
			forServer = append(forServer, m.raw)
		}
	}
	if len(calls) == 0 {
		if len(forServer) == len(messages) {
			w.process.write(line)
		} else if len(forServer) > 0 {
			w.process.write(append(batchOf(forServer), '\n'))
		}
		return
	}
	if len(forServer)+len(calls) < len(messages) {
		line = nil // some of it is for the recording alone
	}
	w.serveCalls(calls, line, forServer, responses)
}

// serveCalls has the calls of one line made or replayed, and returns when the next line may be read.
func (w *wrapper) serveCalls(calls []*call, line []byte, others [][]byte, responses *gathering) {
	ruled, done := make(chan struct{}), make(chan struct{})
	w.pending.Go(func() {
		defer close(done)
		replies := w.beginAll(calls, w.process.isStarted())
		if allRun(calls, replies) && line != nil {
			w.run(calls, line)
			close(ruled)
			return
		}
		close(ruled)
		w.awaitAll(calls, replies)
		w.serveApart(calls, replies, others)
		responses.flush()
	})
	if w.recording {
		<-ruled
		return
	}
	awaitFor(ruled, rulingPatience)
	awaitFor(done, headStart)
}

func awaitFor(done <-chan struct{}, patience time.Duration) {
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// run gives the server a line with calls, whose responses pass by themselves.
func (w *wrapper) run(calls []*call, line []byte) {
	err := w.startServer()
	if err == nil {
		w.process.write(line)
		return
	}
	var responses [][]byte
	for _, k := range calls {
		responses = append(responses, w.unreachable(k, err))
	}
	if _, isBatch := parse(line); isBatch {
		responses = [][]byte{batchOf(responses)}
	}
	w.send(responses[0])
}

// serveApart answers calls of which not all are to run. Those that are go to the server one by one.
func (w *wrapper) serveApart(calls []*call, replies []toolcall.Reply, others [][]byte) {
	for _, raw := range others {
		w.process.write(slices.Concat(raw, []byte("\n")))
	}
	w.settle(calls, replies, func(k *call) {
		if err := w.startServer(); err != nil {
			k.answer(w.unreachable(k, err))
			return
		}
		w.mu.Lock()
		k.apart = true
		w.mu.Unlock()
		w.process.write(slices.Concat(k.raw, []byte("\n")))
		<-k.ctx.Done()
		w.mu.Lock()
		response := k.response
		w.mu.Unlock()
		if response != nil {
			k.answer(response)
		}
	})
}
