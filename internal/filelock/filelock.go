// Package filelock offers locks that the kernel drops when their holder dies.
package filelock

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Acquire waits for the lock at path, creating the file if need be. Closing
// the result releases it.
func Acquire(path string) (*os.File, error) { return acquire(path, unix.LOCK_EX) }

// Share is like [Acquire], but keeps out only those who call that.
func Share(path string) (*os.File, error) { return acquire(path, unix.LOCK_SH) }

// ErrHeld means that another holder has the lock.
var ErrHeld error = unix.EWOULDBLOCK

// Try is like [Acquire], but fails with [ErrHeld] where that would wait.
func Try(path string) (*os.File, error) { return acquire(path, unix.LOCK_EX|unix.LOCK_NB) }

// AcquireFolder is like [Acquire] for a folder that exists, and leaves no file behind.
func AcquireFolder(path string) (*os.File, error) { return lock(path, unix.O_DIRECTORY, unix.LOCK_EX) }

func acquire(path string, how int) (*os.File, error) {
	return lock(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, how)
}

func lock(path string, flags, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := flock(file, how); err != nil {
		return nil, errors.Join(&fs.PathError{Op: "lock", Path: path, Err: err}, file.Close())
	}
	return file, nil
}

// Held reports whether some process holds the lock at path.
func Held(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(flock(file, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func flock(file *os.File, how int) error {
	for {
		if err := unix.Flock(int(file.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
