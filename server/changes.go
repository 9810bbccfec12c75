package server

import (
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// A busy agent changes the store many times a second. Pages hear of it at most this often.
const changeInterval = 200 * time.Millisecond

// changes wakes everyone who waits for the store or a terminal to change.
type changes struct {
	mu      sync.Mutex
	pending chan struct{} // nil while nobody waits
}

// next returns a channel that is closed at the next change.
func (c *changes) next() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		c.pending = make(chan struct{})
	}
	return c.pending
}

func (c *changes) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending != nil {
		close(c.pending)
		c.pending = nil
	}
}

// streamChanges says "changed" at once, and again after each change. It never
// says what changed: the page asks for whatever it shows.
func (s *Server) streamChanges(w http.ResponseWriter, r *http.Request) error {
	withSocket(w, r, func(socket *websocket.Conn) {
		ctx := socket.CloseRead(r.Context())
		for {
			changed, rested := s.changes.next(), time.After(changeInterval)
			if socket.Write(ctx, websocket.MessageText, []byte("changed")) != nil {
				return
			}
			select {
			case <-changed:
				<-rested
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}
