// Package scratch makes temporary folders that do not pile up.
//
// A process that is killed cannot remove its own, so each [Folder] has a lock
// beside it, and [Sweep] removes those whose lock is free.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/playhead/playhead/internal/filelock"
)

const (
	prefix     = "playhead-"
	lockSuffix = ".lock" // beside the folder, where an agent that may write in it cannot reach
)

// A Folder is private to this user, and empty at first.
type Folder struct {
	Path string
	lock *os.File
}

// New makes a folder whose name tells its purpose, in the usual place.
func New(purpose string) (*Folder, error) { return newIn(os.TempDir(), purpose) }

// NewLarge prefers /var/tmp, since /tmp is often held in memory. Its path leads through no link.
func NewLarge(purpose string) (f *Folder, err error) {
	for _, parent := range parents() {
		if parent, err = filepath.EvalSymlinks(parent); err != nil {
			continue
		}
		if f, err = newIn(parent, purpose); err == nil {
			break
		}
	}
	return f, err
}

func parents() []string {
	if chosen := os.Getenv("TMPDIR"); filepath.IsAbs(chosen) {
		return []string{chosen, "/var/tmp", "/tmp"}
	}
	return []string{"/var/tmp", "/tmp"}
}

// newIn takes the lock first, so that a folder in use is never seen without it.
func newIn(parent, purpose string) (*Folder, error) {
	sweep(parent)
	name, err := os.CreateTemp(parent, prefix+purpose+"-*"+lockSuffix)
	if err != nil {
		return nil, err
	}
	defer name.Close()
	f := &Folder{Path: strings.TrimSuffix(name.Name(), lockSuffix)}
	if f.lock, err = filelock.Acquire(name.Name()); err != nil {
		return nil, errors.Join(err, os.Remove(name.Name()))
	}
	if err := os.Mkdir(f.Path, 0o700); err != nil {
		return nil, errors.Join(err, os.Remove(name.Name()), f.lock.Close())
	}
	return f, nil
}

// Close removes the folder. If that fails, a later sweep tries again.
func (f *Folder) Close() error { return errors.Join(remove(f.Path), f.lock.Close()) }

// Sweep removes the folders of this user's processes that were killed. Making a folder sweeps its place too.
func Sweep() {
	for _, parent := range parents() {
		sweep(parent)
	}
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if strings.HasPrefix(entry.Name(), prefix) && entry.IsDir() && isOurs(path) && isOurs(path+lockSuffix) && !filelock.Held(path+lockSuffix) {
			_ = remove(path) // the next sweep tries again
		}
	}
}

func isOurs(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && int(stat.Uid) == os.Geteuid()
}

func remove(top string) error {
	if err := Remove(top); err != nil {
		return err
	}
	return os.RemoveAll(top + lockSuffix)
}

// Remove is like [os.RemoveAll], and also opens the folders that their owner has closed, as Go does with its modules.
func Remove(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(top)
}
