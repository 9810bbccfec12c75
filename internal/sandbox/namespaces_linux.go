package sandbox

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespaces makes the supervisor process 1 of new user, mount, network, PID
// and IPC namespaces. The kernel is still shared, and nothing limits CPU,
// memory or disk.
func namespaces() Backend {
	return Backend{
		Name: "namespaces", OwnNetwork: true, Mounts: true,
		Launch: launchInNamespaces, Enter: enterNamespaces, Restrict: dropPrivilege, Cure: namespaceCure,
	}
}

func launchInNamespaces(plan *Plan, command *Command) error {
	if userNamespacesAreOff() {
		return &RefusalError{"user namespaces are switched off", namespaceCure()}
	}
	attr := command.Attr
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if !plan.HostNetwork {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	uid, gid := insideIDs()
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getegid(), Size: 1}}
	// Only ambient capabilities outlast the exec of a user who is not root.
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP}
	if slices.ContainsFunc(plan.Rules, func(rule Rule) bool { return rule.Access == Overlay }) {
		// The kernel closes an overlay's work folder to all, and then uses it with the rights of whoever mounted it.
		attr.AmbientCaps = append(attr.AmbientCaps, unix.CAP_DAC_OVERRIDE)
	}
	return nil
}

func enterNamespaces(plan *Plan) error {
	// Read while the host's files are still in sight.
	rules := withAccounts(plan)
	root, err := buildRoot(rules, plan.Layers)
	if err != nil {
		return err
	}
	if !plan.HostNetwork {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("bring loopback up: %w", err)
		}
	}
	return root.keepCovered(rules)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
