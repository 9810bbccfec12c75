package supervisor

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"github.com/playhead/playhead/internal/sandbox"
)

// enter builds the sandbox around the supervisor, and tells the host how that went.
func (c *confinement) enter(host *link) (ok bool) {
	sockets, err := adoptLink(host.takeFile())
	if err == nil {
		err = closeInheritedOnExec()
	}
	if err == nil {
		err = c.step(func(b sandbox.Backend) func(*sandbox.Plan) error { return b.Enter })
	}
	if err == nil {
		err = refuseTracing()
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

// restricted calls start on a thread that has given up its privileges, and that
// ends with the call. Privileges belong to a thread, so the supervisor keeps its
// own. For the moment that this one outlives the fork, the agent can signal it,
// but not trace it: see [refuseTracing].
//
// Executing this binary once more, to give them up there, would add a third to
// the time that a sandbox takes to start.
func (c *confinement) restricted(start func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // for good
		err := c.step(func(b sandbox.Backend) func(*sandbox.Plan) error { return b.Restrict })
		if err == nil {
			err = start()
		}
		result <- err
	}()
	return <-result
}
