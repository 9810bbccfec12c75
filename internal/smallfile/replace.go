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
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".playhead-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(file.Name())
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
