package snapshot

import (
	"errors"
	"io"
	"slices"

	"golang.org/x/sys/unix"
)

// A handle is an open folder. Its methods take a name in it, and follow no
// link. [os.Root] would follow those that stay inside, as to a .env file.
type handle int

const (
	folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	readFlags   = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY
)

var (
	errNotRegular = errors.New("not a regular file")
	errTooLarge   = errors.New("too large")
)

// retry repeats a call that a signal cut short, as happens on network file systems.
func retry[T any](call func() (T, error)) (T, error) {
	for {
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}

// openTop opens the folder that a person chose, which may be behind a link.
func openTop(path string) (handle, error) {
	fd, err := retry(func() (int, error) { return unix.Open(path, folderFlags, 0) })
	return handle(fd), err
}

func (h handle) open(name string, flags int, mode uint32) (int, error) {
	return retry(func() (int, error) { return unix.Openat(int(h), name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode) })
}

func (h handle) enter(name string) (handle, error) {
	fd, err := h.open(name, folderFlags, 0)
	return handle(fd), err
}

func (h handle) close() { _ = unix.Close(int(h)) }

func (h handle) lstat(name string, stat *unix.Stat_t) error {
	for {
		if err := unix.Fstatat(int(h), name, stat, unix.AT_SYMLINK_NOFOLLOW); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// names returns the folder's names, sorted.
func (h handle) names() (names []string, err error) {
	var buffer [8 << 10]byte
	for {
		size, err := retry(func() (int, error) { return unix.ReadDirent(int(h), buffer[:]) })
		if err != nil || size == 0 {
			slices.Sort(names)
			return slices.Compact(names), err // a name that is made anew meanwhile can come twice
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
}

// read returns a regular file's bytes, and sets stat to what it was before.
func (h handle) read(name string, limit int64, stat *unix.Stat_t) ([]byte, error) {
	fd, err := h.open(name, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	switch err := unix.Fstat(fd, stat); {
	case err != nil:
		return nil, err
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		return nil, errNotRegular
	case stat.Size > limit:
		return nil, errTooLarge
	}
	// If it grows meanwhile, its stamp changes, and the next walk reads it again.
	data := make([]byte, stat.Size)
	for done := 0; done < len(data); {
		size, err := retry(func() (int, error) { return unix.Read(fd, data[done:]) })
		if err != nil || size == 0 {
			return data[:done], err
		}
		done += size
	}
	return data, nil
}

func (h handle) readLink(name string) ([]byte, error) {
	target := make([]byte, 4096)
	size, err := retry(func() (int, error) { return unix.Readlinkat(int(h), name, target) })
	return slices.Clone(target[:max(size, 0)]), err
}

// create writes a file that is not there yet, with exactly that mode.
func (h handle) create(name string, data []byte, mode uint32) error {
	fd, err := h.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for len(data) > 0 && err == nil {
		var size int
		if size, err = retry(func() (int, error) { return unix.Write(fd, data) }); err == nil && size == 0 {
			err = io.ErrShortWrite
		}
		data = data[max(size, 0):]
	}
	if err = errors.Join(err, unix.Fchmod(fd, mode), unix.Close(fd)); err != nil {
		_ = unix.Unlinkat(int(h), name, 0)
	}
	return err
}

// isOneOf reports whether err is any of some errors.
func isOneOf(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
