package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// staging is where the new root is put together. Any folder would do, since
	// the sources are cloned before it is covered.
	staging = "/tmp"
	// props holds the empty file and the empty folder that hide the host's.
	props = "/.sandbox"
	// copies is a writable folder for what stands in for the host's files.
	copies = props + "/copies"
)

// A root is the file system that the agent sees.
type root struct {
	top int // its descriptor
	// own holds the folders with a mount: true for a tmpfs of ours, where mount
	// points may be made. In the host's folders nothing is ever created.
	own    map[string]bool
	copied int
}

// buildRoot makes the rules this process's whole file system. It pivots, since
// under chroot the agent could not start a sandbox of its own.
func buildRoot(rules []Rule, layers string) (*root, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("make the mounts private: %w", err)
	}
	trees, failures := cloneSources(rules, layers)
	r := &root{own: map[string]bool{"/": true}}
	if err := r.create(); err != nil {
		return nil, fmt.Errorf("make the new root: %w", err)
	}
	if err := mountDevices(); err != nil {
		return nil, fmt.Errorf("make /dev: %w", err)
	}
	if err := mountProc(); err != nil {
		return nil, fmt.Errorf("mount /proc: %w", err)
	}
	for i, rule := range rules {
		err := failures[i]
		if err == nil {
			err = r.apply(rule, trees[i])
		}
		if err != nil && !r.makeDo(rule, err) {
			return nil, &RefusalError{
				fmt.Sprintf("mount %s: %v", rule.Path, err),
				"check that it is there, and that its folders let you in: in the sandbox, root has no power over other users' files",
			}
		}
	}
	if err := pivot(); err != nil {
		return nil, fmt.Errorf("enter the new root: %w", err)
	}
	return r, nil
}

func cloneSources(rules []Rule, layers string) (trees []int, failures []error) {
	trees, failures = make([]int, len(rules)), make([]error, len(rules))
	for i, rule := range rules {
		if rule.Access == Overlay {
			trees[i], failures[i] = newOverlay(rule.source(), layers)
		} else if rule.Access.showsHost() {
			trees[i], failures[i] = cloneTree(unix.AT_FDCWD, rule.source(), !rule.Access.writesHost())
		}
	}
	return trees, failures
}

// makeDo reports whether a rule that has failed can be done without, at no gain
// to the agent.
func (r *root) makeDo(rule Rule, err error) bool {
	switch {
	case rule.Access == Hide && errors.Is(err, unix.ENOENT):
		return true // gone since the plan was made
	case rule.Access == Write || rule.Access == Overlay || !errors.Is(err, unix.EACCES):
		return false
	}
	// Root made the plan, and saw into a folder that is closed to us. Its owner
	// could open it from inside, so all of it is hidden.
	for dir := filepath.Dir(rule.Path); !r.isOwn(dir); dir = filepath.Dir(dir) {
		if tree, err := r.blank(true); err == nil && attach(tree, r.top, "."+dir) == nil {
			return true
		}
	}
	return rule.Access == Read
}

func (r *root) create() (err error) {
	if err := mountTmpfs(staging, "mode=0755"); err != nil {
		return err
	}
	if r.top, err = unix.Open(staging, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return err
	}
	if err := os.MkdirAll(staging+props+"/folder", 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(staging+copies, 0o755); err != nil {
		return err
	}
	if err := mountTmpfs(staging+copies, "mode=0700"); err != nil {
		return err
	}
	// A regular file: over /dev/null, `git add .` would fail.
	return os.WriteFile(staging+props+"/file", nil, 0o444)
}

func (r *root) apply(rule Rule, tree int) (err error) {
	path, own := staging+rule.Path, r.isOwn(filepath.Dir(rule.Path))
	if own {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		switch {
		case rule.Access == Link:
			return os.Symlink(rule.Text, path)
		case rule.Access == Copy: // no mount, so that it can be saved by renaming
			return os.WriteFile(path, []byte(rule.Text), 0o600)
		case rule.Folder:
			err = os.MkdirAll(path, 0o755)
		default:
			err = unix.Mknod(path, unix.S_IFREG|0o600, 0)
		}
		if err != nil {
			return err
		}
	}
	r.own[rule.Path] = rule.Access == Private
	switch rule.Access {
	case Private:
		tree, err = newTmpfs()
	case Hide:
		tree, err = r.blank(rule.Folder)
	case Copy:
		tree, err = r.copyOf(rule)
	}
	if err != nil {
		return err
	}
	return attach(tree, r.top, "."+rule.Path)
}

func (r *root) isOwn(folder string) bool {
	for {
		if own, mounted := r.own[folder]; mounted {
			return own
		}
		folder = filepath.Dir(folder)
	}
}

func (r *root) blank(folder bool) (tree int, err error) {
	if folder {
		return cloneTree(r.top, "."+props+"/folder", true)
	}
	return cloneTree(r.top, "."+props+"/file", true)
}

// copyOf returns a mount that stands in for a file in a folder of the host's. A
// mount point cannot be saved by renaming, so where the folder is writable the
// mount is a link to the copy: Codex follows that, and saves at its end.
func (r *root) copyOf(rule Rule) (tree int, err error) {
	r.copied++
	name := "/" + strconv.Itoa(r.copied) + "-" + filepath.Base(rule.Path)
	if err := os.WriteFile(staging+copies+name, []byte(rule.Text), 0o600); err != nil {
		return -1, err
	}
	if unix.Access(staging+filepath.Dir(rule.Path), unix.W_OK) != nil {
		return cloneTree(r.top, "."+copies+name, false)
	}
	if err := os.Symlink(copies+name, staging+props+name); err != nil {
		return -1, err
	}
	if tree, err = unix.OpenTree(r.top, "."+props+name, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return -1, err
	}
	// A nested bwrap remounts by path what is not yet read-only, and would trip over a link.
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func pivot() error {
	if err := os.Chdir(staging); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}
