package sandbox

import "golang.org/x/sys/unix"

// openExactly follows no link. A plan's paths have none, so one that is there
// now was put there since, perhaps by the agent of another run.
func openExactly(dir int, path string) (int, error) {
	return unix.Openat2(dir, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// cloneTree returns a detached bind mount of path, with the mounts below it.
func cloneTree(dir int, path string, readOnly bool) (tree int, err error) {
	source, err := openExactly(dir, path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(source)
	tree, err = unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil || !readOnly {
		return tree, err
	}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		_ = unix.Close(tree)
		return -1, err
	}
	return tree, nil
}

// newTmpfs returns a detached, empty file system.
func newTmpfs() (tree int, err error) {
	config, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(config)
	if err := unix.FsconfigSetString(config, "mode", "0700"); err != nil {
		return -1, err
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return -1, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}

// attach mounts a detached tree at path, and closes it.
func attach(tree, dir int, path string) error {
	defer unix.Close(tree)
	target, err := openExactly(dir, path)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func bindReadOnly(source, target string) error {
	tree, err := cloneTree(unix.AT_FDCWD, source, true)
	if err != nil {
		return err
	}
	return attach(tree, unix.AT_FDCWD, target)
}

func mountTmpfs(path, options string) error {
	return unix.Mount("tmpfs", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options)
}
