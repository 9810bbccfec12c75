// Package pty runs a program on a pseudo-terminal that several viewers can
// watch and type on.
//
// [Start] returns a [Session], and [Session.Attach] adds a viewer. The program
// never waits for a viewer, and a session's memory is bounded however much the
// program prints.
package pty

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
)

// hangUpGrace is how long a program has to end by itself after a hang-up.
const hangUpGrace = 3 * time.Second

// Size is a terminal's size in characters. Zero stands for 80 columns, or for
// 24 rows.
type Size struct{ Cols, Rows uint16 }

func (s Size) window() unix.Winsize {
	return unix.Winsize{Col: cmp.Or(s.Cols, 80), Row: cmp.Or(s.Rows, 24)}
}

// A Session is one program and its terminal. Any goroutine may call its methods.
type Session struct {
	master *os.File
	group  int
	output *scrollback

	ended    chan struct{}
	exitCode int
}

// Start runs cmd as the leader of a new session, with a new terminal as its
// standard input, output and error. The session waits for cmd, so the caller
// must not. When cmd ends, the rest of its process group is killed.
func Start(cmd *exec.Cmd, size Size) (*Session, error) {
	master, slave, err := tty.Open(size.window())
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setctty = true, true
	if err := cmd.Start(); err != nil {
		_ = master.Close()
		_ = slave.Close()
		return nil, err
	}

	s := &Session{master: master, group: cmd.Process.Pid, output: newScrollback(), ended: make(chan struct{})}
	relay := tty.StartRelay(master, s.output.add)
	go func() {
		s.exitCode = waitFor(cmd)
		s.signal(syscall.SIGKILL)
		// Held until now, or a program that closed its standard streams would
		// end the relay and be hung up on.
		_ = slave.Close()
		relay.Finish()
		s.output.end()
		close(s.ended)
	}()
	return s, nil
}

func waitFor(cmd *exec.Cmd) (exitCode int) {
	_ = cmd.Wait() // the status says all that the error would
	if cmd.ProcessState == nil {
		return -1 // something else in this process took the status
	}
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	return tty.ExitCode(status)
}

// Attach returns the recent output and then what follows, with [io.EOF] once
// the program has ended and all is read. A reader that falls too far behind
// skips ahead. Closing the reader ends a Read in progress.
//
// A question to the terminal, such as where the cursor is, is left out of the
// recent output if an earlier viewer got it: a second answer would arrive as
// typing.
func (s *Session) Attach() io.ReadCloser {
	return s.output.attach()
}

// Write types p on the terminal. It waits while the program is not reading, and
// never interleaves p with another Write.
func (s *Session) Write(p []byte) (int, error) {
	return s.master.Write(p)
}

// Resize changes the terminal's size. It fails once the program has ended.
func (s *Session) Resize(size Size) error {
	return tty.Resize(s.master, size.window())
}

// Wait waits for the program to end, and returns its exit code, or 128 plus
// the signal that killed it.
func (s *Session) Wait() int {
	<-s.ended
	return s.exitCode
}

// Close sends the program SIGHUP, kills it if it is still there a few seconds
// later, and waits for it to end. The output stays readable.
func (s *Session) Close() error {
	s.signal(syscall.SIGHUP)
	s.signal(syscall.SIGCONT)
	select {
	case <-s.ended:
	case <-time.After(hangUpGrace):
		s.signal(syscall.SIGKILL)
		<-s.ended
	}
	return nil
}

func (s *Session) signal(sig syscall.Signal) {
	select {
	case <-s.ended: // the group's number may be another's by now
	default:
		_ = syscall.Kill(-s.group, sig)
	}
}
