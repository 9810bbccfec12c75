package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/fspath"
)

// Versions of Landlock, by what they brought.
const (
	landlockWithPorts  = 4 // Linux 6.7
	landlockWithScopes = 6 // Linux 6.12
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	allRights  = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	// fileRights are those that a rule for a single file can have.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// landlockAlone needs no namespace. It can only grant whole folders, and knows
// ports but no addresses, so it is never used unasked.
func landlockAlone() Backend {
	return Backend{
		Name: "landlock", OnRequest: true,
		Enter: checkLandlock, Restrict: restrictWithLandlock, Lacks: landlockLacks,
		Cure: func() string {
			return "it needs Linux 6.7 or later, with landlock among the modules in the kernel's lsm= option"
		},
	}
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func checkLandlock(plan *Plan) error {
	if plan.HostNetwork {
		return errors.New("it cannot leave the network open and still keep out the host's sockets, as a lock to folders must")
	}
	if landlockVersion() < landlockWithPorts {
		return errors.New("this kernel has none that can limit the network")
	}
	return nil
}

func landlockLacks(plan *Plan) []string {
	var bare []string
	for _, rule := range plan.Rules {
		if rule.Access == Hide && isInWritable(plan, rule.Path) {
			bare = append(bare, rule.Path)
		}
	}
	lacks := []string{
		"git's hooks and config, and the agents' hook settings, can be written: the agent can have a program run outside later",
		"nothing in a writable folder is masked, so these can be read and written: " + strings.Join(bare, ", "),
		"TCP is limited by port and not by address: the sidecar's port and those of services are open on every host",
		"there is no loopback of its own: a server inside works only on a port of [sandbox] ports, and the network may reach it",
		"the names of all files and the arguments of other processes can be found out, and your files' modes and times changed",
		"home and /tmp cannot be written, and UDP, Unix sockets, new terminals and a nested sandbox do not work",
	}
	if landlockVersion() < landlockWithScopes {
		lacks = append(lacks, "your other processes can be signalled")
	}
	return lacks
}

func isInWritable(plan *Plan, path string) bool {
	return slices.ContainsFunc(plan.Rules, func(rule Rule) bool { return rule.Access == Write && fspath.Within(path, rule.Path) }) ||
		slices.ContainsFunc(plan.shared, func(folder string) bool { return fspath.Within(path, folder) })
}

func restrictWithLandlock(plan *Plan) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: allRights, Handled_access_net: unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	if landlockVersion() >= landlockWithScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("make a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(fd))
	r := ruleset{fd, plan}
	if err := errors.Join(r.grantFiles(), r.grantPorts(), forgoPrivilege()); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return fmt.Errorf("apply the Landlock ruleset: %w", errno)
	}
	return os.NewSyscallError("seccomp", errors.Join(filterSystemCalls(plan), filterSockets()))
}

type ruleset struct {
	fd   uintptr
	plan *Plan
}

func (r ruleset) add(kind uintptr, attr unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, kind, uintptr(attr), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (r ruleset) grantFiles() error {
	err := r.grant("/proc", readRights)
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty", ownTerminal()} {
		err = errors.Join(err, r.grant("/dev/"+device, unix.LANDLOCK_ACCESS_FS_READ_FILE|unix.LANDLOCK_ACCESS_FS_WRITE_FILE))
	}
	for _, rule := range r.plan.Rules {
		switch rule.Access {
		case Write:
			err = errors.Join(err, r.grant(rule.Path, allRights))
		case Read, Copy:
			err = errors.Join(err, r.grantAroundHidden(rule.Path))
		}
	}
	return err
}

// ownTerminal names the agent's terminal in /dev, if it has one. The rest of
// /dev/pts is the person's.
func ownTerminal() string {
	if fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		defer unix.Close(fd)
		if device, err := unix.IoctlGetUint32(fd, unix.TIOCGDEV); err == nil {
			return fmt.Sprint("pts/", unix.Minor(uint64(device)))
		}
	}
	return "tty"
}

// grantAroundHidden makes a path readable, one entry at a time where a grant of
// the whole would take in something hidden.
func (r ruleset) grantAroundHidden(path string) error {
	hidden := slices.IndexFunc(r.plan.Rules, func(rule Rule) bool {
		return (rule.Access == Hide || rule.Access == Private) && fspath.Within(rule.Path, path)
	})
	switch {
	case hidden < 0:
		return r.grant(path, readRights)
	case r.plan.Rules[hidden].Path == path:
		return nil
	}
	err := r.grant(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			err = errors.Join(err, r.grantAroundHidden(filepath.Join(path, entry.Name())))
		}
	}
	return err
}

func (r ruleset) grant(path string, rights uint64) error {
	fd, err := openExactly(unix.AT_FDCWD, path)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
		return nil // there is nothing that the person could reach either
	} else if err != nil {
		return &fs.PathError{Op: "allow", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if err := r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&attr)); err != nil {
		return &fs.PathError{Op: "allow", Path: path, Err: err}
	}
	return nil
}

func (r ruleset) grantPorts() (err error) {
	const netPortRule = 2 // LANDLOCK_RULE_NET_PORT
	grant := func(ports []int, rights uint64) {
		for _, port := range ports {
			attr := struct{ rights, port uint64 }{rights, uint64(port)}
			err = errors.Join(err, r.add(netPortRule, unsafe.Pointer(&attr)))
		}
	}
	grant(r.plan.Connect, unix.LANDLOCK_ACCESS_NET_CONNECT_TCP)
	grant(r.plan.Listen, unix.LANDLOCK_ACCESS_NET_BIND_TCP|unix.LANDLOCK_ACCESS_NET_CONNECT_TCP)
	return err
}
