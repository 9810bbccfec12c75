package supervisor

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/sandbox"
)

// A launch is the host's first message. With it come the agent's standard
// streams that are not terminals, in order, and then the user's terminal if
// there is one.
type launch struct {
	Path, Dir  string
	Args, Env  []string
	OnTerminal [3]bool // by descriptor
	Terminal   *terminalSetup

	// Confine makes this a request for a sandbox, with which comes the link for
	// socket requests. The launch itself follows.
	Confine *confinement
}

// A confinement is a sandbox, as the supervisor is told of it.
type confinement struct {
	Backend string
	Plan    *sandbox.Plan
}

// A socketRequest asks for a TCP socket in the sandbox's network.
type socketRequest struct{ IPv6 bool }

// A terminalSetup is how the agent's terminal starts out.
type terminalSetup struct {
	Mode unix.Termios
	Size unix.Winsize
}

// launched answers any request. If the agent has a terminal, its master and a
// non-blocking slave come with it.
type launched struct {
	Group     int           // the agent's process group
	ExecErrno syscall.Errno // why the program could not be run
	Refusal   *sandbox.RefusalError
	Failure   string // what else went wrong
}

func outcome(err error) (reply launched) {
	if failed, isExec := errors.AsType[*execError](err); isExec {
		reply.ExecErrno = failed.errno
	} else if !errors.As(err, &reply.Refusal) && err != nil {
		reply.Failure = err.Error()
	}
	return reply
}

// err undoes outcome.
func (l launched) err(program string) error {
	switch {
	case l.Refusal != nil:
		return l.Refusal
	case l.Failure != "":
		return errors.New(l.Failure)
	case l.ExecErrno != 0:
		return &execError{program, l.ExecErrno}
	}
	return nil
}

// An order is any later message from the host. One field is set.
type order struct {
	Signal syscall.Signal
	Stop   bool
	// What to undo on the user's terminal if the host dies.
	Mode   *modeChange
	Screen *screenReset
}

// A screenReset holds the control sequences that put the screen back.
type screenReset struct{ Sequences string }

// A report is any later message from the supervisor.
type report struct {
	StoppedBy syscall.Signal // if 0, the agent and all that it started are gone
	ExitCode  int
}
