package supervisor

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals returns the signals that a user means for the agent.
//
// One that was ignored at launch is left so, and the agent inherits that. Go
// only lets us know it of SIGHUP (nohup) and SIGINT (& in a script).
func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 32)
	for _, sig := range []os.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGWINCH,
	} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	// Never released: after `2>&1 | head` the host has a recording to finish.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

// releaseSignals gives the signals their usual effect again. SIGTSTP is the
// exception: once it has been caught, Go goes on discarding it.
func releaseSignals(signals chan os.Signal) { signal.Stop(signals) }
