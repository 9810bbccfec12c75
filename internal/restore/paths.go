package restore

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
)

// Checkout returns the folder that stands for a run's top, to a person who is here.
func Checkout(run trace.Run, here string, env environ.Env) string {
	here = fspath.Resolved(here)
	checkout := project.Workspace(here, env)
	if _, below := fspath.Below(fspath.Resolved(run.Files.Root), here); below && run.Kind != trace.Saved && !gitdir.At(checkout).Exists() {
		return fspath.Resolved(run.Files.Root) // without git, only the run knows where the top is
	}
	return checkout
}

// TreePath turns a path as typed into one from the top of a tree. An absolute
// path may lead into any of the folders that stand for that top, and a relative
// one into the first.
func TreePath(typed, here string, tops ...string) (string, error) {
	full := absolute(fspath.Resolved(here), typed)
	if !filepath.IsAbs(typed) {
		tops = tops[:1]
	}
	// Links may lead to a top, or be one. Below it they are files like any other.
	spellings := []string{full, filepath.Join(fspath.Resolved(filepath.Dir(full)), filepath.Base(full)), fspath.Resolved(full)}
	for _, spelling := range spellings {
		var found []string
		for _, top := range tops {
			if rest, inside := fspath.Below(fspath.Resolved(top), spelling); inside && typed != "" {
				found = append(found, rest)
			}
		}
		if len(found) > 0 { // the nearest top counts
			return slices.MinFunc(found, func(a, b string) int { return len(a) - len(b) }), nil
		}
	}
	return "", fmt.Errorf("%q is not in %s: name a file or folder there", typed, tops[0])
}

// A scope is the paths that a restore is limited to. An empty one has all.
type scope []string

func scopeOf(r Request, dir string) (scope, error) {
	here, checkout := r.Here, Checkout(r.Run, r.Here, r.Env)
	if r.Run.Kind == trace.Saved && r.To != "" {
		here, checkout = dir, dir // so that an undo means the same wherever it is typed
	}
	paths := make(scope, len(r.Paths))
	for i, typed := range r.Paths {
		var err error
		if paths[i], err = TreePath(typed, here, checkout, dir, r.Run.Files.Root); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (s scope) has(name string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(folder string) bool { return snapshot.Holds(folder, name) })
}

// parents returns the folders above a tree's path, from the top down.
func parents(name string) []string {
	var list []string
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		list = append(list, name)
	}
	slices.Reverse(list)
	return list
}

// reach returns the entry at a path, or the one above it whose inside is not known.
func reach(album *snapshot.Album, tree *snapshot.Entry, name string) (string, snapshot.Entry, error) {
	for _, parent := range parents(name) {
		if e, err := album.Find(tree, parent); err != nil || isUnknown(e) {
			return parent, e, err
		}
	}
	e, err := album.Find(tree, name)
	return name, e, err
}

func isUnknown(e snapshot.Entry) bool {
	return e.Kind == snapshot.Ignored || e.Kind == snapshot.LeftOut
}

func absolute(here, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(fspath.Resolved(here), name)
}
