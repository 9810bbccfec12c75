// Package pty runs a program on a pseudo-terminal that several viewers can
// watch and type on.
//
// [Start] returns a [Session], and [Session.Watch] adds a viewer. The program
// never waits for a viewer, and a session's memory is bounded however much the
// program prints.
//
// The session is the program's terminal: it keeps the screen, and answers
// questions such as where the cursor is. Viewers get only what draws, so they
// have nothing to answer, and are never told to write to the clipboard.
package pty

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
	"github.com/playhead/playhead/internal/tty/brisk"
)

// hangUpGrace is how long a program has to end by itself after a hang-up.
const hangUpGrace = 3 * time.Second

// maxAnswers wait for a program that asks and does not read. Later ones are dropped.
const maxAnswers = 64

// Size is a terminal's size in characters. Zero stands for 80 columns, or for
// 24 rows. A terminal has 2 to 1,000 columns, and at most 500 rows.
type Size struct{ Cols, Rows uint16 }

func (s Size) bounded() Size {
	return Size{max(2, min(cmp.Or(s.Cols, 80), 1000)), min(cmp.Or(s.Rows, 24), 500)}
}

func (s Size) window() unix.Winsize { return unix.Winsize{Col: s.Cols, Row: s.Rows} }

// A Session is one program and its terminal. Any goroutine may call its methods.
type Session struct {
	master  *os.File
	keys    *brisk.File // the master
	group   int
	display *display

	ended    chan struct{}
	exitCode int
}

// Start runs cmd as the leader of a new session, with a new terminal as its
// standard input, output and error. The session waits for cmd, so the caller
// must not. When cmd ends, the rest of its process group is killed.
func Start(cmd *exec.Cmd, size Size) (*Session, error) {
	size = size.bounded()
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

	s := &Session{master: master, group: cmd.Process.Pid, display: newDisplay(size), ended: make(chan struct{})}
	s.keys, _ = brisk.Open(master)
	answers := make(chan string, maxAnswers)
	go func() {
		for answer := range answers {
			_, _ = master.WriteString(answer) // fails once the program has ended
		}
	}()
	relay := tty.StartRelay(master, func(output []byte) error {
		if answer := s.display.show(output); answer != "" && len(answers) < maxAnswers {
			answers <- answer
		}
		return nil
	})
	go func() {
		s.exitCode = waitFor(cmd)
		s.signal(syscall.SIGKILL)
		// Held until now, or a program that closed its standard streams would
		// end the relay and be hung up on.
		_ = slave.Close()
		relay.Finish()
		close(answers)
		s.display.end()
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

// Watch adds a viewer, which must be closed.
func (s *Session) Watch() *Viewer { return s.display.watch() }

// Activity is what can be told of a program from its terminal.
type Activity struct {
	Text       uint64 // a sum that changes with the text on the screen
	Alerts     int    // how often it has rung the bell, or asked for a notification
	Prompt     string // the cursor's row, up to the cursor
	Foreground int    // the process group that has the keyboard; 0 if there is none
}

// Activity looks at the terminal as it is now.
func (s *Session) Activity() Activity {
	s.display.mu.Lock()
	glance := s.display.screen.Glance()
	s.display.mu.Unlock()
	activity := Activity{Text: glance.Sum, Alerts: glance.Alerts, Prompt: glance.Prompt}
	_ = tty.Control(s.master, func(fd int) error {
		if group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
			activity.Foreground = group
		}
		return nil
	})
	return activity
}

// Write types p on the terminal. It waits while the program is not reading, and
// never interleaves p with another Write.
func (s *Session) Write(p []byte) (int, error) {
	return s.keys.Write(p)
}

// Resize changes the terminal's size. Once the program has ended it fails, and
// only the screen takes the size.
func (s *Session) Resize(size Size) error {
	size = size.bounded()
	return s.display.resize(size, func() error { return tty.Resize(s.master, size.window()) })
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
