package sidecar

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

func isResponsesSocket(r *http.Request, request *Request) bool {
	return websocket.IsWebSocketUpgrade(r) && request.Provider != "" && strings.HasSuffix(request.Path, "/responses")
}

// A socket is the agent's end of a Responses WebSocket. Each response.create
// message on it is one call; other messages pass unrecorded.
type socket struct {
	sidecar   *Sidecar
	handshake *Request
	far       atomic.Pointer[farSocket] // nil until the source forwards the handshake or a turn

	writing sync.Mutex
	conn    *websocket.Conn
}

func (s *Sidecar) serveSocket(w http.ResponseWriter, r *http.Request, handshake *Request) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	for _, name := range []string{"Key", "Version", "Extensions"} {
		handshake.Header.Del("Sec-Websocket-" + name) // each leg has its own
	}
	k := &socket{sidecar: s, handshake: handshake}
	handshake.Context, handshake.Form = ctx, Handshake
	handshake.forward = s.kept(k.dial)
	response, err := s.Source.Answer(handshake)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		return s.relay(w, response)
	}
	defer response.Body.Close()
	// The token or the proxy's password was checked, which no web page has.
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	if k.conn, err = upgrader.Upgrade(w, r, response.Header); err != nil {
		return nil //nolint:nilerr // Upgrade has answered
	}
	defer k.conn.Close()
	k.conn.SetReadLimit(MaxBody)
	k.run(ctx, cancel)
	return nil
}

func (k *socket) dial(handshake *Request) (*http.Response, error) {
	far, response, err := k.sidecar.Upstream.dialSocket(handshake)
	if refused := k.sidecar.fenced(err); refused != nil {
		return Refuse(refused.status, refused.message), nil
	}
	k.far.Store(far)
	return response, err
}

// send forwards a turn. In a fork the handshake was answered from the recording,
// and the first live turn makes it good.
func (k *socket) send(turn *Request) (*http.Response, error) {
	if k.far.Load() == nil {
		response, err := k.handshake.Forward()
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if k.far.Load() == nil {
			// The agent is past its handshake, and understands only an error event.
			reason, _ := io.ReadAll(response.Body) // the status is the error, and this only explains it
			return Refuse(max(response.StatusCode, http.StatusBadRequest), "the provider refused the WebSocket: "+string(reason)), nil
		}
	}
	return k.far.Load().send(turn.Context, turn.Body), nil
}

// run plays turns until either side hangs up.
func (k *socket) run(ctx context.Context, hangUp func()) {
	turns := make(chan []byte, 16)
	go func() {
		defer hangUp()
		k.readAgent(ctx, turns)
	}()
	for {
		var between <-chan message
		if far := k.far.Load(); far != nil {
			between = far.messages
		}
		select {
		case <-ctx.Done():
			return
		case body := <-turns:
			if k.play(body) != nil {
				k.passClose()
				return
			}
		case m, open := <-between:
			if !open || k.write(m.kind, m.data) != nil {
				k.passClose()
				return
			}
		}
	}
}

func (k *socket) readAgent(ctx context.Context, turns chan<- []byte) {
	for {
		kind, data, err := k.conn.ReadMessage()
		switch {
		case err != nil:
			return
		case kind == websocket.TextMessage && gjson.GetBytes(data, "type").Str == "response.create":
			select {
			case turns <- data:
			case <-ctx.Done():
				return
			}
		case k.far.Load() != nil:
			_ = k.far.Load().write(kind, data) // its reader notices a dead connection
		}
	}
}

// play relays the answer to one response.create.
func (k *socket) play(body []byte) error {
	turn := *k.handshake
	turn.Method, turn.Form, turn.Body = http.MethodPost, Turn, body
	turn.forward = k.sidecar.kept(k.send)
	response, err := k.sidecar.Source.Answer(&turn)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		refusal, err := io.ReadAll(response.Body) // it has the shape of an error event
		return errors.Join(err, k.write(websocket.TextMessage, refusal))
	}
	for events := bufio.NewReader(response.Body); ; {
		data, err := readEvent(events)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if endsTurn(data) {
			// Reach the end first, so that the turn is stored when the agent has it.
			_, _ = events.Peek(1)
		}
		if err := k.write(websocket.TextMessage, data); err != nil {
			return err
		}
	}
}

func (k *socket) write(kind int, data []byte) error {
	k.writing.Lock()
	defer k.writing.Unlock()
	// A deadline keeps an agent that has stopped reading from holding up the run's end.
	defer context.AfterFunc(k.handshake.Context, func() { _ = k.conn.NetConn().SetDeadline(time.Now()) })()
	return k.conn.WriteMessage(kind, data)
}

// passClose hands on the upstream's closing message. If there was none, the
// agent gets none, and sees the connection break as the sidecar did.
func (k *socket) passClose() {
	far := k.far.Load()
	if far == nil {
		return
	}
	if closing := far.closing.Load(); closing != nil && closing.Code != websocket.CloseAbnormalClosure {
		_ = k.write(websocket.CloseMessage, websocket.FormatCloseMessage(closing.Code, closing.Text))
	}
}
