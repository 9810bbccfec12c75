package mcp

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
)

// In a replay the client's next message waits for a request, so that all is in order, but only so long.
const (
	rulingPatience = 5 * time.Second       // it may be put to a person
	headStart      = 50 * time.Millisecond // its answer may wait for the client's next call, or its response
)

// A wrapper is a server's stand-in on standard input and output.
type wrapper struct {
	*connection
	process *process
	pending sync.WaitGroup
	exit    chan int // gets the exit code

	writing sync.Mutex
	out     io.Writer
}

// serve relays until the server has ended, or the client has while there is none. It returns the exit code.
func (w *wrapper) serve(ctx context.Context, in io.Reader, signals <-chan os.Signal) int {
	go w.readClient(ctx, in)
	for {
		select {
		case code := <-w.exit:
			return code
		case received := <-signals:
			if !w.process.signal(received) {
				return exitCodeFor(received)
			}
		}
	}
}

func (w *wrapper) readClient(ctx context.Context, in io.Reader) {
	w.inTurn(func() {}, "")
	eachLine(in, func(line []byte) { w.fromClient(ctx, line) })
	// As a server would, answer what has been asked. Only what waits for the client is given up.
	close(w.hungUp)
	w.pending.Wait()
	if !w.process.closeInput() {
		w.exitWith(0)
	}
}

// eachLine gives each line with its end, and the last one even if it has none.
func eachLine(from io.Reader, take func(line []byte)) {
	for reader := bufio.NewReaderSize(from, 64<<10); ; {
		line, err := reader.ReadBytes('\n')
		if len(line) > 0 {
			take(line)
		}
		if err != nil {
			return
		}
	}
}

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
	ruled, done := make(chan struct{}), make(chan struct{})
	w.pending.Go(func() {
		defer close(done)
		replies := w.beginAll(calls, w.process.isStarted())
		if allRun(calls, replies) && len(forServer)+len(calls) == len(messages) {
			w.run(calls, line)
			close(ruled)
			return
		}
		close(ruled)
		w.awaitAll(calls, replies)
		w.serveApart(calls, replies, forServer)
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

func (w *wrapper) startServer() error {
	return w.process.start(w.reach, w.fromServer, func(code int, asked bool) {
		if !asked {
			w.hearExit(code)
		}
		for _, k := range w.running() {
			w.abandon(k)
		}
		w.exitWith(code)
	})
}

func (w *wrapper) fromServer(line []byte) {
	messages, _ := parse(line)
	for _, m := range messages {
		if k := w.hearServer(m, w.running()); k != nil && w.isApart(k) {
			return
		}
	}
	w.write(line)
}

func (w *wrapper) isApart(k *call) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return k.apart
}

// send writes a message of the recording's or of playhead's.
func (w *wrapper) send(raw []byte) {
	if m := newMessage(raw); m.method == methodExit {
		w.exitWith(int(m.get("code").Int()))
		return
	}
	w.write(append(slices.Clip(raw), '\n'))
}

func (w *wrapper) write(line []byte) {
	w.writing.Lock()
	defer w.writing.Unlock()
	_, _ = w.out.Write(line) // a client that has gone closes our input too
}

func (w *wrapper) exitWith(code int) {
	select {
	case w.exit <- code:
	default:
	}
}
