package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data. Those of the arguments name the
// low 32 bits, which are all that ioctl and socket look at.
const (
	numberOffset         = 0
	architectureOffset   = 4
	firstArgumentOffset  = 16
	secondArgumentOffset = 24
)

// filterSystemCalls denies what namespaces do not cut off: typing into a
// terminal, the user's keyrings, sockets to a hypervisor, and io_uring, which
// would go round this filter. Calls that a nested sandbox needs stay open,
// unless the plan closes them. Programs for another architecture, 32-bit ones too, get no call through.
func filterSystemCalls(plan *Plan) error {
	architecture, known := map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
	}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("there is none for %s", runtime.GOARCH)
	}
	const x32Bit = 0x40000000
	var f filter
	f.load(architectureOffset)
	f.jump(unix.BPF_JEQ, architecture, 1, 0)
	f.fail(unix.ENOSYS)
	f.load(numberOffset)
	f.jump(unix.BPF_JGE, x32Bit, 0, 1)
	f.fail(unix.ENOSYS)
	// Programs do without a call that the kernel lacks.
	f.failOn(unix.ENOSYS, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.failOn(unix.EPERM, unix.SYS_SYSLOG, unix.SYS_BPF)
	f.failOnArgument(unix.SYS_IOCTL, secondArgumentOffset, unix.TIOCSTI, unix.TIOCLINUX)
	f.failOnArgument(unix.SYS_SOCKET, firstArgumentOffset, unix.AF_VSOCK)
	if plan.NoNesting {
		// Without a user namespace of its own, the agent can have no other.
		f.failOn(unix.ENOSYS, unix.SYS_CLONE3) // its flags are in memory, which a filter cannot read
		f.failOnFlag(unix.SYS_CLONE, unix.CLONE_NEWUSER)
		f.failOnFlag(unix.SYS_UNSHARE, unix.CLONE_NEWUSER)
	}
	f.end(unix.SECCOMP_RET_ALLOW)

	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

// A filter is a classic BPF program.
type filter []unix.SockFilter

func (f *filter) load(offset uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (f *filter) jump(test uint16, value uint32, skipIfTrue, skipIfFalse uint8) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: skipIfTrue, Jf: skipIfFalse})
}

func (f *filter) end(verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict})
}

func (f *filter) fail(errno unix.Errno) { f.end(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// failOn fails the call if what was last loaded is one of values.
func (f *filter) failOn(errno unix.Errno, values ...uint32) {
	for _, value := range values {
		f.jump(unix.BPF_JEQ, value, 0, 1)
		f.fail(errno)
	}
}

// failOnArgument settles one call, by whether an argument is one of values.
func (f *filter) failOnArgument(call, offset uint32, values ...uint32) {
	f.jump(unix.BPF_JEQ, call, 0, uint8(2*len(values)+2))
	f.load(offset)
	f.failOn(unix.EPERM, values...)
	f.end(unix.SECCOMP_RET_ALLOW)
}

// failOnFlag settles one call, by whether its first argument has a flag.
func (f *filter) failOnFlag(call, flag uint32) {
	f.jump(unix.BPF_JEQ, call, 0, 4)
	f.load(firstArgumentOffset)
	f.jump(unix.BPF_JSET, flag, 0, 1)
	f.fail(unix.EPERM)
	f.end(unix.SECCOMP_RET_ALLOW)
}
