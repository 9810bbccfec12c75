package sidecar

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// ErrTooLarge is why a body over [MaxBody] is refused.
var ErrTooLarge = fmt.Errorf("its body is over the limit of %d MiB", MaxBody>>20)

// A bufferPool reuses memory. Requests grow to megabytes and come back to
// back, and fresh pages for each would cost more than recording it does.
type bufferPool struct {
	bodies, pieces sync.Pool
}

type (
	bodyBuffer struct{ data []byte }
	piece      [64 << 10]byte
)

func (p *bufferPool) get() *bodyBuffer {
	if buffer, ok := p.bodies.Get().(*bodyBuffer); ok {
		return buffer
	}
	return new(bodyBuffer)
}

func (p *bufferPool) put(buffer *bodyBuffer) {
	if cap(buffer.data) <= MaxBody/8 {
		p.bodies.Put(buffer)
	}
}

func (p *bufferPool) piece() *piece {
	if kept, ok := p.pieces.Get().(*piece); ok {
		return kept
	}
	return new(piece)
}

// fill reads a whole body, whose length is -1 when unknown.
func (b *bodyBuffer) fill(body io.Reader, length int64) error {
	if length > MaxBody {
		return ErrTooLarge
	}
	b.data = b.data[:0]
	if int64(cap(b.data)) <= length {
		b.data = make([]byte, 0, length+length/4+1) // the next one will be a little longer
	}
	for {
		if len(b.data) == cap(b.data) {
			b.data = slices.Grow(b.data, min(max(len(b.data), 4096), MaxBody+1-len(b.data)))
		}
		n, err := body.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch {
		case len(b.data) > MaxBody:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}
