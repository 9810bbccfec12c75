package mcp

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	eventStream   = "text/event-stream"
)

// Hosts is a sidecar's source. It takes the requests to declared hosts that
// are MCP's, and leaves the rest to the source within.
type Hosts struct {
	sidecar.Source
	Tools toolcall.Source
	// Seen hears of each request that it takes, whose credentials an answer may echo.
	Seen func(*sidecar.Request)
	// Reaches says whether a host may be called while the rest is offline.
	Reaches func(*sidecar.Request) bool
	Warn    func(message string)

	mu       sync.Mutex
	sessions map[sessionKey]*session
}

// A sessionKey has the id that the client knows: none, for a server that keeps no sessions.
type sessionKey struct{ server, id string }

// Answer implements sidecar.Source.
func (h *Hosts) Answer(request *sidecar.Request) (*http.Response, error) {
	if request.Provider != "" {
		return h.Source.Answer(request)
	}
	server := request.URL.Host + strings.TrimSuffix(request.Path, "/")
	key := sessionKey{server[:min(len(server), LongestName)], request.Header.Get(sessionHeader)}
	s, takesEvents := h.session(key), strings.Contains(strings.Join(request.Header["Accept"], ","), eventStream)
	switch {
	case request.Method == http.MethodPost && takesEvents:
		// A copy, since the handshake is kept for longer than the request's buffer.
		messages, isBatch := parse(bytes.Clone(request.Body))
		if len(messages) > 0 && messages[0].get("jsonrpc").Str == "2.0" &&
			(s != nil || key.id != "" || request.Header.Get(versionHeader) != "" || messages[0].method == methodInitialize) {
			h.Seen(request)
			return h.post(key, s, &post{request: request, messages: messages, isBatch: isBatch})
		}
	case s != nil && request.Method == http.MethodGet && takesEvents:
		return s.listen(request), nil
	case s != nil && request.Method == http.MethodDelete:
		return s.pass(request, http.StatusOK), nil
	}
	return h.Source.Answer(request)
}

func (h *Hosts) post(key sessionKey, s *session, p *post) (*http.Response, error) {
	opens := p.messages[0].method == methodInitialize
	if s == nil || opens {
		var err error
		if s, err = h.newSession(p.request, key); err != nil {
			return nil, err
		}
		if !opens {
			s = h.keep(key, s, false)
		}
	}
	p.session = s
	response := p.answer()
	if opens && response.StatusCode == http.StatusOK {
		if !s.isReached() { // the recorded id was a credential, and is not kept
			response.Header.Set(sessionHeader, "playhead-"+rand.Text())
		} else {
			s.setFarID(response.Header.Get(sessionHeader))
		}
		h.keep(sessionKey{key.server, response.Header.Get(sessionHeader)}, s, true)
	}
	return response, nil
}

func (h *Hosts) newSession(request *sidecar.Request, key sessionKey) (*session, error) {
	c, err := newConnection(request.Context, key.server, ownTape{h.Tools}, h.Tools.Status().Mode)
	if err != nil {
		return nil, err
	}
	s := &session{connection: c, reaches: h.Reaches, farID: key.id, reached: make(chan struct{}), queue: make(chan []byte, queueLength)}
	c.warn, c.tell = h.Warn, s.enqueue
	if c.recording {
		close(s.reached)
	}
	return s, nil
}

func (h *Hosts) session(key sessionKey) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sessions[key]
}

// keep returns the session that has the key from now on.
func (h *Hosts) keep(key sessionKey, s *session, replace bool) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sessions == nil {
		h.sessions = map[sessionKey]*session{}
	}
	if replace || h.sessions[key] == nil {
		h.sessions[key] = s
	}
	return h.sessions[key]
}
