package stage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/filelock"
)

const (
	folderPrefix = "playhead-stage-"
	lockName     = "lock"
)

// A folder holds a stage on disk. Its lock tells it from one whose run was killed.
type folder struct {
	path string
	lock *os.File
}

// newFolder prefers /var/tmp, since /tmp is often held in memory.
func newFolder(env environ.Env) (_ *folder, err error) {
	for _, parent := range []string{env["TMPDIR"], "/var/tmp", "/tmp"} {
		if !filepath.IsAbs(parent) {
			continue
		}
		f := &folder{}
		if parent, err = filepath.EvalSymlinks(parent); err != nil {
			continue
		}
		if f.path, err = os.MkdirTemp(parent, folderPrefix); err != nil {
			continue
		}
		if f.lock, err = filelock.Acquire(filepath.Join(f.path, lockName)); err != nil {
			return nil, errors.Join(err, os.RemoveAll(f.path))
		}
		sweep(parent)
		return f, nil
	}
	return nil, err
}

// sweep removes the stages of this user's runs that were killed.
func sweep(parent string) {
	const timeToLock = time.Minute
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), folderPrefix) || !entry.IsDir() {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		info, err := entry.Info()
		if err == nil && isOurs(info) && time.Since(info.ModTime()) > timeToLock && !filelock.Held(filepath.Join(path, lockName)) {
			_ = removeAll(path) // the next run tries again
		}
	}
}

func isOurs(info fs.FileInfo) bool {
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && int(stat.Uid) == os.Geteuid()
}

func (f *folder) make(name string) (string, error) {
	path := filepath.Join(f.path, name)
	return path, os.MkdirAll(path, 0o755)
}

func (f *folder) remove() error { return errors.Join(removeAll(f.path), f.lock.Close()) }

// removeAll also opens the folders that their owner has closed, as Go does with its modules.
func removeAll(top string) error {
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
