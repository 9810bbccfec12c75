package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/coder/websocket"

	"github.com/playhead/playhead/pty"
)

const maxInputBytes = 1 << 20 // in one message

// streamTerminal joins a viewer to a terminal. Binary messages are its output,
// from the scrollback on, and the viewer's input. A text message from the
// viewer is a size. A normal closure means that the program has ended.
func (s *Server) streamTerminal(w http.ResponseWriter, r *http.Request) error {
	terminal, err := s.terminals.find(r.PathValue("terminal"))
	if err != nil {
		return err
	}
	withSocket(w, r, func(socket *websocket.Conn) {
		output := terminal.session.Attach()
		defer output.Close()
		go func() {
			relayInput(r.Context(), socket, terminal.session)
			output.Close() // the viewer has left: stop waiting for output
		}()
		if relayOutput(r.Context(), socket, output) == nil {
			socket.Close(websocket.StatusNormalClosure, "")
		}
	})
	return nil
}

func relayOutput(ctx context.Context, socket *websocket.Conn, output io.Reader) error {
	buffer := make([]byte, 32<<10)
	for {
		n, err := output.Read(buffer)
		if n > 0 {
			if err := socket.Write(ctx, websocket.MessageBinary, buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// relayInput ignores the session's errors. They mean that the program has
// ended, and the viewer should still get the rest of its output.
func relayInput(ctx context.Context, socket *websocket.Conn, session *pty.Session) {
	socket.SetReadLimit(maxInputBytes)
	for {
		kind, message, err := socket.Read(ctx)
		if err != nil {
			return
		}
		if kind == websocket.MessageBinary {
			_, _ = session.Write(message)
			continue
		}
		var size pty.Size
		if json.Unmarshal(message, &size) != nil || size.Cols < 1 || size.Rows < 1 {
			socket.Close(websocket.StatusUnsupportedData, `a text message must be like {"cols": 80, "rows": 24}`)
			return
		}
		_ = session.Resize(size)
	}
}
