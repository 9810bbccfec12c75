package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
)

// start runs the agent, and tells the host how that went.
func (l *leader) start(request launch) (ok bool) {
	forHost, err := l.spawn(request)
	reply := outcome(err)
	reply.Group = l.agent
	_ = l.host.send(reply, forHost...) // a dead host is noticed at the next receive
	closeAll(forHost)
	return err == nil
}

func (l *leader) spawn(request launch) (forHost []*os.File, err error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	if request.Dir != "" {
		if err := os.Chdir(request.Dir); err != nil {
			return nil, err
		}
	}
	// The agent gets a group of its own under our session. As the session's
	// leader its group would be orphaned, and Ctrl-Z would do nothing.
	attr := &syscall.ProcAttr{Env: request.Env, Sys: &syscall.SysProcAttr{Setpgid: true}}

	var slave *os.File
	if request.Terminal != nil {
		if slave, forHost, err = openSessionTerminal(*request.Terminal); err != nil {
			return nil, err
		}
		defer slave.Close()
		attr.Sys.Foreground, attr.Sys.Ctty = true, int(slave.Fd())
	}
	var passed []*os.File
	for _, onTerminal := range request.OnTerminal {
		stream := slave
		if !onTerminal {
			stream = l.host.takeFile()
			passed = append(passed, stream)
		}
		attr.Files = append(attr.Files, stream.Fd())
	}
	defer closeAll(passed)
	l.userTerminal = l.host.takeFile()

	start := func() (err error) {
		l.agent, err = forkExec(request.Path, request.Args, attr)
		return err
	}
	if l.sandbox != nil {
		err = l.sandbox.restricted(start) // in a PID namespace, all dies with us
	} else {
		dieWithParent(attr.Sys)
		err = start()
	}
	if err != nil {
		return nil, err
	}
	return forHost, nil
}

// openSessionTerminal gives our session a new controlling terminal.
func openSessionTerminal(setup terminalSetup) (slave *os.File, forHost []*os.File, err error) {
	master, slave, err := tty.Open(setup.Size)
	if err != nil {
		return nil, nil, err
	}
	probe, err := os.OpenFile(slave.Name(), os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err == nil {
		err = setMode(slave, setup.Mode)
	}
	if err == nil {
		err = unix.IoctlSetInt(int(slave.Fd()), unix.TIOCSCTTY, 0)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("set up the agent's terminal: %w", err)
	}
	return slave, []*os.File{master, probe}, nil
}

// forkExec starts a program as a shell would: a text file with no #! line is a
// shell script.
func forkExec(path string, args []string, attr *syscall.ProcAttr) (pid int, err error) {
	pid, err = syscall.ForkExec(path, args, attr)
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		shellArgs := append([]string{"sh", "--", path}, args[min(1, len(args)):]...)
		pid, err = syscall.ForkExec("/bin/sh", shellArgs, attr)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return 0, &execError{path, errno}
	}
	return pid, err
}

func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	n, _ := file.Read(head)
	firstLine, _, _ := bytes.Cut(head[:n], []byte("\n"))
	return bytes.IndexByte(firstLine, 0) < 0
}

// An execError says why a program could not be run.
type execError struct {
	path  string
	errno syscall.Errno
}

func (e *execError) Error() string { return e.path + ": " + e.errno.Error() }

// Is sorts every cause into a shell's two: not found, and not runnable.
func (e *execError) Is(target error) bool {
	if e.errno == syscall.ENOENT || e.errno == syscall.ENOTDIR {
		return target == fs.ErrNotExist
	}
	return target == fs.ErrPermission
}
