// Package sidecar is the loopback proxy between an agent and the world.
//
// A request can come in three ways: under a base URL ([Route]), through the
// proxy to a [Host] whose TLS the sidecar ends, or from a capture module that
// names its destination in a header. Each becomes a [Request], and the [Source]
// is asked for the answer. The sidecar knows HTTP, and nothing of agents, models
// or recordings.
package sidecar

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

// A Source decides what the agent gets.
type Source interface {
	// Answer returns the response to relay; [Request.Forward] gets the
	// upstream's. An error, here or from the body, breaks the connection.
	Answer(*Request) (*http.Response, error)
	// Admit is asked before a connection to host:port is passed on unread.
	Admit(address string) error
	// Blocked hears that the [Fence] stopped a connection to host:port.
	Blocked(address string)
}

// Config says what a sidecar serves.
type Config struct {
	Token     string // wanted in every URL, and as the proxy's password
	Routes    []Route
	Hosts     []Host     // besides [ProviderHosts]; the first that fits counts
	Authority *Authority // vouches for both
	Upstream  *Upstream
	Source    Source
	Keeper    Keeper                  // nil if the agent has no stand-ins
	Services  map[string]http.Handler // playhead's own, by name: see [ServiceURL]
	Offline   func() bool             // while true, nothing passes unread to a host that is read, whatever Source admits
	Warn      func(message string)    // hears of faults that the agent may hide
}

// A Sidecar serves one run.
type Sidecar struct {
	Config
	address     string
	server      *http.Server
	intercepted *connQueue
	buffers     bufferPool
	cancel      context.CancelFunc

	mu       sync.Mutex
	closed   bool
	handlers sync.WaitGroup
}

// Serve starts answering on listener, which it takes over.
func Serve(listener net.Listener, config Config) *Sidecar {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Sidecar{Config: config, address: listener.Addr().String(), cancel: cancel}
	s.intercepted = newConnQueue(listener.Addr())
	s.server = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       rememberTunnel,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // the terminal is the agent's
		Protocols:         new(http.Protocols),
	}
	s.server.Protocols.SetHTTP1(true)
	s.server.Protocols.SetUnencryptedHTTP2(true) // for Node's http2, through its capture module
	for _, l := range []net.Listener{listener, s.intercepted} {
		go func() {
			if err := s.server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
				s.Warn("the sidecar stopped listening: " + err.Error())
			}
		}()
	}
	return s
}

// Close breaks off all requests, and waits until the source has seen them end.
func (s *Sidecar) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.cancel()
	_ = s.server.Close() // it reports only listeners that were closed already
	s.handlers.Wait()
}

func (s *Sidecar) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		panic(http.ErrAbortHandler)
	}
	s.handlers.Add(1)
	s.mu.Unlock()
	defer s.handlers.Done()

	var refusal *refusal
	if err := s.dispatch(w, r); errors.As(err, &refusal) {
		if refusal.status == http.StatusProxyAuthRequired {
			w.Header().Set("Proxy-Authenticate", `Basic realm="playhead"`)
		}
		_ = s.relay(w, Refuse(refusal.status, refusal.message)) //nolint:bodyclose // relay closes it
	} else if err != nil {
		// No last chunk is sent, so the agent cannot take this for a clean end.
		panic(http.ErrAbortHandler)
	}
}

func (s *Sidecar) dispatch(w http.ResponseWriter, r *http.Request) error {
	if tunnel, inside := r.Context().Value(tunnelKey{}).(*tunnelConn); inside {
		return s.serveIntercepted(w, r, tunnel)
	}
	if r.Method == http.MethodConnect || r.URL.IsAbs() && r.URL.Host != s.address {
		return s.serveProxy(w, r)
	}
	if service := s.service(r); service != nil {
		service.ServeHTTP(w, r)
		return nil
	}
	request, err := s.route(r)
	if err != nil {
		return err
	}
	return s.answer(w, r, request)
}

func (s *Sidecar) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.Token)) == 1
}
