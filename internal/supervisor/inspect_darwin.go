package supervisor

import (
	"strings"

	"golang.org/x/sys/unix"
)

// inspect returns a process's parent and arguments, or as much as can be seen.
func inspect(pid int) (parent int, args []string) {
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", pid); err == nil {
		parent = int(info.Eproc.Ppid)
	}
	// A count of four bytes, the program's path and some padding precede the arguments.
	if area, err := unix.SysctlRaw("kern.procargs2", pid); err == nil && len(area) > 4 {
		_, rest, _ := strings.Cut(string(area[4:]), "\x00")
		args = strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	}
	return parent, args
}
