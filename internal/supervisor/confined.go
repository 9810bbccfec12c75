package supervisor

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"github.com/playhead/playhead/internal/sandbox"
)

// execStage is the second argument of the process that becomes a sandboxed agent.
const execStage = "exec"

// enter builds the sandbox around the supervisor, and tells the host how that went.
func (c *confinement) enter(host *link) (ok bool) {
	sockets, err := adoptLink(host.takeFile())
	if err == nil {
		err = closeInheritedOnExec()
	}
	if err == nil {
		err = c.step(func(b sandbox.Backend) func(*sandbox.Plan) error { return b.Enter })
	}
	_ = host.send(outcome(err))
	if err == nil {
		go handOutSockets(sockets)
	}
	return err == nil
}

func (c *confinement) step(of func(sandbox.Backend) func(*sandbox.Plan) error) error {
	backend, known := sandbox.ByName(c.Backend)
	if !known {
		return fmt.Errorf("there is no back end named %q", c.Backend)
	}
	if step := of(backend); step != nil {
		return step(c.Plan)
	}
	return nil
}

// closeInheritedOnExec keeps from the agent what the user's shell had open: any
// of it may lead out of the sandbox.
func closeInheritedOnExec() error {
	open, err := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func handOutSockets(host *link) {
	for request := range receiveAll[socketRequest](host) {
		family := syscall.AF_INET
		if request.IPv6 {
			family = syscall.AF_INET6
		}
		syscall.ForkLock.RLock() // until it is closed, so that the agent never has it
		if fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0); err != nil {
			_ = host.send(outcome(err))
		} else {
			socket := os.NewFile(uintptr(fd), "socket")
			_ = host.send(launched{}, socket)
			_ = socket.Close()
		}
		syscall.ForkLock.RUnlock()
	}
}

// forkExec starts the agent by way of this binary. Privileges belong to a
// thread, so only a process that is about to exec can give up all of them.
func (c *confinement) forkExec(request launch, attr *syscall.ProcAttr) (pid int, err error) {
	binary, err := ownBinary()
	if err != nil {
		return 0, err
	}
	stage, theirs, err := newLinkPair()
	if err != nil {
		return 0, err
	}
	defer stage.close()
	attr.Env, attr.Files = nil, append(attr.Files, theirs.Fd())
	pid, err = syscall.ForkExec(binary, []string{os.Args[0], Command, execStage}, attr)
	_ = theirs.Close()
	if err == nil {
		request.Confine = c
		err = stage.send(request)
	}
	if err != nil {
		return 0, errors.New("start the agent in the sandbox: " + err.Error())
	}
	var failure launched
	if stage.receive(&failure) != nil {
		return pid, nil // the exec has closed the socket
	}
	return 0, failure.err(request.Path)
}

// becomeAgent is the life of the exec stage. It returns only if it has failed.
func becomeAgent() int {
	supervisor, err := adoptLink(os.NewFile(3, "link"))
	var request launch
	if err != nil || supervisor.receive(&request) != nil || request.Confine == nil {
		return 2
	}
	err = request.Confine.step(func(b sandbox.Backend) func(*sandbox.Plan) error { return b.Restrict })
	if err == nil {
		err = asShellWould(request.Path, request.Args, func(path string, args []string) error {
			return syscall.Exec(path, args, request.Env)
		})
	}
	_ = supervisor.send(outcome(err))
	return 1
}
