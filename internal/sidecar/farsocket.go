package sidecar

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

// A farSocket is the provider's end of a Responses WebSocket.
type farSocket struct {
	header       http.Header // of the handshake's answer
	messages     chan message
	closing      atomic.Pointer[websocket.CloseError]
	stallTimeout time.Duration

	writing sync.Mutex
	conn    *websocket.Conn
}

type message struct {
	kind int
	data []byte
}

// dialSocket returns the upstream's answer to a handshake, and a socket if it
// accepted. The socket lasts as long as the request's context.
func (u *Upstream) dialSocket(handshake *Request) (*farSocket, *http.Response, error) {
	ctx := handshake.Context
	out := outgoing(ctx, handshake)
	dialer := websocket.Dialer{
		NetDialContext:   func(ctx context.Context, _, _ string) (net.Conn, error) { return u.dial(ctx, out.URL) },
		HandshakeTimeout: u.dialer.Timeout,
	}
	if out.URL.Scheme == "https" {
		dialer.TLSClientConfig = u.tlsConfig()
	}
	conn, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(out.URL.String(), "http"), out.Header)
	if errors.Is(err, websocket.ErrBadHandshake) {
		response.Header.Del("Content-Length") // only the start of the body was kept
		response.ContentLength = -1
		return nil, response, nil
	} else if err != nil {
		return nil, nil, err
	}
	response.Header = endToEnd(response.Header)
	response.Header.Del("Sec-Websocket-Accept")
	response.Header.Del("Sec-Websocket-Extensions")
	conn.SetReadLimit(MaxBody)
	far := &farSocket{header: response.Header, messages: make(chan message), stallTimeout: u.stallTimeout, conn: conn}
	context.AfterFunc(ctx, func() {
		_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
		_ = conn.Close()
	})
	go far.read(ctx)
	return far, response, nil
}

func (f *farSocket) read(ctx context.Context) {
	defer close(f.messages)
	for {
		kind, data, err := f.conn.ReadMessage()
		if err != nil {
			if closing, ok := errors.AsType[*websocket.CloseError](err); ok {
				f.closing.Store(closing)
			}
			return
		}
		select {
		case f.messages <- message{kind, data}:
		case <-ctx.Done():
			return
		}
	}
}

func (f *farSocket) write(kind int, data []byte) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	return f.conn.WriteMessage(kind, data)
}

// send starts a turn, and returns its messages as a stream of events.
func (f *farSocket) send(ctx context.Context, body []byte) *http.Response {
	_ = f.write(websocket.TextMessage, body) // a dead connection breaks the stream
	return &http.Response{
		StatusCode:    http.StatusOK,
		Header:        f.header.Clone(),
		ContentLength: -1,
		Body:          io.NopCloser(&turnReader{ctx: ctx, far: f}),
	}
}

type turnReader struct {
	ctx     context.Context
	far     *farSocket
	pending []byte
	ended   bool
}

func (t *turnReader) Read(p []byte) (int, error) {
	if len(t.pending) == 0 {
		if t.ended {
			return 0, io.EOF
		}
		select {
		case m, open := <-t.far.messages:
			if !open {
				return 0, io.ErrUnexpectedEOF
			}
			t.pending, t.ended = asEvent(m.data), endsTurn(m.data)
		case <-time.After(t.far.stallTimeout):
			return 0, errStalled
		case <-t.ctx.Done():
			return 0, t.ctx.Err()
		}
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

func endsTurn(data []byte) bool {
	switch gjson.GetBytes(data, "type").Str {
	case "response.completed", "response.incomplete", "response.failed", "response.cancelled", "error":
		return true
	}
	return false
}

// asEvent frames a message as a server-sent event, which readEvent undoes.
func asEvent(data []byte) []byte {
	lines := bytes.ReplaceAll(data, []byte("\n"), []byte("\ndata: "))
	return bytes.Join([][]byte{[]byte("data: "), lines, []byte("\n\n")}, nil)
}

func readEvent(events *bufio.Reader) ([]byte, error) {
	var lines [][]byte
	for {
		line, err := events.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if data, isData := bytes.CutPrefix(line[:len(line)-1], []byte("data: ")); isData {
			lines = append(lines, data)
		} else if len(line) == 1 && lines != nil {
			return bytes.Join(lines, []byte("\n")), nil
		}
	}
}
