package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/sandbox"
)

// A Sandbox is a supervisor that has built a sandbox around itself, and waits
// for [Start] to give it an agent.
type Sandbox struct {
	Backend sandbox.Backend

	supervisor *os.Process
	link       *link
	started    bool

	asking  sync.Mutex
	sockets *link // on which the supervisor hands out sockets of its network
}

// Confine builds a sandbox. If that cannot be done, the error is a
// [*sandbox.RefusalError]. The supervisor writes to stderr only if it crashes.
// The note is as in a [Spec].
func Confine(backend sandbox.Backend, plan *sandbox.Plan, note string, stderr *os.File) (*Sandbox, error) {
	s := &Sandbox{Backend: backend}
	var err error
	s.supervisor, s.link, err = startSupervisor(note, stderr, func(command *sandbox.Command) error {
		if backend.Launch == nil {
			return nil
		}
		return backend.Launch(plan, command)
	})
	if err != nil {
		err = fmt.Errorf("start a process in it: %w", err)
	} else if err = s.enter(plan); err != nil {
		s.Close()
	}
	if err == nil {
		return s, nil
	}
	if refusal, explained := errors.AsType[*sandbox.RefusalError](err); explained {
		return nil, refusal
	}
	refusal := &sandbox.RefusalError{Step: backend.Name + ": " + err.Error()}
	if backend.Cure != nil {
		refusal.Cure = backend.Cure()
	}
	return nil, refusal
}

func (s *Sandbox) enter(plan *sandbox.Plan) (err error) {
	var theirs *os.File
	if s.sockets, theirs, err = newLinkPair(); err != nil {
		return err
	}
	defer theirs.Close()
	var reply launched
	if err = s.link.send(launch{Confine: &confinement{s.Backend.Name, plan}}, theirs); err == nil {
		err = s.link.receive(&reply)
	}
	if err != nil {
		return errors.New("it ended while it was being built")
	}
	return reply.err("")
}

// Close ends a sandbox that never got an agent. One that did ends with it.
func (s *Sandbox) Close() {
	if s.sockets != nil {
		s.sockets.close()
	}
	if !s.started {
		s.link.close()
		_, _ = s.supervisor.Wait()
	}
}

// Listen opens a port on the sandbox's loopback, any free one for 0, to be
// served from here. Without a network of its own, that loopback is the host's.
func (s *Sandbox) Listen(ctx context.Context, port int) (net.Listener, error) {
	config := net.ListenConfig{Control: s.moveInside}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// Dial connects to a port on the sandbox's loopback, of either family. Any
// goroutine may call it.
func (s *Sandbox) Dial(ctx context.Context, port int) (net.Conn, error) {
	dialer := net.Dialer{Control: s.moveInside}
	conn, err := dialer.DialContext(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		if conn, err := dialer.DialContext(ctx, "tcp6", net.JoinHostPort("::1", strconv.Itoa(port))); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

// moveInside swaps a new socket for one that the supervisor made. A socket
// stays in the network where it was made, whoever binds or connects it.
func (s *Sandbox) moveInside(network, _ string, conn syscall.RawConn) error {
	if !s.Backend.OwnNetwork {
		return nil
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	var reply launched
	err := s.sockets.send(socketRequest{IPv6: network == "tcp6"})
	if err == nil {
		err = s.sockets.receive(&reply)
	}
	if err != nil {
		return errors.New("the sandbox has ended")
	} else if err := reply.err(""); err != nil {
		return err
	}
	inner := s.sockets.takeFile()
	defer inner.Close()
	closed := conn.Control(func(fd uintptr) {
		syscall.ForkLock.RLock() // dup2 clears close-on-exec
		defer syscall.ForkLock.RUnlock()
		if err = unix.Dup2(int(inner.Fd()), int(fd)); err == nil {
			unix.CloseOnExec(int(fd))
			err = unix.SetNonblock(int(fd), true)
		}
	})
	return errors.Join(closed, err)
}
