package mcp

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"
	"sync"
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
