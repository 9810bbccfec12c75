package workflow

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ActionCommand is the first argument with which this binary calls [Act]. The
// actions run in the sandbox, where no link that an agent has left can lead them
// to a file that the agent could not have reached itself.
const ActionCommand = "__workflow-action"

// The actions and the checks that need no shell.
const (
	makeDirectory = "make_directory"
	copyFile      = "copy_file"
	removeFile    = "remove_file"
	writeFile     = "write_file"
	setEnv        = "set_env"
	envExists     = "env_exists"
	fileExists    = "file_exists"
)

// checkStepPath goes by the words alone. [Act] holds links to the workspace.
func checkStepPath(path string) error {
	if !filepath.IsLocal(path) {
		return fmt.Errorf("%q is not inside the workspace: give a path from its top", path)
	}
	if part := privatePart(path); part != "" {
		return fmt.Errorf("%q is in %s, which is closed to actions", path, part)
	}
	return nil
}

// privatePart returns the name of git's or playhead's own folder, if a path goes through one.
func privatePart(path string) string {
	for part := range strings.SplitSeq(strings.ToLower(filepath.Clean(path)), "/") {
		if part == ".git" || part == ".playhead" {
			return part
		}
	}
	return ""
}

// Act does something to a path below the current folder. The operand is what it
// copies from, or writes.
func Act(action, path, operand string) error {
	top, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer top.Close()
	switch action {
	case makeDirectory:
		err = top.MkdirAll(path, 0o777)
	case writeFile:
		err = write(top, path, strings.NewReader(operand), 0o666)
	case copyFile:
		err = copyWithin(top, operand, path)
	case removeFile:
		if err = top.Remove(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	case fileExists:
		_, err = top.Stat(path)
	default:
		return fmt.Errorf("there is no action %q", action)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", failure.Path, failure.Err) // without the system call's name
	}
	return err
}

func copyWithin(top *os.Root, from, to string) error {
	source, err := top.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", from)
	}
	if target, err := top.Stat(to); err == nil && os.SameFile(info, target) {
		return fmt.Errorf("%s and %s are the same file", from, to)
	}
	return write(top, to, source, info.Mode().Perm()|0o200) // or the next run could not copy over it
}

func write(top *os.Root, path string, content io.Reader, mode fs.FileMode) error {
	if err := top.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := top.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, mode) // a pipe may be in its place
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
