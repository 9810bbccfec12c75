package terminal

import (
	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/supervisor"
)

// Without cgo, macOS does not show another process's descriptors. So a screen
// that stands still counts as waiting.

func peerOf(socket int) (pid int, err error) {
	return unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}

func nameOf(pid int) string {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(process.Proc.P_comm[:])
}

func takesKeys(int) bool { return true }

func anyListens(supervisor.Family, string, int) bool { return true }

func innerShell(supervisor.Family) (shell, foreground int) { return 0, 0 }
