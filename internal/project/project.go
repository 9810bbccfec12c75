// Package project finds the project that a folder belongs to.
package project

import (
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/gitdir"
)

// Root returns the main worktree of the repository around dir, or else dir.
func Root(dir string) string {
	repo, found := gitdir.Find(dir)
	switch {
	case !found:
		return dir
	case repo.Common != repo.Own && filepath.Base(repo.Common) == ".git":
		return filepath.Dir(repo.Common)
	}
	return repo.Worktree
}

// Worktree returns the top of the checkout around dir, or else dir.
func Worktree(dir string) string {
	if repo, found := gitdir.Find(dir); found {
		return repo.Worktree
	}
	return dir
}

// StoreDir returns the folder of the store that runs in dir belong to.
func StoreDir(dir string) string {
	if chosen := os.Getenv("PLAYHEAD_DIR"); filepath.IsAbs(chosen) {
		return chosen
	} else if chosen != "" {
		return filepath.Join(dir, chosen)
	}
	return filepath.Join(Root(dir), ".playhead")
}

// Commit returns the commit that is checked out around dir, if there is one.
func Commit(dir string) string {
	if repo, found := gitdir.Find(dir); found {
		return repo.Head()
	}
	return ""
}
