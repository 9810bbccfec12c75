package runner

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// An InterruptError means that a signal came before the agent was started, or ended a series of runs.
type InterruptError struct {
	Signal syscall.Signal
	midway bool
}

func (e *InterruptError) Error() string {
	if e.midway {
		return "stopped: " + e.Signal.String()
	}
	return "nothing was run: " + e.Signal.String()
}

// UntilInterrupt returns a context for a series of runs. A signal that would end
// this process ends that instead, with an [*InterruptError] as its cause.
func UntilInterrupt(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	held := holdInterrupts()
	go func() {
		select {
		case sig := <-held:
			number, _ := sig.(syscall.Signal)
			cancel(&InterruptError{number, true})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		held.release()
		cancel(nil)
	}
}

// ExitCode returns the code that a shell gives for the signal.
func (e *InterruptError) ExitCode() int { return 128 + int(e.Signal) }

// An interrupts holds back the signals that would end this process while it has a
// stage to remove, or a checkout to put back. A running agent gets them as ever.
type interrupts chan os.Signal

func holdInterrupts() interrupts {
	held := make(interrupts, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(held, sig)
		}
	}
	return held
}

// check returns an [*InterruptError] if one has come.
func (held interrupts) check() error {
	select {
	case sig := <-held:
		number, _ := sig.(syscall.Signal)
		return &InterruptError{Signal: number}
	default:
		return nil
	}
}

func (held interrupts) release() { signal.Stop(held) }
