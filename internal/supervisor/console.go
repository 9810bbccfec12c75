package supervisor

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty"
)

// A console joins the user's terminal to the agent's.
//
// When it holds the keyboard, the user's terminal is raw and the agent's does
// all the editing and signalling. It holds it throughout if standard input and
// output are both the terminal. Otherwise there may be a pager or a prompt
// elsewhere in the pipeline, so it holds it only while the agent has turned off
// line editing, and for the rest passes on whole lines. In the background it
// leaves the keyboard alone.
//
// A run without a terminal has a nil console, on which the methods that
// [Process] and [streams] call do nothing.
type console struct {
	user      userTerminal
	setup     terminalSetup
	isStdin   bool // the terminal is the agent's standard input
	exclusive bool // and its standard output
	link      *link
	streams   *streams
	screen    *screen

	master, probe *os.File // the two ends of the agent's terminal
	output        *relay
	keyboard      *keyboard

	floor sync.Mutex // a question holds it to keep the agent's output back

	mu           sync.Mutex
	question     *question
	held         *modeChange // nil unless we hold the keyboard
	paused       bool
	closed       bool
	wantedAtStop bool // the agent had line editing off when it last stopped
	size         unix.Winsize
	sizeMatters  bool // the agent has a stream on the terminal, or has written to it
}

func newConsole(user userTerminal, s *streams) (*console, error) {
	onTerminal, link := s.onTerminal, s.link
	c := &console{
		user: user, link: link, streams: s,
		isStdin:     onTerminal[0],
		exclusive:   onTerminal[0] && onTerminal[1],
		sizeMatters: onTerminal != [3]bool{},
		screen:      &screen{terminal: user.out, link: link},
	}
	var err error
	if c.setup.Mode, err = getMode(user.out); err == nil {
		c.setup.Size, err = c.wantedSize()
	}
	if err == nil {
		c.keyboard, err = newKeyboard(c)
	}
	if err != nil {
		user.close()
		return nil, err
	}
	c.size = c.setup.Size
	if !user.inForeground() || !c.exclusive && c.setup.Mode.Lflag&unix.ICANON == 0 {
		c.setup.Mode = cooked(c.setup.Mode) // what we read is another program's mode
	}
	return c, nil
}

func (c *console) connect(master, probe *os.File) {
	c.mu.Lock()
	c.master, c.probe = master, probe
	if c.sizeMatters {
		c.recordSize()
	}
	c.follow()
	c.mu.Unlock()
	c.output = c.streams.startRelay(master, c.show)
	c.keyboard.start()
}

func (c *console) show(data []byte) error {
	c.mu.Lock()
	if !c.sizeMatters {
		c.sizeMatters = true
		c.recordSize()
	}
	if !c.exclusive || c.held == nil {
		c.follow() // echo must be off before "Password:" appears
	}
	c.mu.Unlock()
	c.streams.record(trace.Terminal, data)
	c.floor.Lock()
	defer c.floor.Unlock()
	return c.screen.show(data)
}

// follow brings the user's terminal in line with the agent's, and with job
// control. The caller holds mu.
func (c *console) follow() {
	if c.paused || c.closed {
		return
	}
	c.copySize()
	switch {
	case c.user.in == nil:
	case !c.user.inForeground():
		c.held = nil // the terminal is the shell's, and so is its mode
	case !c.exclusive && c.question == nil && !c.agentWantsKeys():
		c.release()
	case c.held == nil:
		c.hold()
	}
}

func (c *console) agentWantsKeys() bool {
	mode, err := getMode(c.master)
	return err == nil && c.setup.Mode.Lflag&^mode.Lflag&lineEditing != 0
}

func (c *console) hold() {
	before, err := getMode(c.user.out)
	if err != nil {
		return
	}
	change := &modeChange{From: before, To: rawInput(before)}
	if c.exclusive { // else others in the pipeline still need their newlines translated
		change.To.Oflag &^= unix.OPOST
	}
	c.link.order(order{Mode: change})
	c.keyboard.saveTypeAhead(before)
	if setMode(c.user.out, change.To) == nil {
		c.held = change
	}
	c.keyboard.wake()
}

func (c *console) release() {
	if c.held != nil && c.user.inForeground() {
		c.held.undo(c.user.out)
	}
	c.held = nil
}

// wantedSize is the user's, or a driver's. That keeps any more rows that the
// user has, since their terminal may report the cursor to be in one of them.
func (c *console) wantedSize() (unix.Winsize, error) {
	size, err := c.user.size()
	if cols, rows := c.drivenSize(); cols > 0 {
		if c.streams.standIn == nil {
			rows = max(rows, int(size.Row))
		}
		return unix.Winsize{Col: uint16(cols), Row: uint16(rows)}, err
	}
	return size, err
}

func (c *console) drivenSize() (cols, rows int) {
	if c == nil || c.streams.driver == nil {
		return 0, 0
	}
	return c.streams.driver.Size()
}

// isDriven reports whether the keys are not the user's.
func (c *console) isDriven() bool {
	cols, _ := c.drivenSize()
	return cols > 0
}

// keyMode says how the agent's terminal treats keys just now.
func (c *console) keyMode() trace.KeyMode {
	switch mode, err := getMode(c.master); {
	case err != nil || mode.Lflag&(unix.ICANON|unix.ECHO) == unix.ICANON:
		return trace.Hidden
	case mode.Lflag&unix.ICANON != 0:
		return trace.ByLine
	}
	return trace.ByKey
}

func (c *console) copySize() {
	size, err := c.wantedSize()
	if err != nil || size == c.size {
		return
	}
	c.size = size
	if c.sizeMatters {
		c.recordSize() // ahead of the redrawing that it causes
	}
	_ = tty.Resize(c.master, size)
}

func (c *console) recordSize() {
	if c.size.Col > 0 && c.size.Row > 0 {
		c.streams.record(trace.Resize, fmt.Appendf(nil, "%dx%d", c.size.Col, c.size.Row))
	}
}

// locked runs do under mu, if there is a console.
func (c *console) locked(do func()) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		do()
	}
}

func (c *console) resize() {
	c.locked(func() {
		if c.master != nil {
			c.follow()
		}
	})
}

// isJob reports whether the terminal's job control applies to us.
func (c *console) isJob() bool { return c != nil && c.user.controlling }

func (c *console) inForeground() bool { return c != nil && c.user.inForeground() }

func (c *console) holdsKeyboard() (holds bool) {
	c.locked(func() { holds = c.held != nil })
	return holds
}

// pause hands the terminal back, after whatever the agent wrote as it stopped.
func (c *console) pause() {
	if c == nil {
		return
	}
	c.output.Flush()
	c.locked(func() {
		c.paused, c.wantedAtStop = true, c.agentWantsKeys()
		c.release()
	})
}

func (c *console) resume() {
	c.locked(func() {
		c.paused = false
		if c.held != nil && !c.held.inEffect(c.user.out) {
			c.held = nil // SIGSTOP gave us no chance to pause, and the shell reset the mode
		}
		c.follow()
		c.keyboard.wake()
	})
}

// finish shows the rest of the output, and restores the terminal.
func (c *console) finish() {
	if c == nil {
		return
	}
	c.locked(func() { c.paused = true }) // keys from now on are the shell's
	c.output.Finish()
	c.screen.reset()
	c.locked(c.release)
}

func (c *console) close() {
	c.locked(func() {
		c.closed = true
		c.release()
		c.keyboard.close()
		_ = c.probe.Close()
		c.user.close()
	})
}
