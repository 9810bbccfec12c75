// Package tty holds what is common to everything that runs a program on a
// pseudo-terminal: [Open] makes the terminal, a [Relay] carries the program's
// output, and [ExitCode] says how it ended.
package tty

import (
	"fmt"
	"os"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Open returns the two ends of a new pseudo-terminal. The master is
// non-blocking, so that closing it ends a read or a write in progress.
func Open(size unix.Winsize) (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	defer blocking.Close()

	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
		master = os.NewFile(uintptr(fd), blocking.Name())
	}
	if err == nil {
		err = Resize(master, size)
	}
	if err != nil {
		_ = master.Close()
		_ = slave.Close()
		return nil, nil, fmt.Errorf("set up a pseudo-terminal: %w", err)
	}
	return master, slave, nil
}

// Resize sets a terminal's size. If that is a change, the kernel sends
// SIGWINCH to the program in its foreground.
func Resize(terminal *os.File, size unix.Winsize) error {
	return Control(terminal, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size)
	})
}

// Control calls use with the file's descriptor. Unlike [os.File.Fd] it is safe
// while another goroutine closes the file, and leaves it non-blocking.
func Control(file syscall.Conn, use func(fd int) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := conn.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		return closed
	}
	return err
}
