package brisk

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func quietRead(fd int, p []byte) (int, error)  { return quietly(unix.SYS_READ, fd, p) }
func quietWrite(fd int, p []byte) (int, error) { return quietly(unix.SYS_WRITE, fd, p) }

func quietly(call uintptr, fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
