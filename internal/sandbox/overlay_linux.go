package sandbox

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// newOverlay returns a detached view of a folder whose changes go to a new one in layers.
func newOverlay(source, layers string) (tree int, err error) {
	layer, err := os.MkdirTemp(layers, "")
	if err != nil {
		return -1, err
	}
	if tree, err = overlayOn(source, layer); err != nil && mountTmpfs(layer, "mode=0700") == nil {
		return overlayOn(source, layer) // not every file system can take the changes; a container's own cannot
	}
	return tree, err
}

func overlayOn(source, layer string) (tree int, err error) {
	info, err := os.Stat(source)
	if err != nil {
		return -1, err
	}
	upper, work := layer+"/upper", layer+"/work"
	if err := errors.Join(os.Mkdir(upper, 0o700), os.Chmod(upper, info.Mode().Perm()|0o700), os.Mkdir(work, 0o700)); err != nil {
		return -1, err
	}
	config, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(config)
	// By descriptor, since a path may hold a comma or a colon.
	for option, path := range map[string]string{"lowerdir": source, "upperdir": upper, "workdir": work} {
		fd, err := openExactly(unix.AT_FDCWD, path)
		if err != nil {
			return -1, err
		}
		defer unix.Close(fd)
		if err := unix.FsconfigSetString(config, option, "/proc/self/fd/"+strconv.Itoa(fd)); err != nil {
			return -1, err
		}
	}
	// Unless it is volatile, its end waits for all of the disk's pending writes.
	if err := errors.Join(unix.FsconfigSetFlag(config, "userxattr"), unix.FsconfigSetFlag(config, "volatile")); err != nil {
		return -1, err
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return -1, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}
