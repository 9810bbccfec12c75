package tty

import "syscall"

// ExitCode returns what a shell would put in $?: the program's own code, or
// 128 plus the signal that killed it.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
