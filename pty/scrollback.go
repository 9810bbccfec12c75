package pty

import (
	"io"
	"io/fs"
	"sync"
)

const scrollbackSize = 1 << 20

// A scrollback keeps the end of a program's output. Positions in it count from
// the program's first byte.
type scrollback struct {
	mu      sync.Mutex
	changed sync.Cond
	ring    []byte // position p is at p % scrollbackSize
	written int64
	seen    int64 // the furthest that any viewer has read
	ended   bool
}

func newScrollback() *scrollback {
	s := &scrollback{}
	s.changed.L = &s.mu
	return s
}

func (s *scrollback) add(data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(data) > 0 {
		n := min(len(data), scrollbackSize-len(s.ring))
		if n > 0 {
			s.ring = append(s.ring, data[:n]...)
		} else {
			n = copy(s.ring[s.written%scrollbackSize:], data)
		}
		s.written += int64(n)
		data = data[n:]
	}
	s.changed.Broadcast()
	return nil
}

func (s *scrollback) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.changed.Broadcast()
}

func (s *scrollback) oldest() int64 { return s.written - int64(len(s.ring)) }

// copyFrom fills p with what is kept from a position on.
func (s *scrollback) copyFrom(position int64, p []byte) int {
	p = p[:min(int64(len(p)), s.written-position)]
	n := copy(p, s.ring[position%scrollbackSize:])
	return n + copy(p[n:], s.ring)
}

func (s *scrollback) attach() *viewer {
	s.mu.Lock()
	position := max(s.seen, s.oldest())
	history := make([]byte, position-s.oldest())
	s.copyFrom(s.oldest(), history)
	s.mu.Unlock()
	return &viewer{output: s, history: withoutQueries(history), position: position}
}

// A viewer is one reader's place in a scrollback, whose lock guards it.
type viewer struct {
	output   *scrollback
	history  []byte // what earlier viewers read, which comes before position
	position int64
	closed   bool
}

func (v *viewer) Read(p []byte) (int, error) {
	s := v.output
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case v.closed:
			return 0, fs.ErrClosed
		case len(v.history) > 0:
			n := copy(p, v.history)
			v.history = v.history[n:]
			return n, nil
		case v.position < s.written:
			v.history = nil
			v.position = max(v.position, s.oldest())
			n := s.copyFrom(v.position, p)
			v.position += int64(n)
			s.seen = max(s.seen, v.position)
			return n, nil
		case s.ended:
			return 0, io.EOF
		}
		s.changed.Wait()
	}
}

func (v *viewer) Close() error {
	v.output.mu.Lock()
	defer v.output.mu.Unlock()
	v.closed = true
	v.output.changed.Broadcast()
	return nil
}
