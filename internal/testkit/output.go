package testkit

import (
	"io"

	"github.com/playhead/playhead/pty"
)

// Output views a terminal as bytes alone: what draws its screen, and then what follows.
func Output(session *pty.Session) io.ReadCloser { return &reader{Viewer: session.Watch()} }

// A reader is a viewer that wants only the bytes.
type reader struct {
	*pty.Viewer
	unread []byte
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		update, err := r.Next()
		if err != nil {
			return 0, err
		}
		r.unread = update.Output
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
