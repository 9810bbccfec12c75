package stage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/smallfile"
)

// largestCopy bounds what is copied of one file or folder that no snapshot holds.
const largestCopy = 256 << 20

// A budget is how much of a folder is copied, before it is shown in another way.
type budget struct {
	entries int
	bytes   int64
}

func (s *Stage) budget() budget {
	if s.options.Mounts {
		return budget{32, 1 << 20} // more would take longer than an overlay
	}
	return budget{10_000, largestCopy}
}

func (b budget) covers(top string) bool {
	_ = filepath.WalkDir(top, func(_ string, entry fs.DirEntry, err error) error {
		if b.entries--; err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				b.bytes -= info.Size()
			}
		}
		if b.entries < 0 || b.bytes < 0 {
			return fs.SkipAll
		}
		return nil
	})
	return b.entries >= 0 && b.bytes >= 0
}

// lend gives the agent a file or folder of the host's as it is today, if there is one.
func (s *Stage) lend(from string, to place) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil || s.isPrivate(from):
		return nil //nolint:nilerr // the agent does without, as it would outside
	case info.IsDir() && !s.budget().covers(from):
		return s.lendFolder(from, to)
	case info.Mode().IsRegular() && info.Size() > largestCopy:
		return s.lendFile(from, to, info.Size())
	}
	return s.copyAll(from, to)
}

func (s *Stage) isPrivate(path string) bool {
	return filepath.Base(path) == ".playhead" || slices.Contains(s.options.Private, path)
}

func (s *Stage) lendFolder(from string, to place) error {
	if err := os.Mkdir(to.disk, 0o755); err != nil {
		return err
	}
	if s.options.Mounts {
		s.rules = append(s.rules, sandbox.Rule{Path: to.seen, Access: sandbox.Overlay, Folder: true, Source: from})
		return nil
	}
	// One link for the whole would be no folder to git's ignore rules.
	s.noteLink(from)
	return mirror(from, to.disk, nil, os.Symlink)
}

func (s *Stage) lendFile(from string, to place, size int64) error {
	if !s.options.Mounts {
		s.noteLink(from)
		return os.Symlink(from, to.disk)
	}
	s.rules = append(s.rules, sandbox.Rule{Path: to.seen, Access: sandbox.Read, Source: from})
	if err := writeNew(to.disk, "", 0o600); err != nil {
		return err
	}
	return os.Truncate(to.disk, size) // so that a snapshot leaves it out, and does not take it for empty
}

func (s *Stage) noteLink(from string) {
	s.Linked = append(s.Linked, from)
	s.note("%s is too large to copy, so it is linked: a sandbox keeps it read-only, and without one the agent can change it", from)
}

// mirror puts each entry of from into the folder to, if that lacks it. It goes on
// into the folders that both have, unless it is to stop there.
func mirror(from, to string, stop []string, put func(from, to string) error) error {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		original, link := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if slices.Contains(stop, original) {
			continue
		}
		err := put(original, link)
		if errors.Is(err, fs.ErrExist) {
			err = mirror(original, link, stop, put)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyAll leaves out what cannot be read, and special files.
func (s *Stage) copyAll(from string, to place) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil || s.isPrivate(from):
		return nil //nolint:nilerr // it has gone since it was listed
	case info.Mode().IsRegular() && gitdir.IsEnvFile(info.Name()):
		return s.copyEnvFile(from, to, info.Mode())
	case !info.IsDir():
		return copyEntry(from, to.disk)
	}
	if err := os.Mkdir(to.disk, info.Mode().Perm()|0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		if err := s.copyAll(filepath.Join(from, entry.Name()), to.join(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) copyEnvFile(from string, to place, mode fs.FileMode) error {
	text := s.options.EnvFile(from, smallfile.Read(from))
	if text == "" && s.options.Mounts {
		s.rules = append(s.rules, sandbox.Rule{Path: to.seen, Access: sandbox.Hide})
	}
	return writeNew(to.disk, text, mode.Perm())
}

// copyEntry copies a link, or a file with its mode and time, which build tools go by.
func copyEntry(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil //nolint:nilerr // the agent could not have read it either
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if err := create(to, info.Mode().Perm(), func(file *os.File) error { _, err := io.Copy(file, source); return err }); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func writeNew(path, text string, mode fs.FileMode) error {
	return create(path, mode, func(file *os.File) error { _, err := file.WriteString(text); return err })
}

func create(path string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Chmod(mode), file.Close())
}

// isDirect reports whether a path leads through no link.
func isDirect(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	return err == nil && target == path
}
