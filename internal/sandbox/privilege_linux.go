package sandbox

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// dropPrivilege binds the calling thread, and all that it goes on to start.
func dropPrivilege(plan *Plan) error {
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("set no_new_privs: %w", err)
	}
	scopeSignalsAndSockets()
	if err := filterSystemCalls(plan); err != nil {
		return fmt.Errorf("install the seccomp filter: %w", err)
	}
	return nil
}

func dropCapabilities() error {
	// The bounding set comes first, since dropping it takes a capability.
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break // past the last
		} else if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData // which empties the ambient set too
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// scopeSignalsAndSockets keeps the agent from signalling the supervisor. It
// needs Linux 6.12. Without it the namespaces still hide the host's processes
// and abstract sockets, and the agent can do no more than end its own run.
//
// The ruleset handles no file right: any would forbid a nested sandbox its mounts.
func scopeSignalsAndSockets() {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno == 0 {
		_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
		_ = unix.Close(int(ruleset))
	}
}
