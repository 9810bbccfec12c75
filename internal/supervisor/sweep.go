package supervisor

import (
	"syscall"
	"time"
)

const sweepInterval = 5 * time.Millisecond

// sweep ends the processes that remaining lists, and returns as soon as there
// are none. A list can miss a process that is just being forked, so remaining
// says separately whether some are left.
func sweep(remaining func() (pids []int, some bool)) {
	for _, step := range []struct {
		signals  []syscall.Signal
		patience time.Duration
	}{
		// A moment for those that end by themselves, as tee does in
		// `exec > >(tee log)`, with the agent's last words still in hand.
		{nil, 100 * time.Millisecond},
		{[]syscall.Signal{syscall.SIGTERM, syscall.SIGCONT}, time.Second},
		// What survives this is another user's, or stuck in the kernel.
		{[]syscall.Signal{syscall.SIGKILL}, 3 * time.Second},
	} {
		signalled := map[int]bool{}
		for start := time.Now(); time.Since(start) < step.patience; time.Sleep(sweepInterval) {
			pids, some := remaining()
			if !some {
				return
			}
			for _, pid := range pids {
				if !signalled[pid] {
					signalled[pid] = true
					for _, sig := range step.signals {
						_ = syscall.Kill(pid, sig)
					}
				}
			}
		}
	}
}
