package supervisor

import (
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// drainPatience is how long output may wait for its reader once the user has
// asked the run to end.
const drainPatience = 2 * time.Second

// A Process is a running agent, as the host sees it.
type Process struct {
	supervisor *os.Process
	link       *link
	group      int
	streams    *streams
	signals    chan os.Signal
	stop       sync.Once

	// Only run touches these.
	lastForwarded syscall.Signal
	suspending    bool // we were sent SIGTSTP, and the agent has yet to stop
	agentStopped  bool

	done     chan struct{}
	exitCode int
	err      error
}

// Wait returns the agent's exit code, or 128 plus the signal that killed it,
// once every descendant is gone, all output is relayed and the terminal is
// restored. An error is a failure of ours, never the agent's.
func (p *Process) Wait() (exitCode int, err error) {
	<-p.done
	return p.exitCode, p.err
}

// Stop sends SIGTERM to the agent's process group, and SIGKILL if the agent is
// still there after two seconds. It returns at once. Any goroutine may call it,
// any number of times.
func (p *Process) Stop() {
	p.stop.Do(func() { go p.link.order(order{Stop: true}) })
}

// Notify writes one of playhead's own lines to standard error, whatever mode
// the terminal is in. The line is not tapped, and Tap may call Notify.
func (p *Process) Notify(line string) { p.streams.notify(line) }

// Type passes keys to the agent as if the user had typed them. It does nothing without a keyboard.
func (p *Process) Type(keys []byte) {
	c := p.streams.console
	c.locked(func() {
		if !c.closed {
			c.keyboard.injected = append(c.keyboard.injected, keys...)
			c.keyboard.wake()
		}
	})
}

// KeyMode says how the agent's terminal treats keys just now. It is empty if there is none.
func (p *Process) KeyMode() (mode trace.KeyMode) {
	c := p.streams.console
	c.locked(func() {
		if c.master != nil {
			mode = c.keyMode()
		}
	})
	return mode
}

// Refit gives the agent's terminal the size that the [Driver] now has for it.
func (p *Process) Refit() { p.streams.console.resize() }

// Signal sends one to the agent, as if this process had got it.
func (p *Process) Signal(sig syscall.Signal) {
	p.streams.noteSignal(sig)
	p.link.order(order{Signal: sig})
}

func (p *Process) run() {
	defer close(p.done)
	defer releaseSignals(p.signals)
	p.streams.connect()
	if p.followAgent() {
		_, _ = p.supervisor.Wait()
	} else {
		p.replaceSupervisor()
	}
	p.link.close()
	if err := p.drain(); p.err == nil {
		p.err = err
	}
	p.streams.close()
}

// followAgent passes signals in and stops out, until the supervisor ends.
func (p *Process) followAgent() (exitReported bool) {
	reports := receiveAll[report](p.link)
	for {
		select {
		case sig := <-p.signals:
			p.handle(sig)
		case r, ok := <-reports:
			switch {
			case !ok:
				return exitReported
			case r.StoppedBy != 0:
				p.mirrorStop(r.StoppedBy)
			default:
				p.exitCode, exitReported = r.ExitCode, true
			}
		}
	}
}

func (p *Process) handle(received os.Signal) {
	switch sig, _ := received.(syscall.Signal); sig {
	case syscall.SIGWINCH:
		p.streams.console.resize()
	case syscall.SIGCONT:
		p.resume()
	case syscall.SIGTSTP:
		p.suspending = true
		p.link.order(order{Signal: sig})
	default:
		p.lastForwarded = sig
		p.Signal(sig)
	}
}

// mirrorStop stops the host along with the agent, so that the user's shell sees
// its job stop.
func (p *Process) mirrorStop(sig syscall.Signal) {
	p.agentStopped = true
	console := p.streams.console
	switch {
	case sig != syscall.SIGTTIN && !p.suspending && console.isDriven():
		// The Ctrl-Z was not the user's, and no fg will follow it.
	case sig == syscall.SIGTTIN && console.isJob() && console.inForeground():
		// The user's fg has overtaken the stop.
	case sig == syscall.SIGTTIN && console.isJob():
		p.suspend(sig)
	case p.suspending, console.isJob() && (sig != syscall.SIGSTOP || console.holdsKeyboard()):
		p.suspend(syscall.SIGTSTP)
	default:
		return // whoever stopped the agent will continue it, and not us
	}
	p.resume()
}

func (p *Process) suspend(sig syscall.Signal) {
	p.suspending = false
	target := os.Getpid()
	if p.streams.console.isJob() {
		target = 0 // as the keyboard would: the whole pipeline, and a calling script
	}
	p.streams.console.pause()
	stopUntilContinued(target, sig)
}

func (p *Process) resume() {
	p.streams.console.resume()
	if p.agentStopped {
		p.agentStopped = false
		p.link.order(order{Signal: syscall.SIGCONT})
	}
}

// replaceSupervisor ends what a killed supervisor left behind.
func (p *Process) replaceSupervisor() {
	_ = p.supervisor.Kill() // in case only its messages have failed
	awaitExit(p.supervisor.Pid)
	orphans := orphansOf(p.supervisor.Pid, p.group)
	state, _ := p.supervisor.Wait()
	sweep(orphans)
	p.exitCode = 128 + int(syscall.SIGKILL)
	p.err = fmt.Errorf("the supervisor ended before the agent (%v)", state)
}

// drain relays the output that is left. A pager may take as long as it likes,
// but a reader that has stalled must not make the host deaf to signals.
func (p *Process) drain() error {
	drained := make(chan error, 1)
	go func() { drained <- p.streams.finish() }()
	var deadline <-chan time.Time
	if p.lastForwarded != 0 && p.exitCode == 128+int(p.lastForwarded) {
		deadline = time.After(drainPatience)
	}
	for {
		select {
		case err := <-drained:
			return err
		case <-deadline:
			return nil
		case sig := <-p.signals:
			switch sig {
			case syscall.SIGTSTP:
				stopUntilContinued(os.Getpid(), syscall.SIGTSTP)
			case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT:
				if deadline == nil {
					deadline = time.After(drainPatience)
				}
			}
		}
	}
}
