package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// What a store's folder holds.
const (
	databaseFile = "playhead.db"
	indexFile    = "search.db"
	indexLock    = "search.lock" // held while the search index is open
	ignoreFile   = ".gitignore"
	upkeepLock   = "upkeep.lock" // held while the store is migrated, or runs are deleted
	liveFolder   = "live"        // a lock for each run in progress
)

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, databaseFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// prepareFolder makes the folder and its files, and closes them to other users.
func prepareFolder(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 && filepath.Base(dir) == ".playhead" {
		return fmt.Errorf("%w: it is a link, which a clone can bring: remove it, or name its target in PLAYHEAD_DIR", ErrRefused)
	}
	if isShared(dir) {
		return fmt.Errorf("%w: that folder has other uses, and a store needs one of its own: point PLAYHEAD_DIR at a new folder", ErrRefused)
	}
	if err := os.MkdirAll(filepath.Join(dir, liveFolder), 0o700); err != nil {
		return err
	}
	// SQLite gives its other files the database's mode, so that comes first.
	for name, content := range map[string]string{databaseFile: "", ignoreFile: "*\n"} {
		if err := createIfAbsent(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	for _, name := range append([]string{liveFolder, ignoreFile, upkeepLock, indexLock, databaseFile, databaseFile + "-wal", databaseFile + "-shm"}, indexFiles()...) {
		if err := tighten(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isShared recognises the folders that it would hurt to make private and
// invisible to git: /tmp, a home and a checkout.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	home, _ := os.Stat(os.Getenv("HOME"))
	_, err = os.Lstat(filepath.Join(dir, ".git"))
	return info.Mode()&fs.ModeSticky != 0 || os.SameFile(info, home) || err == nil
}

func createIfAbsent(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func tighten(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	switch {
	case info.IsDir():
		mode = 0o700
	case !info.Mode().IsRegular():
		// A clone can bring a link, to have us write somewhere else.
		return fmt.Errorf("%w: %s is a link or a special file, which playhead never makes: remove it", ErrRefused, path)
	}
	if info.Mode().Perm() == mode {
		return nil
	}
	return os.Chmod(path, mode)
}

func (s *Store) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// size returns the bytes that the database and the search index take on disk.
func (s *Store) size() int64 {
	return s.fileSize(databaseFile) + s.fileSize(databaseFile+"-wal") + s.fileSize(indexFile)
}

// fileSize returns 0 for a file that is not there.
func (s *Store) fileSize(name string) int64 {
	info, err := os.Lstat(s.path(name))
	if err != nil {
		return 0
	}
	return info.Size()
}
