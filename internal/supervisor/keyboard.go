package supervisor

import (
	"bytes"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty"
)

const (
	// Nothing announces that the agent has changed its terminal's mode, or that
	// fg has brought a running job forward. So we look, unless the console is
	// exclusive and in the foreground.
	recheckInterval = 40 * time.Millisecond
	never           = -time.Second
)

// A keyboard passes what the user types to the agent's terminal. The console's
// lock guards its fields.
type keyboard struct {
	console          *console
	wakeups, wakeEnd *os.File // a pipe that interrupts the wait for keys
	started          bool

	buffer   []byte
	pending  []byte // read, and not yet passed on
	injected []byte // likewise, from Process.Type
	midLine  bool   // the last line that was read had no end
	sentTTIN bool   // since we were last in the foreground
}

func newKeyboard(c *console) (*keyboard, error) {
	wakeups, wakeEnd, err := os.Pipe()
	return &keyboard{console: c, wakeups: wakeups, wakeEnd: wakeEnd, buffer: make([]byte, 4096)}, err
}

func (k *keyboard) start() {
	if k.started = k.console.user.in != nil; k.started {
		go k.run()
	}
}

func (k *keyboard) wake() {
	_ = tty.Control(k.wakeEnd, func(fd int) error {
		_, err := unix.Write(fd, []byte{0})
		return err
	})
}

func (k *keyboard) close() {
	_ = k.wakeEnd.Close()
	if !k.started {
		_ = k.wakeups.Close()
	}
}

func (k *keyboard) run() {
	defer k.wakeups.Close()
	c := k.console
	for idle := false; ; {
		c.mu.Lock()
		mode, err := getMode(c.user.out)
		if c.closed || err != nil {
			hungUp := !c.closed
			c.mu.Unlock()
			if hungUp {
				c.streams.noteSignal(syscall.SIGHUP)
			}
			// If the user's terminal has hung up, so does the agent's.
			_ = c.master.Close()
			return
		}
		c.follow()
		listening := k.collect(mode, idle)
		keys, injected, asked := k.pending, k.injected, c.question
		k.pending, k.injected = nil, nil
		timeout := recheckInterval
		if c.exclusive && listening {
			timeout = never
		}
		c.mu.Unlock()

		if asked != nil && len(keys) > 0 {
			var echo string
			echo, keys = asked.take(keys)
			c.screen.echoKeys(echo)
		}
		if driver := c.streams.driver; driver != nil && len(keys) > 0 {
			keys = driver.Divert(keys)
		}
		k.send(injected)
		k.send(keys)
		idle = k.await(listening, timeout)
	}
}

// send reads the mode first, since a password's Enter brings the echo back.
func (k *keyboard) send(keys []byte) {
	if c := k.console; len(keys) > 0 {
		c.streams.backlog.add(Input{Stream: trace.Keys, Data: keys, Mode: c.keyMode()})
		_, _ = c.master.Write(keys)
		c.streams.catchUp()
	}
}

// collect reads the keys that are the agent's, and reports whether the next
// ones would be too.
func (k *keyboard) collect(mode unix.Termios, idle bool) (listening bool) {
	c := k.console
	if c.paused {
		return false
	}
	if !c.user.inForeground() {
		if idle { // not at once: `kill %1` continues us only so that the agent can end
			k.stopAgentIfItNeedsKeys()
		}
		return false
	}
	k.sentTTIN = false
	if c.held != nil {
		keys, _ := k.read()
		k.pending = append(k.pending, keys...)
		return true
	}
	// Without line editing the keys are a pager's, and without echo a password
	// prompt's. An agent that waits in poll cannot be seen to be reading.
	mayBeReading := c.isStdin && mode.Lflag&unix.ECHO != 0
	if mode.Lflag&unix.ICANON == 0 || !mayBeReading && !hasWaitingReader(c.probe) {
		return false
	}
	k.readLine(mode)
	return true
}

// stopAgentIfItNeedsKeys does what the kernel does to a background job.
func (k *keyboard) stopAgentIfItNeedsKeys() {
	c := k.console
	if !k.sentTTIN && (hasWaitingReader(c.probe) || c.agentWantsKeys() && !c.wantedAtStop) {
		k.sentTTIN = true
		c.link.order(order{Signal: syscall.SIGTTIN})
	}
}

// saveTypeAhead reads the lines that wait in a terminal about to be made raw,
// which would turn each Ctrl-D among them into a NUL.
func (k *keyboard) saveTypeAhead(mode unix.Termios) {
	if mode.Lflag&unix.ICANON == 0 {
		return
	}
	literal := mode
	literal.Cc[unix.VEOF] = disabledKey // for one that is typed just now
	if setMode(k.console.user.out, literal) != nil {
		return
	}
	// Bounded, because a terminal that has hung up gives ends of file forever.
	for range len(k.buffer) {
		if !k.readLine(mode) {
			return
		}
	}
}

// readLine reads one line from a terminal that has already edited and echoed it.
func (k *keyboard) readLine(mode unix.Termios) (ok bool) {
	c := k.console
	line, ok := k.read()
	if !ok {
		return false
	}
	if len(line) == 0 {
		endOfFile := c.setup.Mode.Cc[unix.VEOF]
		if k.midLine { // the first only ends the line
			k.pending = append(k.pending, endOfFile)
		}
		k.pending = append(k.pending, endOfFile)
	} else if agent, err := getMode(c.master); err == nil && agent.Lflag&mode.Lflag&unix.ECHO != 0 {
		c.screen.skipEcho(bytes.ReplaceAll(line, []byte("\n"), []byte("\r\n")))
	}
	k.pending = append(k.pending, line...)
	k.midLine = len(line) > 0 && line[len(line)-1] != '\n'
	return true
}

// read returns what can be read without waiting. Empty but ok is an end of file.
func (k *keyboard) read() (keys []byte, ok bool) {
	err := tty.Control(k.console.user.in, func(fd int) error {
		if !awaitInput(0, fd)[0] {
			return unix.EAGAIN
		}
		n, err := unix.Read(fd, k.buffer)
		keys = k.buffer[:max(n, 0)]
		return err
	})
	return keys, err == nil
}

// await returns at a wake-up, at the timeout, or at a key if we are listening.
func (k *keyboard) await(listening bool, timeout time.Duration) (timedOut bool) {
	start := time.Now()
	_ = tty.Control(k.wakeups, func(wakeups int) error {
		return tty.Control(k.console.user.in, func(in int) error {
			fds := []int{wakeups}
			if listening {
				fds = append(fds, in)
			}
			if awaitInput(timeout, fds...)[0] {
				_, _ = unix.Read(wakeups, make([]byte, 64))
				start = time.Now()
			}
			return nil
		})
	})
	return time.Since(start) >= recheckInterval
}
