package smallfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives the file at a path, or the one that it links to, all that write
// writes, or leaves it as it was. A new file gets mode, less the umask. A device
// or a pipe is just written to.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return swapIn(path, mode, func(file *os.File) error {
		if old != nil {
			if err := file.Chmod(old.Mode().Perm()); err != nil {
				return err
			}
		}
		return write(file)
	})
}

// Put sets a private file with data in the place of whatever is at a path, a link
// too. A reader finds the old or the new, and so needs no lock.
func Put(path string, data []byte) error {
	return swapIn(path, 0o600, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func swapIn(path string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".playhead-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
