package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/a-h/templ"
	"github.com/coder/websocket"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/store"
)

var errBadRequest = errors.New("bad request")

// A handler either answers, or returns an error having written nothing.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The caller has the token, so there is nothing in an error to keep from it.
	if err := h(w, r); err != nil {
		writeError(w, statusOf(err), err.Error())
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, store.ErrNoRun), errors.Is(err, store.ErrNoCall), errors.Is(err, terminal.ErrNotFound), errors.Is(err, action.ErrUnknown),
		errors.Is(err, approval.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, action.ErrUnconfirmed), errors.Is(err, approval.ErrTooLate):
		return http.StatusConflict
	case errors.Is(err, errBadRequest), errors.Is(err, store.ErrBadFilter), errors.Is(err, action.ErrField):
		return http.StatusBadRequest
	default:
		return boardStatusOf(err)
	}
}

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": message}) // fails only when the client has left
}

func writeJSON(w http.ResponseWriter, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Write(append(body, '\n'))
	return nil
}

func writeHTML(w http.ResponseWriter, r *http.Request, component templ.Component) error {
	var body bytes.Buffer
	if err := component.Render(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Write(body.Bytes())
	return nil
}

// withSocket answers with a WebSocket, which lasts until use returns.
func withSocket(w http.ResponseWriter, r *http.Request, use func(*websocket.Conn)) {
	// A browser insists that one of its subprotocols be named in the answer.
	// It offers this one beside the token, so that the token is not sent back.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"playhead"}})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	use(socket)
}
