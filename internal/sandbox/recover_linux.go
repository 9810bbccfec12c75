package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// recheckMillis bounds how long a file stays bare when no mount event tells of
// it: when the host moves a covered file aside and writes a new one.
const recheckMillis = 200

// keepCovered covers a file again after the host has replaced it, as any
// `git config` does: a rename from outside lifts the mount. It is a repair and
// no guarantee, since an agent that waits for the moment gets through.
func (r *root) keepCovered(rules []Rule) error {
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool {
		return rule.Access != Cover && rule.Access != Hide && (rule.Access != Copy || r.isOwn(filepath.Dir(rule.Path)))
	})
	mounts, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("watch the mounts: %w", err)
	}
	go func() {
		for len(rules) > 0 {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(mounts), Events: unix.POLLPRI}}, recheckMillis)
			for _, rule := range rules {
				r.coverIfBare(rule)
			}
		}
	}()
	return nil
}

// coverIfBare leaves any failure to the next round.
func (r *root) coverIfBare(rule Rule) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, rule.Path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &stat)
	if err != nil || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return
	}
	var tree int
	if rule.Access == Hide {
		tree, err = r.blank(stat.Mode&unix.S_IFMT == unix.S_IFDIR)
	} else {
		tree, err = cloneTree(unix.AT_FDCWD, rule.Path, true)
	}
	if err == nil {
		_ = attach(tree, unix.AT_FDCWD, rule.Path)
	}
}
