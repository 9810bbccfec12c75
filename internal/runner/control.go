package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/termtext"
)

// Exit codes for an agent that never gave its own, as a shell or env has them.
const (
	ExitFailure    = 125 // playhead's own
	exitUnrunnable = 126
	exitNotFound   = 127
)

// ExitCode returns the code that a shell gives for the same failure.
func (e *StartError) ExitCode() int {
	if errors.Is(e.Err, fs.ErrNotExist) {
		return exitNotFound
	}
	return exitUnrunnable
}

// A control lets the parts of a run reach the agent's process, which is
// started after them and may call on them at once.
type control struct {
	held    interrupts                // nil without a stage
	started func(*supervisor.Process) // may be set before run
	hear    func(message string)      // nil for the agent's standard error

	mu      sync.Mutex
	process *supervisor.Process
	warned  map[string]bool
}

// run starts the agent, and returns its exit code once all of it is gone.
func (c *control) run(spec supervisor.Spec) (int, error) {
	if interrupt, came := errors.AsType[*InterruptError](c.held.check()); came {
		return interrupt.ExitCode(), interrupt
	}
	c.mu.Lock()
	process, err := supervisor.Start(spec)
	c.process, c.warned = process, map[string]bool{}
	c.mu.Unlock()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		failure := &StartError{spec.Args[0], err}
		return failure.ExitCode(), failure
	} else if err != nil {
		return ExitFailure, err
	}
	if c.started != nil {
		c.started(process)
	}
	// People end an agent with Ctrl-C after Ctrl-C, and the last must not cut
	// short the storing of the run. Asked for sooner, it would undo a nohup.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	return process.Wait()
}

// warn tells the person something, once.
func (c *control) warn(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process == nil || c.warned[message] {
		return
	}
	if c.warned[message] = true; c.hear != nil {
		c.hear(message)
	} else {
		c.process.Notify("playhead: " + termtext.Escape(message))
	}
}

// tell is for what the person must hear whether or not the agent has started.
func (c *control) tell(message string) {
	c.mu.Lock()
	started := c.process != nil
	c.mu.Unlock()
	if started {
		c.warn(message)
	} else {
		sayNow(message)
	}
}

// sayNow tells the person something while no agent has the terminal.
func sayNow(message string) { fmt.Fprintln(os.Stderr, "playhead: "+termtext.Escape(message)) }

// running returns the agent's process, or nil before it has started.
func (c *control) running() *supervisor.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process
}

func (c *control) typeKeys(keys []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process != nil {
		c.process.Type(keys)
	}
}

func (c *control) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process != nil {
		c.process.Stop()
	}
}
