package supervisor

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/tty"
)

// stopGrace is how long an agent has to end by itself after [Process.Stop].
const stopGrace = 2 * time.Second

// Main is the whole life of the supervisor process, and returns its exit code.
func Main() int {
	// The agent's parent-death signal follows the thread that started it.
	runtime.LockOSThread()

	host, err := newLink(os.Stdin)
	if err != nil {
		fmt.Fprintf(os.Stderr, "playhead: %s is for playhead's own use: %v\n", Command, err)
		return 2
	}
	var request launch
	if host.receive(&request) != nil {
		return 1 // the host has given up, and says why
	}

	confined := request.Confine
	if confined != nil {
		if request = (launch{}); !confined.enter(host) || host.receive(&request) != nil {
			return 1
		}
	}

	l := &leader{host: host, sandbox: confined, children: make(chan os.Signal, 1), terminated: make(chan os.Signal, 1)}
	signal.Notify(l.children, syscall.SIGCHLD)
	signal.Notify(l.terminated, syscall.SIGTERM)
	// The agent gets the rest from the host. They are caught rather than
	// ignored, since it would inherit that.
	catchSignals()

	if !l.start(request) {
		return 1
	}
	hostLives := l.supervise()
	if !hostLives {
		l.restoreTerminal()
	}
	sweep(l.remaining)
	if hostLives && host.send(report{ExitCode: l.exitCode}) != nil {
		l.restoreTerminal()
	}
	return 0
}

// A leader is the state of the supervisor, which leads the agent's session.
type leader struct {
	host                 *link
	sandbox              *confinement // nil without one
	children, terminated chan os.Signal

	agent    int // its process id, and its group's
	exited   bool
	exitCode int

	userTerminal *os.File
	mode         *modeChange
	screen       screenReset
}

// supervise obeys the host until the agent or the host ends.
func (l *leader) supervise() (hostLives bool) {
	orders := receiveAll[order](l.host)
	var deadline <-chan time.Time
	stop := func() {
		if deadline == nil {
			deadline = time.After(stopGrace)
			l.signal(syscall.SIGTERM)
			l.signal(syscall.SIGCONT)
		}
	}
	for !l.exited {
		select {
		case <-l.children:
			l.reap()
		case <-l.terminated:
			stop()
		case <-deadline:
			l.signal(syscall.SIGKILL)
			_ = syscall.Kill(l.agent, syscall.SIGKILL) // it may have left its group
		case o, ok := <-orders:
			switch {
			case !ok:
				return false
			case o.Stop:
				stop()
			default:
				l.obey(o)
			}
		}
	}
	return true
}

func (l *leader) obey(o order) {
	switch {
	case o.Mode != nil:
		l.mode = o.Mode
	case o.Screen != nil:
		l.screen = *o.Screen
	case o.Signal == syscall.SIGUSR1, o.Signal == syscall.SIGUSR2:
		// These mean something to one program, and would kill its children.
		_ = syscall.Kill(l.agent, o.Signal)
	case o.Signal != 0:
		l.signal(o.Signal)
	}
}

func (l *leader) signal(sig syscall.Signal) { _ = syscall.Kill(-l.agent, sig) }

// reap collects every child that has ended or stopped, adopted ones too.
func (l *leader) reap() (childrenLeft bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		switch {
		case pid <= 0:
			return err == nil
		case pid != l.agent || l.exited:
		case status.Exited(), status.Signaled():
			l.exited, l.exitCode = true, tty.ExitCode(status)
		default:
			// Go's StopSignal hides SIGSTOP on macOS.
			_ = l.host.send(report{StoppedBy: syscall.Signal(status >> 8 & 0xff)})
		}
	}
}

func (l *leader) remaining() (pids []int, some bool) {
	return leftovers(l.agent, l.reap())
}

// restoreTerminal does what the dead host could not.
func (l *leader) restoreTerminal() {
	if l.mode != nil {
		l.mode.undo(l.userTerminal)
	}
	if l.screen.Sequences != "" {
		// A stalled terminal must not keep the agent alive.
		written := make(chan struct{})
		go func() {
			defer close(written)
			_ = writeAll(l.userTerminal, []byte(l.screen.Sequences))
		}()
		select {
		case <-written:
		case <-time.After(time.Second):
		}
	}
}
