package supervisor

import (
	"os"
	"syscall"
)

// macOS has neither a subreaper nor a parent-death signal. All that can be
// found again is the agent's process group.

func ownBinary() (string, error) { return os.Executable() }

func adoptOrphans() error { return nil }

func dieWithParent(*syscall.SysProcAttr) {}

func refuseTracing() error { return nil }

func awaitExit(int) {}

func leftovers(group int, _ bool) (pids []int, some bool) {
	return []int{-group}, syscall.Kill(-group, 0) == nil
}

func orphansOf(_, group int) func() (pids []int, some bool) {
	return func() ([]int, bool) { return leftovers(group, false) }
}
