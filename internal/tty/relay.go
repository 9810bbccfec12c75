package tty

import (
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty/brisk"
)

const (
	chunkSize = 64 << 10
	// floodSize is the least that one read must give for more to be likely.
	floodSize = 1 << 10
	// maxBuffered is the most that the kernel holds for a pipe or a terminal.
	// Whatever a flush finds beyond it was written after the flush began.
	maxBuffered = 1 << 20
)

// A Relay hands everything that arrives on a file to a function, in order.
type Relay struct {
	source  *os.File
	deliver func([]byte) error
	done    chan struct{}

	mu     sync.Mutex // held from a read until its delivery
	reader brisk.Reader
	chunk  []byte
	ended  error
}

// StartRelay takes over source, a non-blocking master or pipe. The bytes that
// deliver gets are only valid during the call. If it fails, source is closed,
// which the program at the other end notices.
func StartRelay(source *os.File, deliver func([]byte) error) *Relay {
	r := &Relay{source: source, deliver: deliver, done: make(chan struct{}), chunk: make([]byte, chunkSize)}
	go r.run()
	return r
}

// Flush returns once all that has been written so far is delivered.
func (r *Relay) Flush() {
	_ = Control(r.source, func(fd int) error {
		for total := 0; total < maxBuffered; {
			n, err := r.pass(fd)
			if err != nil {
				break
			}
			total += n
		}
		return nil
	})
}

// Finish flushes and closes the source. It does not wait for the end of the
// file, which any process that still holds the other end could put off forever.
func (r *Relay) Finish() {
	r.Flush()
	_ = r.source.Close()
	<-r.done
}

func (r *Relay) run() {
	defer close(r.done)
	defer r.source.Close()
	conn, err := r.source.SyscallConn()
	for err == nil {
		closed := conn.Read(func(fd uintptr) bool {
			_, err = r.pass(int(fd))
			return !errors.Is(err, unix.EAGAIN)
		})
		if closed != nil {
			return
		}
	}
}

// pass delivers one chunk. It gives EAGAIN when there is none for now.
func (r *Relay) pass(fd int) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended != nil {
		return 0, r.ended
	}
	n, err := r.reader.Read(fd, r.chunk)
	switch {
	case n > 0:
		n = r.gather(fd, n)
		r.ended = r.deliver(r.chunk[:n])
		return n, r.ended
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case errors.Is(err, unix.EAGAIN):
		return 0, err
	default: // a master gives EIO where a pipe gives 0
		r.ended = io.EOF
		return 0, r.ended
	}
}

// gather adds what else is there of a flood, which a terminal gives 4 KiB at a
// time. It never waits, and leaves an error for the next read to meet.
func (r *Relay) gather(fd, n int) int {
	for last := n; last >= floodSize && n < len(r.chunk); n += max(last, 0) {
		last, _ = r.reader.Read(fd, r.chunk[n:])
	}
	return n
}
