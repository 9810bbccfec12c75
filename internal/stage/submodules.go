package stage

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
)

// copySubmodules gives each submodule a scratch repository too, as it stands today.
func (w *workspace) copySubmodules(top, own place) error {
	for _, path := range w.checkout.Git.Modules() {
		lender, repo := w.checkout.Git.Module(path), own.join(path)
		settings, err := w.attachSubmodule(lender, repo, top)
		if err == nil {
			err = w.startRepository(lender, repo, settings)
		}
		for _, name := range []string{"HEAD", "index", "packed-refs", "refs", "reftable", "shallow"} {
			err = errors.Join(err, w.copyAll(filepath.Join(lender.Own, name), repo.join(name)))
		}
		if err = errors.Join(err, os.MkdirAll(repo.join("refs").disk, 0o755)); err != nil {
			return err
		}
	}
	return nil
}

// attachSubmodule has a submodule's files and its repository name each other.
// The paths in the checkout may be absolute, or go through a .git that is a file here.
func (w *workspace) attachSubmodule(lender gitdir.Repo, repo, top place) (gitdir.Config, error) {
	way, _ := filepath.Rel(w.checkout.Git.Worktree, lender.Worktree)
	if !filepath.IsLocal(way) || way == "." {
		return nil, nil
	}
	files := top.join(way)
	there, _ := filepath.Rel(files.seen, repo.seen) // both are absolute
	back, _ := filepath.Rel(repo.seen, files.seen)
	settings, pointer := gitdir.Config{{Key: "core.worktree", Value: back}}, files.join(".git").disk
	if info, err := os.Lstat(pointer); err != nil || !info.Mode().IsRegular() || !isDirect(pointer) || !fspath.Within(pointer, w.folder.Path) {
		return settings, nil //nolint:nilerr // the copy is without this submodule, or is a borrowed checkout
	}
	return settings, os.WriteFile(pointer, []byte("gitdir: "+there+"\n"), 0o644)
}
