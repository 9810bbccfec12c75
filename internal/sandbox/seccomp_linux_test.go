package sandbox

import (
	"errors"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Each call has arguments that make it fail harmlessly, and for another reason.
func TestFilterDeniesWhatNamespacesLeaveOpen(t *testing.T) {
	const noFile = ^uintptr(0)
	calls := map[string]struct {
		number, first, second uintptr
		filtered              unix.Errno
	}{
		"TIOCSTI":                 {unix.SYS_IOCTL, noFile, unix.TIOCSTI, unix.EPERM},
		"TIOCSTI, with high bits": {unix.SYS_IOCTL, noFile, noFile&^0xffffffff | unix.TIOCSTI, unix.EPERM},
		"TIOCLINUX":               {unix.SYS_IOCTL, noFile, unix.TIOCLINUX, unix.EPERM},
		"another ioctl":           {unix.SYS_IOCTL, noFile, unix.TIOCGWINSZ, unix.EBADF},
		"vsock":                   {unix.SYS_SOCKET, unix.AF_VSOCK, noFile, unix.EPERM},
		"another socket":          {unix.SYS_SOCKET, unix.AF_NETLINK, noFile, unix.EINVAL},
		"a user namespace":        {unix.SYS_UNSHARE, unix.CLONE_NEWUSER | unix.CLONE_VFORK, 0, unix.EPERM},
		"a clone into one":        {unix.SYS_CLONE, unix.CLONE_NEWUSER | unix.CLONE_FS, 0, unix.EPERM},
		"another unshare":         {unix.SYS_UNSHARE, unix.CLONE_VFORK, 0, unix.EINVAL},
		"clone3":                  {unix.SYS_CLONE3, 0, 0, unix.ENOSYS},
		"keyctl":                  {unix.SYS_KEYCTL, noFile, 0, unix.ENOSYS},
		"io_uring":                {unix.SYS_IO_URING_SETUP, 0, 0, unix.ENOSYS},
	}
	runtime.LockOSThread() // the thread ends with the test, and its filter with it
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), filterSystemCalls(&Plan{NoNesting: true})); err != nil {
		t.Fatal(err)
	}
	for name, call := range calls {
		if _, _, errno := unix.Syscall(call.number, call.first, call.second, 0); errno != call.filtered {
			t.Errorf("%s gives %q, want %q", name, errno, call.filtered)
		}
	}
}
