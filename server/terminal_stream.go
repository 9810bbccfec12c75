package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/tty/brisk"
	"github.com/playhead/playhead/pty"
)

const maxInputBytes = 16 << 20 // in one message

// A terminalMessage is a text message of a terminal's WebSocket. Binary ones are
// output and input. docs/terminals.md describes them.
type terminalMessage struct {
	Cols   uint16 `json:"cols,omitempty"`
	Rows   uint16 `json:"rows,omitempty"`
	Fresh  bool   `json:"fresh,omitempty"`  // to the viewer: the screen starts again
	Paused *bool  `json:"paused,omitempty"` // from it: a browser cannot just stop reading
}

// A terminalStream joins a WebSocket to a terminal, as one of its viewers.
type terminalStream struct {
	socket     *websocket.Conn
	attachment *terminal.Attachment
	paused     chan bool // holds the viewer's latest wish, until the output's side takes it
}

func (s *Server) streamTerminal(w http.ResponseWriter, r *http.Request) error {
	size, err := sizeInQuery(r)
	if err != nil {
		return err
	}
	attachment, err := s.terminals.Attach(r.PathValue("terminal"), size)
	if err != nil {
		return err
	}
	defer attachment.Close()
	withSocket(briskWriter{w}, r, func(socket *websocket.Conn) {
		stream := terminalStream{socket, attachment, make(chan bool, 1)}
		ctx, left := context.WithCancel(r.Context())
		defer left()
		// This ends any read or write, which is cheaper than a context for each key.
		context.AfterFunc(ctx, func() {
			attachment.Close()
			_ = socket.CloseNow()
		})
		go func() {
			defer left()
			stream.relayInput()
		}()
		switch err := stream.relayOutput(ctx); {
		case errors.Is(err, io.EOF):
			socket.Close(websocket.StatusNormalClosure, "")
		case errors.Is(err, terminal.ErrLost):
			socket.Close(websocket.StatusGoingAway, err.Error())
		}
	})
	return nil
}

// sizeInQuery is zero for a viewer that gives none.
func sizeInQuery(r *http.Request) (pty.Size, error) {
	query := r.URL.Query()
	if !query.Has("cols") && !query.Has("rows") {
		return pty.Size{}, nil
	}
	cols, badCols := strconv.ParseUint(query.Get("cols"), 10, 16)
	rows, badRows := strconv.ParseUint(query.Get("rows"), 10, 16)
	if badCols != nil || badRows != nil {
		return pty.Size{}, fmt.Errorf("%w: a size must be like ?cols=80&rows=24", errBadRequest)
	}
	return pty.Size{Cols: uint16(cols), Rows: uint16(rows)}, nil
}

// relayOutput gives [io.EOF] once the program has ended. While it waits for the
// viewer, the terminal's holder keeps what is missed, or later draws it afresh.
func (t terminalStream) relayOutput(ctx context.Context) error {
	for {
		update, err := t.attachment.Next()
		for paused := false; err == nil && (paused || len(t.paused) > 0); {
			select {
			case paused = <-t.paused:
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		switch {
		case err != nil:
		case len(update.Output) > 0:
			err = t.socket.Write(context.Background(), websocket.MessageBinary, update.Output)
		default:
			err = wsjson.Write(ctx, t.socket, terminalMessage{Cols: update.Size.Cols, Rows: update.Size.Rows, Fresh: update.Fresh})
		}
		if err != nil {
			return err
		}
	}
}

// relayInput ignores the terminal's errors. They mean that its program has
// ended, and the viewer should still get the rest of the output.
func (t terminalStream) relayInput() {
	t.socket.SetReadLimit(maxInputBytes)
	var payload bytes.Buffer
	for {
		kind, message, err := t.socket.Reader(context.Background())
		if err == nil {
			payload.Reset()
			_, err = payload.ReadFrom(message)
		}
		switch {
		case err != nil:
			return
		case kind == websocket.MessageBinary:
			_ = t.attachment.Type(payload.Bytes())
		case !t.obey(payload.Bytes()):
			t.socket.Close(websocket.StatusUnsupportedData, `a text message must be like {"cols": 80, "rows": 24} or {"paused": true}`)
			return
		}
	}
}

// obey reports whether it has understood a text message.
func (t terminalStream) obey(text []byte) bool {
	var message terminalMessage
	switch {
	case json.Unmarshal(text, &message) != nil, message.Paused == nil && (message.Cols == 0 || message.Rows == 0):
		return false
	case message.Paused != nil:
		select {
		case <-t.paused: // overtaken
		default:
		}
		t.paused <- *message.Paused
	default:
		_ = t.attachment.Resize(pty.Size{Cols: message.Cols, Rows: message.Rows})
	}
	return true
}

// A briskWriter gives a WebSocket a connection that is quick with keystrokes.
type briskWriter struct{ http.ResponseWriter }

func (w briskWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	conn = brisk.Conn(conn)
	buffers.Writer.Reset(conn) // the WebSocket does so for the reader
	return conn, buffers, nil
}
