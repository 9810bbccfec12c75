package mcp

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/sidecar"
)

// queueLength is how many recorded messages wait for a client that has no stream open.
const queueLength = 256

// A session is a connection over streamable HTTP.
type session struct {
	*connection
	reaches func(*sidecar.Request) bool
	reached chan struct{} // closed once the server has had the handshake
	queue   chan []byte

	reaching sync.Mutex
	idMu     sync.Mutex
	farID    string // the server's name for the session
}

func (s *session) isReached() bool {
	select {
	case <-s.reached:
		return true
	default:
		return false
	}
}

func (s *session) setFarID(id string) {
	s.idMu.Lock()
	defer s.idMu.Unlock()
	s.farID = id
}

func (s *session) enqueue(message []byte) {
	select {
	case s.queue <- message:
	default:
	}
}

// forward sends a request on, with the given body. Each side sees its own id for the session.
func (s *session) forward(request *sidecar.Request, body []byte) *http.Response {
	sent := *request
	sent.Header, sent.Body = request.Header.Clone(), body
	sent.Header.Del("Accept-Encoding") // so that a stream can be read as it passes
	sent.Header.Del(sessionHeader)
	s.idMu.Lock()
	if s.farID != "" {
		sent.Header.Set(sessionHeader, s.farID)
	}
	s.idMu.Unlock()
	response, err := sent.Forward()
	if err != nil {
		return sidecar.Refuse(http.StatusBadGateway, fmt.Sprintf("no answer from %s: %v", request.URL.Host, err))
	}
	if near := request.Header.Get(sessionHeader); near != "" && response.Header.Get(sessionHeader) != "" {
		response.Header.Set(sessionHeader, near)
	}
	return response
}

// reachServer gives the server what it has missed, with the credentials of the request at hand.
func (s *session) reachServer(request *sidecar.Request) error {
	s.reaching.Lock()
	defer s.reaching.Unlock()
	if s.isReached() {
		return nil
	}
	if !s.isLive() && !s.reaches(request) {
		return errors.New("this replay is offline")
	}
	for n, m := range s.reach() {
		if m.method == methodListen {
			continue // its answer is a stream, which the client is not reading
		}
		if err := s.repeat(*request, m, n); err != nil {
			return err
		}
	}
	close(s.reached)
	return nil
}

func (s *session) repeat(request sidecar.Request, m message, n int) error {
	request.Header = request.Header.Clone()
	for name := range request.Header {
		// The others describe the call at hand.
		if strings.HasPrefix(name, "Mcp-") && (name != versionHeader || m.method == methodInitialize) {
			delete(request.Header, name)
		}
	}
	if m.method == methodInitialize {
		s.setFarID("")
	}
	response := s.forward(&request, m.asSetup(n))
	defer response.Body.Close()
	answered := false
	err := eachMessage(response, func(m message) bool {
		answered = m.isResponse()
		return !answered
	})
	if m.method != methodInitialize {
		return nil
	}
	s.setFarID(response.Header.Get(sessionHeader))
	if response.StatusCode != http.StatusOK || !answered {
		return errors.Join(fmt.Errorf("it answered the handshake with the status %d", response.StatusCode), err)
	}
	return nil
}

// pass sends on a request that is no call. Until the server is reached, it gets the status.
func (s *session) pass(request *sidecar.Request, status int) *http.Response {
	if !s.isReached() {
		return sidecar.Respond(status, http.Header{}, nil)
	}
	return s.forward(request, request.Body)
}

// listen opens the stream for messages that belong to no call. It has the recorded ones until the server is reached.
func (s *session) listen(request *sidecar.Request) *http.Response {
	live := func() *http.Response {
		response := s.forward(request, nil)
		if isEventStream(response) {
			response.Body = newEventReader(response.Body, func(m message) { s.hearServer(m, s.running()) }, func(bool) {})
		}
		return response
	}
	if s.isReached() {
		return live()
	}
	return stream(request.Context, eventStream, func(gone <-chan struct{}, w *io.PipeWriter) {
		for waiting := true; waiting; {
			select {
			case message := <-s.queue:
				writeEvent(w, message)
			case <-s.reached:
				waiting = false
			case <-gone:
				return
			}
		}
		response := live()
		defer response.Body.Close()
		if isEventStream(response) {
			_, _ = io.Copy(w, response.Body) // either way the client opens another
		}
	})
}
