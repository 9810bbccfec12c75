package supervisor

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
)

const (
	getModeRequest = unix.TCGETS
	setModeRequest = unix.TCSETS
	unreadRequest  = unix.TIOCINQ
	disabledKey    = 0
	canPeek        = true
)

// copyPipe copies from one pipe to another, and takes nothing out of the first.
func copyPipe(from, to, most int) (int, error) {
	n, err := unix.Tee(from, to, most, unix.SPLICE_F_NONBLOCK)
	return int(n), err
}

// hasWaitingReader reports whether a process is blocked in a read of the
// terminal. Such a process holds the terminal's read lock, so that even an empty
// non-blocking read is refused.
func hasWaitingReader(probe *os.File) bool {
	return errors.Is(tty.Control(probe, func(fd int) error {
		_, err := unix.Read(fd, nil)
		return err
	}), unix.EAGAIN)
}

// awaitInput waits until one of fds can be read or is hung up, and says which.
// A negative timeout never expires.
func awaitInput(timeout time.Duration, fds ...int) (ready []bool) {
	polled := make([]unix.PollFd, len(fds))
	for i, fd := range fds {
		polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	_, _ = unix.Poll(polled, int(timeout.Milliseconds()))
	for _, fd := range polled {
		ready = append(ready, fd.Revents != 0)
	}
	return ready
}

// stopUntilContinued sends a job-control signal to target, which is this process
// or its group, and returns when we run again. With no shell to continue us the
// kernel discards the signal, and it returns at once; SIGSTOP would hang there.
func stopUntilContinued(target int, sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// os/signal cannot bring back the default action. All zeros mean SIG_DFL.
	var defaultAction, goAction [8]uint64
	swapAction(sig, &defaultAction, &goAction)
	defer swapAction(sig, &goAction, nil)

	// Any thread may take the signal, while this one runs on. So this one gets a
	// copy, held back until the signal is sent. SIGCONT clears the copy, which
	// makes for exactly one stop.
	var held, before unix.Sigset_t
	held.Val[0] = 1 << (sig - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &held, &before)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
	_ = unix.Kill(target, sig)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}

func swapAction(sig syscall.Signal, action, previous *[8]uint64) {
	const maskSize = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(previous)), maskSize, 0, 0)
}
