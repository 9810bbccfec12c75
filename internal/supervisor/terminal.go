package supervisor

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
)

// A userTerminal is the terminal that the user sits at.
type userTerminal struct {
	out *os.File
	// in is nil if the keyboard is out of reach. For the controlling terminal it
	// is a file of our own, so that it can be non-blocking without the shell's
	// being so too.
	in          *os.File
	controlling bool
}

// findTerminal returns the user's terminal, whose out is nil if there is none,
// and which of the standard streams lead to it. A stream that leads to some
// other terminal is treated as a file.
func findTerminal(streams [3]*os.File) (t userTerminal, onTerminal [3]bool) {
	var chosen *os.File
	for _, fd := range []int{1, 2, 0} {
		if _, err := getMode(streams[fd]); err != nil {
			continue
		}
		if chosen == nil {
			chosen = streams[fd]
		}
		onTerminal[fd] = sameTerminal(chosen, streams[fd])
	}
	t.out = chosen
	// With every stream redirected, the agent may still ask for /dev/tty.
	if chosen == nil || isControlling(chosen) {
		if own, err := os.OpenFile("/dev/tty", os.O_RDWR|unix.O_NONBLOCK, 0); err == nil {
			t.in, t.controlling = own, true
			if !onTerminal[1] && !onTerminal[2] {
				t.out = own
			}
			return t, onTerminal
		}
	}
	if onTerminal[0] {
		t.in = streams[0]
	}
	return t, onTerminal
}

// FindTerminal reports which of the standard streams lead to the user's terminal,
// whether its keyboard is in reach, and its size.
func FindTerminal(streams [3]*os.File) (onTerminal [3]bool, keyboard bool, size unix.Winsize) {
	t, onTerminal := findTerminal(streams)
	defer t.close()
	if t.out != nil {
		size, _ = t.size() // zeros say that it is unknown
	}
	return onTerminal, t.in != nil, size
}

func sameTerminal(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB) || isControlling(a) && isControlling(b)
}

func isControlling(terminal *os.File) bool {
	_, err := foregroundGroup(terminal)
	return err == nil
}

func foregroundGroup(terminal *os.File) (group int, err error) {
	err = tty.Control(terminal, func(fd int) error {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return group, err
}

// inForeground reports whether job control lets us read and set the terminal.
func (t userTerminal) inForeground() bool {
	group, err := foregroundGroup(t.out)
	return err != nil || group == unix.Getpgrp()
}

func (t userTerminal) size() (size unix.Winsize, err error) {
	err = tty.Control(t.out, func(fd int) error {
		got, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		if err == nil {
			size = *got
		}
		return err
	})
	return size, err
}

func (t userTerminal) close() {
	if t.controlling {
		_ = t.in.Close()
	}
}
