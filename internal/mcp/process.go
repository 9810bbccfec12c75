package mcp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// setupPrefix starts the ids under which a late server gets the client's handshake.
const setupPrefix = "playhead-setup-"

// drainPatience is how long a stopped server's output is read, if a child of its still holds that open.
const drainPatience = 200 * time.Millisecond

// A process is a wrapped server, which may never be started.
type process struct {
	command []string
	env     []string

	mu      sync.Mutex // held for a start, so that nothing overtakes the handshake, and for each write
	input   io.WriteCloser
	current atomic.Pointer[os.Process]

	asked     atomic.Bool // to stop
	signalled chan struct{}
	once      sync.Once
}

func (p *process) isStarted() bool { return p.current.Load() != nil }

// start starts the server unless it runs, and gives it what it has missed. If it
// fails in that, it may be tried again, and exited is not called.
func (p *process) start(missed func() []message, heard func(line []byte), exited func(code int, asked bool)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.input != nil {
		return nil
	}
	greeted := make(chan struct{}, 1)
	ended, err := p.launch(func(line []byte) {
		if !isSetupResponse(line) {
			heard(line)
		} else if len(greeted) == 0 {
			greeted <- struct{}{}
		}
	})
	if err != nil {
		return err
	}
	for n, m := range missed() {
		_, _ = p.input.Write(append(slices.Clip(m.asSetup(n)), '\n')) // if it has died, ended says how
		if m.method != methodInitialize {
			continue
		}
		select {
		case <-greeted:
		case code := <-ended:
			p.input = nil
			p.current.Store(nil)
			return fmt.Errorf("%s exited with %d as it started", p.command[0], code)
		}
	}
	go func() { exited(<-ended, p.asked.Load()) }()
	return nil
}

// launch returns what gets the exit code, once all the output has been heard. It needs mu.
func (p *process) launch(heard func(line []byte)) (<-chan int, error) {
	if len(p.command) == 0 {
		return nil, errors.New("it is not configured here")
	}
	cmd := exec.Command(p.command[0], p.command[1:]...) //nolint:noctx // the client decides when it ends
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user put that folder on PATH
	}
	// Its own pipe, which Wait does not close: a launcher may exit and leave the server running.
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr = p.env, theirs, os.Stderr
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	p.input = input
	p.current.Store(cmd.Process)
	drained, ended := make(chan struct{}), make(chan int, 1)
	go func() {
		defer close(drained)
		defer output.Close()
		eachLine(output, heard)
	}()
	go func() {
		state, err := cmd.Process.Wait()
		select {
		case <-drained:
		case <-p.signalled:
			_ = output.SetReadDeadline(time.Now().Add(drainPatience))
			<-drained
		}
		_ = input.Close()
		ended <- exitCodeOf(state, err)
	}()
	return ended, nil
}

func isSetupResponse(line []byte) bool {
	m := newMessage(line)
	return m.isResponse() && strings.HasPrefix(m.id.Str, setupPrefix)
}

// asSetup returns a message that the recording has answered, to be sent again.
// A listen keeps its id, by which the client knows its notifications.
func (m message) asSetup(n int) []byte {
	if m.method == methodListen {
		return m.raw
	}
	return m.with("id", strconv.Quote(setupPrefix+strconv.Itoa(n))).raw
}

// write drops a line if there is no server.
func (p *process) write(line []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.input != nil {
		_, _ = p.input.Write(line) // its exit says more
	}
}

// closeInput asks the server to stop, and reports whether there is one.
func (p *process) closeInput() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked.Store(true); p.input != nil {
		_ = p.input.Close()
	}
	return p.input != nil
}

// signal passes one on, and reports whether there is a server to take it.
func (p *process) signal(received os.Signal) bool {
	p.asked.Store(true)
	p.once.Do(func() { close(p.signalled) })
	server := p.current.Load()
	if server != nil {
		_ = server.Signal(received) // it may have just ended
	}
	return server != nil
}

func exitCodeOf(state *os.ProcessState, err error) int {
	if err != nil {
		return 1
	}
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return exitCodeFor(status.Signal())
	}
	return state.ExitCode()
}

func exitCodeFor(received os.Signal) int {
	number, _ := received.(syscall.Signal)
	return 128 + int(number)
}
