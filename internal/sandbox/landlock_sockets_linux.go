package sandbox

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// filterSockets leaves only the sockets that Landlock has a say in, which are
// plain TCP's, besides netlink and connected pairs. It goes on top of
// [filterSystemCalls], which has checked the architecture.
func filterSockets() error {
	const thirdArgumentOffset, fourthArgumentOffset = 32, 40
	const typeMask = 0xf // the rest are flags
	var f filter
	// on settles one call: it is allowed unless a check fails it.
	on := func(call uint32, checks func(*filter)) {
		var body filter
		checks(&body)
		body.end(unix.SECCOMP_RET_ALLOW)
		f.jump(unix.BPF_JEQ, call, 0, uint8(len(body)))
		f = append(f, body...)
	}
	require := func(f *filter, offset, mask uint32, values ...uint32) {
		f.load(offset)
		*f = append(*f, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
		for i, value := range values {
			f.jump(unix.BPF_JEQ, value, uint8(len(values)-i), 0)
		}
		f.fail(unix.EACCES)
	}
	f.load(numberOffset)
	on(unix.SYS_SOCKET, func(f *filter) {
		f.load(firstArgumentOffset)
		f.jump(unix.BPF_JEQ, unix.AF_NETLINK, 0, 1)
		f.end(unix.SECCOMP_RET_ALLOW)
		require(f, firstArgumentOffset, ^uint32(0), unix.AF_INET, unix.AF_INET6)
		require(f, secondArgumentOffset, typeMask, unix.SOCK_STREAM)
		require(f, thirdArgumentOffset, ^uint32(0), 0, unix.IPPROTO_TCP)
	})
	// One of a pair of datagram sockets can still send to any path.
	on(unix.SYS_SOCKETPAIR, func(f *filter) { require(f, secondArgumentOffset, typeMask, unix.SOCK_STREAM, unix.SOCK_SEQPACKET) })
	// TCP Fast Open connects without connect.
	on(unix.SYS_SENDTO, func(f *filter) { require(f, fourthArgumentOffset, unix.MSG_FASTOPEN, 0) })
	on(unix.SYS_SENDMMSG, func(f *filter) { require(f, fourthArgumentOffset, unix.MSG_FASTOPEN, 0) })
	on(unix.SYS_SENDMSG, func(f *filter) { require(f, thirdArgumentOffset, unix.MSG_FASTOPEN, 0) })
	f.end(unix.SECCOMP_RET_ALLOW)

	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
