// Package brisk reads and writes keystrokes without waking a second thread.
//
// An idle Go process that makes an ordinary system call also wakes the runtime's
// monitor thread, in case the call blocks. That costs more than passing a key on
// does. A call on a non-blocking descriptor cannot block, so on Linux a small
// one is made without telling the runtime. Large ones are made as usual: a busy
// process needs the monitor, which has its goroutines take turns.
package brisk

import (
	"errors"
	"io"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// small is more than a key or its echo, and less than a piece of a flood.
const small = 256

// A Reader reads one non-blocking descriptor. Its zero value is ready.
type Reader struct{ streak int }

// Read is [unix.Read].
func (r *Reader) Read(fd int, p []byte) (n int, err error) {
	if r.streak < small {
		n, err = quietRead(fd, p)
	} else {
		n, err = unix.Read(fd, p)
	}
	if r.streak += n; err != nil {
		r.streak = 0
	}
	return n, err
}

// A File is a non-blocking socket or terminal. One goroutine may read it, and any may write.
type File struct {
	raw    syscall.RawConn
	reader Reader
}

// Open never fails for a file or socket that is open.
func Open(file syscall.Conn) (*File, error) {
	raw, err := file.SyscallConn()
	return &File{raw: raw}, err
}

func (f *File) Read(p []byte) (n int, err error) {
	closed := f.raw.Read(func(fd uintptr) bool {
		for n, err = f.reader.Read(int(fd), p); errors.Is(err, unix.EINTR); {
			n, err = f.reader.Read(int(fd), p)
		}
		return !errors.Is(err, unix.EAGAIN)
	})
	switch {
	case closed != nil:
		return 0, closed
	case err != nil:
		return 0, err
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return n, nil
}

// Write never interleaves p with another Write.
func (f *File) Write(p []byte) (total int, err error) {
	write := unix.Write
	if len(p) < small {
		write = quietWrite
	}
	closed := f.raw.Write(func(fd uintptr) bool {
		for err = nil; total < len(p) && (err == nil || errors.Is(err, unix.EINTR)); {
			var n int
			n, err = write(int(fd), p[total:])
			total += max(n, 0)
		}
		return !errors.Is(err, unix.EAGAIN)
	})
	if closed != nil {
		return total, closed
	}
	return total, err
}

// Conn returns a connection that reads and writes as a [File] does, if it can.
func Conn(conn net.Conn) net.Conn {
	if socket, ok := conn.(syscall.Conn); ok {
		if file, err := Open(socket); err == nil {
			return briskConn{conn, file}
		}
	}
	return conn
}

type briskConn struct {
	net.Conn
	file *File
}

func (c briskConn) Read(p []byte) (int, error)  { return c.file.Read(p) }
func (c briskConn) Write(p []byte) (int, error) { return c.file.Write(p) }
