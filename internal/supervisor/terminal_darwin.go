package supervisor

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getModeRequest = unix.TIOCGETA
	setModeRequest = unix.TIOCSETA
	unreadRequest  = 0x4004667f // FIONREAD
	disabledKey    = 0xff
	// A pipe cannot be looked into here, so the agent gets it as it is, and unrecorded.
	canPeek = false
)

func copyPipe(_, _, _ int) (int, error) { return 0, unix.ENOTSUP }

// hasWaitingReader cannot be known here. So the agent gets typed lines only if
// the terminal is its standard input, or it changes the terminal's mode.
func hasWaitingReader(*os.File) bool { return false }

// awaitInput uses select, since poll does not work on /dev/tty here.
func awaitInput(timeout time.Duration, fds ...int) (ready []bool) {
	var set unix.FdSet
	for _, fd := range fds {
		set.Set(fd)
	}
	var limit *unix.Timeval
	if timeout >= 0 {
		limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
	}
	_, err := unix.Select(unix.FD_SETSIZE, &set, nil, nil, limit)
	for _, fd := range fds {
		ready = append(ready, err == nil && set.IsSet(fd))
	}
	return ready
}

// stopUntilContinued has to use SIGSTOP, since Go keeps its handler for SIGTSTP.
// In the group that leads the session there is no shell to continue us.
func stopUntilContinued(target int, _ syscall.Signal) {
	if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
		return
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if unix.Kill(target, syscall.SIGSTOP) == nil {
		<-continued
	}
}
