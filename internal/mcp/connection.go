package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// A connection is one client's with one server, over any transport. It is safe for concurrent use.
type connection struct {
	server    string
	tape      tape
	recording bool                 // the run has no answers but live ones
	warn      func(message string) // of what could not be stored
	tell      func(message []byte) // sends the client a recorded message that belongs to no call
	hungUp    chan struct{}        // closed once the client can say no more

	turn sync.Mutex // held while a recorded answer, and what followed it, goes out

	mu       sync.Mutex
	calls    []*call // the open ones, oldest first
	listens  []*call
	readOnly map[string]bool
	setup    []message                // what the server has missed
	asked    map[string]chan struct{} // recorded requests of the server's by id, until the client responds
	place    place
	due      map[moment][]toolcall.Call // the recording's unasked messages, until the server is reached
}

// A call is a request of the client's that has no response yet.
type call struct {
	message
	ctx    context.Context // done once the client has given up on it
	cancel context.CancelFunc
	send   func(message []byte)  // for the recorded messages that come along
	answer func(response []byte) // for a response that does not pass by itself

	// The connection's lock guards these.
	running  bool
	number   int // the tape's; 0 if it is not stored
	messages []json.RawMessage
	apart    bool   // it was taken out of its batch, so its response must wait for the others
	response []byte // the server's; set before ctx is done
}

func newConnection(ctx context.Context, server string, tape tape, mode trace.RunKind) (*connection, error) {
	c := &connection{
		server: server, tape: tape, recording: mode == trace.Record, hungUp: make(chan struct{}),
		readOnly: map[string]bool{}, asked: map[string]chan struct{}{}, place: place{counts: map[string]int{}, since: time.Now()},
	}
	if c.recording {
		return c, nil
	}
	return c, c.expect(ctx)
}

// open takes in a request, so that it can be cancelled from now on.
func (c *connection) open(ctx context.Context, m message, send, answer func([]byte)) *call {
	k := &call{message: m, send: send, answer: answer}
	k.ctx, k.cancel = context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, k)
	if m.method == methodListen {
		c.listens = append(c.listens, k)
	}
	return k
}

// close reports whether the call was still open.
func (c *connection) close(k *call) bool {
	k.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.calls, k)
	if i >= 0 {
		c.calls = slices.Delete(c.calls, i, i+1)
	}
	return i >= 0
}

// isLive reports whether the run is past all that it has from a recording.
func (c *connection) isLive() bool {
	if c.recording {
		return true
	}
	status, err := c.tape.Status(context.Background())
	return err == nil && status.Live
}

// learn notes which tools say that they only read. It needs mu.
func (c *connection) learn(k *call, result []byte) {
	if k.method != methodList {
		return
	}
	for _, tool := range gjson.GetBytes(result, "tools").Array() {
		c.readOnly[tool.Get("name").Str] = tool.Get("annotations.readOnlyHint").Type == gjson.True
	}
}

func (c *connection) isReadOnly(tool string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.readOnly[tool]
}

// reach returns what the server must hear before any call. From here on it speaks for itself.
func (c *connection) reach() []message {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.due = nil
	return slices.Clone(c.setup)
}

// running returns the open calls that the server has.
func (c *connection) running() []*call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.calls), func(k *call) bool { return !k.running })
}

// newest returns the last of the calls that fits, or nil.
func newest(calls []*call, fits func(*call) bool) *call {
	for _, k := range slices.Backward(calls) {
		if fits(k) {
			return k
		}
	}
	return nil
}
