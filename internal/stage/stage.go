// Package stage gives a replay something to work on that is not the person's.
//
// A [Stage] is a folder that lasts for one run. [Stage.CopyWorkspace] fills it
// with the recording's files, and [Stage.CopyState] with the agent's own. Where
// the sandbox has mounts, it shows those copies at the paths that they stand for.
// Elsewhere the agent is sent to them, or [Stage.Borrow] uses the checkout itself.
//
// A recording may come from anyone, and the checkout may have been written by an
// agent, so nothing here runs git, or reads or writes through a link in either.
package stage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Options say what a stage is for.
type Options struct {
	Store     *store.Store
	Recording trace.Run
	Dir       string      // where the person is, in their checkout
	Env       environ.Env // theirs
	Current   bool        // start from today's files
	Mounts    bool        // the sandbox can show a folder at another path

	Private     []string                       // folders of which nothing is copied
	HoldsSecret func([]byte) bool              // a file for which it is true is never stored
	EnvFile     func(path, text string) string // what the copy of a .env file holds
}

// A Stage is one run's copies. Its fields are complete once it has been filled.
type Stage struct {
	Root     string           // the workspace as the agent sees it; empty if there is none
	Checkout string           // the person's own; empty if they are in no project's folder
	Files    *snapshot.Source // the workspace on disk; nil if it can have no snapshots
	NoFiles  string           // why not
	Recorded bool             // its files begin as the recording's
	Env      environ.Env      // the variables that send the agent to the copies
	Linked   []string         // what the copies have links to, and the agent should see
	Notes    []string         // for the person

	options Options
	folder  *scratch.Folder
	rules   []sandbox.Rule
	moved   map[string]string // without mounts, the copy that stands for each folder
	closers []func() error
}

// New returns an empty stage.
func New(options Options) (*Stage, error) {
	folder, err := scratch.NewLarge("stage")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the scratch copy: %w", err)
	}
	options.Private = append(slices.Clone(options.Private), folder.Path)
	return &Stage{Env: environ.Env{}, options: options, folder: folder, moved: map[string]string{}}, nil
}

// Close gives back what was borrowed, and removes the copies.
func (s *Stage) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return errors.Join(err, s.folder.Close())
}

// ForSandbox returns what a sandbox must show of a stage that has been filled.
func (s *Stage) ForSandbox() (*sandbox.Stage, error) {
	rules := slices.SortedStableFunc(slices.Values(s.rules), func(a, b sandbox.Rule) int { return strings.Compare(a.Path, b.Path) })
	for i, rule := range rules {
		if rule.Access == sandbox.Write && s.options.Mounts {
			makeMountPoint(rules[:i], rule.Path)
		}
	}
	layers, err := s.makeFolder("layers")
	return &sandbox.Stage{Root: s.Root, Checkout: s.Checkout, Mounts: rules, Layers: layers, Mountless: !s.options.Mounts}, err
}

// makeMountPoint is for a copy that is shown within another. If it fails, the sandbox says what is in the way.
func makeMountPoint(above []sandbox.Rule, path string) {
	if parent, found := governing(above, path); found && parent.Access == sandbox.Write {
		if top, err := os.OpenRoot(parent.Source); err == nil {
			defer top.Close()
			_ = top.MkdirAll("."+strings.TrimPrefix(path, parent.Path), 0o777)
		}
	}
}

// OnDisk returns where this process finds what the agent has for a path. It is
// how to put a session into the agent's state, or to read one out of it. The agent
// may have left a link anywhere below the copy's top.
func (s *Stage) OnDisk(path string) string {
	if rule, found := governing(s.rules, path); found && rule.Source != "" {
		return rule.Source + strings.TrimPrefix(path, rule.Path)
	} else if found {
		return path
	}
	var nearest string
	for original := range s.moved {
		if fspath.Within(path, original) && len(original) > len(nearest) {
			nearest = original
		}
	}
	return s.moved[nearest] + strings.TrimPrefix(path, nearest)
}

// governing returns the deepest rule above a path.
func governing(rules []sandbox.Rule, path string) (deepest sandbox.Rule, found bool) {
	for _, rule := range rules {
		if fspath.Within(path, rule.Path) && len(rule.Path) >= len(deepest.Path) && rule.Access != sandbox.Hide {
			deepest, found = rule, true
		}
	}
	return deepest, found
}

// A place is a file of the stage's, on disk and as the agent sees it.
type place struct{ disk, seen string }

func (p place) join(name string) place {
	return place{filepath.Join(p.disk, name), filepath.Join(p.seen, name)}
}

// show makes a folder in the stage that the agent can write: at path if there are mounts, else where it is.
func (s *Stage) show(name, path string) (place, error) {
	disk, err := s.makeFolder(name)
	if !s.options.Mounts {
		path = disk
	}
	s.rules = append(s.rules, sandbox.Rule{Path: path, Access: sandbox.Write, Folder: true, Source: disk})
	return place{disk, path}, err
}

func (s *Stage) makeFolder(name string) (string, error) {
	path := filepath.Join(s.folder.Path, name)
	return path, os.MkdirAll(path, 0o755)
}

// Writable returns the stage's folders that the agent must be able to write.
func (s *Stage) Writable() (paths []string) {
	for _, rule := range s.rules {
		if rule.Access == sandbox.Write {
			paths = append(paths, rule.Path)
		}
	}
	return paths
}

func (s *Stage) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
