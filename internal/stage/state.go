package stage

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/snapshot"
)

// A State is what an agent keeps outside the workspace, and how its copy is to differ.
type State struct {
	agent.Files
	// Edit returns the copy's text for the login or one of Copies, given the
	// original's. An absent file is empty on either side.
	Edit func(path, text string) string
	// KeepLogin has a login that was renewed in the run replace the original,
	// whose token the provider then no longer takes.
	KeepLogin bool
	// FollowLinks shows what the links among its settings lead to.
	FollowLinks bool
	// Unconfined says that nothing keeps the agent from writing through a link
	// in its home, and nothing there is hidden from it.
	Unconfined bool
}

// CopyState gives the agent its settings without its history. Without mounts it
// also gets a home of its own, in which all else is a link to the person's.
func (s *Stage) CopyState(state State) error {
	state.Folders = slices.DeleteFunc(slices.Clone(state.Folders), func(folder string) bool {
		return !filepath.IsAbs(folder) || project.IsTooWide(folder, s.options.Env)
	})
	var err error
	if !s.options.Mounts {
		err = s.moveHome(state)
	}
	for i := 0; i < len(state.Folders) && err == nil; i++ {
		err = s.copyStateFolder(state, i)
	}
	for _, file := range append(slices.Clone(state.Copies), state.Login) {
		if err == nil && filepath.IsAbs(file) {
			err = s.copyEdited(file, state.Edit(file, smallfile.Read(file)))
		}
	}
	put := os.Symlink
	if state.Unconfined {
		put = copyIfSmall
	}
	for original, copied := range s.moved {
		if err == nil && !slices.Contains(state.Folders, original) {
			err = mirror(original, copied, slices.Concat(state.Folders, state.Copies), put)
		}
	}
	if err != nil {
		return fmt.Errorf("copy the agent's state: %w", err)
	}
	if login := smallfile.Read(state.Login); state.KeepLogin && login != "" {
		s.closers = append(s.closers, func() error { return s.keepLogin(state.Login, login) })
	}
	return nil
}

// copyIfSmall copies a file such as .bashrc or .gitconfig, also from behind a link, and links to all else.
func copyIfSmall(from, to string) error {
	const small = 256 << 10
	end, _ := filepath.EvalSymlinks(from)
	if info, err := os.Stat(end); err == nil && info.Mode().IsRegular() && info.Size() <= small {
		return copyEntry(end, to)
	}
	return os.Symlink(from, to)
}

// moveHome points the variables that say where the state is at folders of the stage's.
func (s *Stage) moveHome(state State) error {
	for i, variable := range append([]string{"HOME"}, state.Moves...) {
		original := filepath.Clean(s.options.Env[variable])
		if !filepath.IsAbs(original) {
			continue
		}
		if s.OnDisk(original) == original {
			copied, err := s.show("home"+strconv.Itoa(i), "")
			if err != nil {
				return err
			}
			s.moved[original] = copied.disk
		}
		s.Env[variable] = s.OnDisk(original)
	}
	return nil
}

func (s *Stage) copyStateFolder(state State, i int) (err error) {
	folder := filepath.Clean(state.Folders[i])
	to := place{s.OnDisk(folder), s.OnDisk(folder)}
	if s.options.Mounts {
		to, err = s.show("state"+strconv.Itoa(i), folder)
	} else {
		err = os.MkdirAll(to.disk, 0o700)
	}
	from, absent := filepath.EvalSymlinks(folder)
	if err != nil || absent != nil {
		return err
	}
	// Those that are edited are written apart.
	omitted := slices.Concat(state.Private, state.Copies, []string{state.Login})
	for i, file := range omitted {
		omitted[i] = strings.TrimPrefix(file, folder+"/")
	}
	return s.copyWithout(from, to, append(omitted, state.History...), state.FollowLinks)
}

// copyWithout lends a folder's entries, but for those that a pattern names.
func (s *Stage) copyWithout(from string, to place, patterns []string, followLinks bool) error {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), to.join(entry.Name())
		omitted, below := narrow(patterns, entry.Name())
		isLink := entry.Type()&os.ModeSymlink != 0
		var err error
		switch {
		case omitted:
		case len(below) > 0 && (entry.IsDir() || isLink && followLinks):
			if end, dangling := filepath.EvalSymlinks(source); dangling == nil {
				err = s.copyWithout(end, target, below, followLinks)
			}
		case len(below) > 0 && isLink: // a session would be written through it
		case os.MkdirAll(to.disk, 0o700) != nil:
			err = fmt.Errorf("cannot make %s", to.disk)
		case isLink && followLinks:
			if end, dangling := filepath.EvalSymlinks(source); dangling == nil {
				s.Linked, err = append(s.Linked, end), os.Symlink(end, target.disk)
			}
		default:
			err = s.lend(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// narrow reports whether a pattern names an entry, and returns those that go on below it.
func narrow(patterns []string, name string) (named bool, below []string) {
	for _, pattern := range patterns {
		first, rest, goesOn := strings.Cut(pattern, "/")
		if matches, _ := path.Match(first, name); matches && goesOn {
			below = append(below, rest)
		} else if matches {
			return true, nil
		}
	}
	return false, below
}

func (s *Stage) copyEdited(file, text string) error {
	switch onDisk := s.OnDisk(file); {
	case text == "":
	case fspath.Within(onDisk, s.folder.Path) && isDirect(filepath.Dir(onDisk)):
		return writeNew(onDisk, text, 0o600)
	case s.options.Mounts:
		s.rules = append(s.rules, sandbox.Rule{Path: file, Access: sandbox.Copy, Text: text})
	}
	return nil
}

// keepLogin gives way to a login that was renewed outside meanwhile.
func (s *Stage) keepLogin(file, before string) error {
	if !isDirect(s.OnDisk(file)) {
		return nil
	}
	renewed := smallfile.Read(s.OnDisk(file))
	if renewed == before || !json.Valid([]byte(renewed)) || smallfile.Read(file) != before {
		return nil
	}
	original, err := filepath.EvalSymlinks(file)
	if err == nil {
		err = snapshot.Replace(filepath.Dir(original), filepath.Base(original), []byte(renewed), 0o600)
	}
	if err != nil {
		return fmt.Errorf("the agent's renewed login could not be kept, so it may ask you to log in again: %w", err)
	}
	return nil
}
