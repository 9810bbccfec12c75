package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// isCopied reports whether a pattern names a file, or a folder above it.
func (t Tree) isCopied(name string) bool {
	return slices.ContainsFunc(t.Copied, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// copyInto adds the main checkout's files that match, and replaces none. It takes
// nothing by way of a link, with which an agent could ask for a file that is hidden from it.
func (t Tree) copyInto(dir string) error {
	if len(t.Copied) == 0 {
		return nil
	}
	from, err := os.OpenRoot(t.repository.main.Repo.Worktree)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	return fs.WalkDir(from.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !t.mayHoldCopies(name):
			return fs.SkipDir
		case entry.Type().IsRegular() && entry.Name() != ".git" && t.isCopied(name):
			return copyFile(from, to, name)
		}
		return nil
	})
}

func (t Tree) mayHoldCopies(folder string) bool {
	if name := path.Base(folder); name == ".git" || name == ".playhead" {
		return false
	}
	depth := strings.Count(folder, "/") + 1
	return t.isCopied(folder) || slices.ContainsFunc(t.Copied, func(pattern string) bool {
		parts := strings.Split(pattern, "/")
		parts = parts[:min(depth, len(parts))]
		if i := slices.Index(parts, "**"); i >= 0 {
			parts = parts[:i+1]
		}
		return doublestar.MatchUnvalidated(path.Join(parts...), folder)
	})
}

func copyFile(from, to *os.Root, name string) error {
	source, err := from.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err = errors.Join(err, to.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
