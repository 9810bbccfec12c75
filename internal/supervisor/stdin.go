package supervisor

import (
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty"
)

const (
	// maxInput is how much of standard input is reported. The agent gets all of it.
	maxInput  = 16 << 20
	inputPart = 64 << 10
)

// A stdin is a standard input that is not the terminal. It reports what the
// agent has read, and leaves the rest for whoever reads it next.
type stdin struct {
	streams  *streams
	source   *os.File
	kind     fs.FileMode
	agents   *os.File // the source itself, or a pipe that stands in for it
	feed     *os.File // that pipe's other end
	start    int64    // of a file that the agent has itself
	reported int

	stop, stopper *os.File // a pipe that is closed when the agent has gone
	done          chan struct{}
}

// newStdin never gives a sandboxed agent a file of the host's, which it could
// open again for writing through /dev/stdin. It cannot seek in the pipe that it gets.
func newStdin(s *streams) (*stdin, error) {
	in := &stdin{streams: s, source: s.user[0], agents: s.user[0], kind: fs.ModeIrregular}
	if info, err := in.source.Stat(); err == nil {
		in.kind = info.Mode().Type()
	}
	isStream := in.kind&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	if isStream && !canPeek || !isStream && !s.confined {
		in.start, _ = in.source.Seek(0, io.SeekCurrent) // it matters only for a file, which can
		return in, nil
	}
	var err error
	if in.agents, in.feed, err = os.Pipe(); err != nil {
		return nil, err
	}
	if isStream || in.kind.IsRegular() {
		in.stop, in.stopper, err = os.Pipe()
	}
	return in, err
}

func (in *stdin) connect() {
	switch {
	case in.stop != nil:
		in.done = make(chan struct{})
		go in.relay()
	case in.feed != nil: // a device
		go func() {
			defer in.feed.Close()
			_, _ = io.Copy(in.feed, in.source) // the agent need not read it all
		}()
	case in.kind.IsRegular():
		in.streams.note(trace.NoteOffered)
	}
}

// relay offers the agent a copy of what the source has, and then takes from the
// source as much as the agent has taken.
func (in *stdin) relay() {
	defer close(in.done)
	defer in.feed.Close()
	buffer := make([]byte, inputPart)
	for in.await(never, in.source) {
		if in.reported <= maxInput {
			in.streams.note(trace.NoteOffered)
		}
		offered, err := in.offer(buffer)
		if err == unix.EAGAIN || err == unix.EINTR { //nolint:errorlint // straight from the system call
			continue
		} else if err != nil || offered == 0 {
			in.streams.note(trace.NoteEnd)
			return
		}
		n, _ := io.ReadFull(in.source, buffer[:offered-in.awaitReader()])
		if in.report(buffer[:n]); n < offered {
			return
		}
	}
}

// offer puts the source's next bytes into the agent's pipe, which is empty, and leaves them in the source.
func (in *stdin) offer(buffer []byte) (n int, err error) {
	err = tty.Control(in.source, func(source int) error {
		return tty.Control(in.feed, func(feed int) (err error) {
			switch {
			case in.kind&fs.ModeNamedPipe != 0:
				n, err = copyPipe(source, feed, len(buffer))
				return err
			case in.kind&fs.ModeSocket != 0:
				n, _, err = unix.Recvfrom(source, buffer, unix.MSG_PEEK|unix.MSG_DONTWAIT)
			default:
				offset, _ := unix.Seek(source, 0, io.SeekCurrent)
				n, err = unix.Pread(source, buffer, offset)
			}
			if err == nil && n > 0 {
				n, err = unix.Write(feed, buffer[:n])
			}
			return err
		})
	})
	return n, err
}

// awaitReader returns how much the agent has left unread: nothing, unless it has gone.
// No event says that a pipe is empty, so it looks, and ever more seldom.
func (in *stdin) awaitReader() (unread int) {
	for began, stopped := time.Now(), false; ; {
		_ = tty.Control(in.agents, func(fd int) (err error) {
			unread, err = unix.IoctlGetInt(fd, unreadRequest)
			return err
		})
		if unread == 0 || stopped {
			return unread
		}
		pause := min(time.Since(began)/4, 100*time.Millisecond)
		if pause < time.Millisecond {
			time.Sleep(pause)
		} else {
			stopped = !in.await(pause, in.stop)
		}
	}
}

// await returns when file can be read or the time is up, and reports whether the agent is still there.
func (in *stdin) await(timeout time.Duration, file *os.File) (running bool) {
	_ = tty.Control(in.stop, func(stop int) error {
		return tty.Control(file, func(fd int) error {
			ready := awaitInput(timeout, stop, fd)
			for timeout == never && !ready[0] && !ready[1] { // a signal came
				ready = awaitInput(timeout, stop, fd)
			}
			running = !ready[0]
			return nil
		})
	})
	return running
}

func (in *stdin) report(data []byte) {
	if len(data) == 0 || in.reported > maxInput {
		return
	}
	if in.reported += len(data); in.reported > maxInput {
		in.streams.note(trace.NoteCut)
	} else {
		in.streams.given(trace.Stdin, data)
	}
}

// finish settles accounts with the source, once the agent has gone.
func (in *stdin) finish() {
	switch {
	case in == nil:
	case in.done != nil:
		_ = in.stopper.Close()
		select {
		case <-in.done:
		case <-time.After(drainPatience): // another reader has taken what was offered
		}
	case in.feed == nil && in.kind.IsRegular():
		end, _ := in.source.Seek(0, io.SeekCurrent)
		buffer := make([]byte, inputPart)
		for at := in.start; at < end && in.reported <= maxInput; at += inputPart {
			n, _ := in.source.ReadAt(buffer[:min(inputPart, end-at)], at)
			in.report(buffer[:n])
		}
		in.streams.note(trace.NoteEnd)
	}
}

func (in *stdin) close() {
	if in != nil && in.feed != nil {
		closeAll([]*os.File{in.agents, in.feed, in.stop, in.stopper})
	}
}
