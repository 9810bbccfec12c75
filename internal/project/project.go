// Package project finds the project that a folder belongs to.
//
// It reads git's files itself. That is quicker than running git, works without
// it, and runs nothing that a repository's settings name.
package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Root returns the main worktree of the repository around dir, or else dir.
func Root(dir string) string {
	repo, found := findRepository(dir)
	switch {
	case !found:
		return dir
	case repo.common != repo.private && filepath.Base(repo.common) == ".git":
		return filepath.Dir(repo.common)
	}
	return repo.worktree
}

// Worktree returns the top of the checkout around dir, or else dir.
func Worktree(dir string) string {
	if repo, found := findRepository(dir); found {
		return repo.worktree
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
	repo, found := findRepository(dir)
	if !found {
		return ""
	}
	value := firstLine(filepath.Join(repo.private, "HEAD"))
	if ref, symbolic := strings.CutPrefix(value, "ref: "); symbolic && filepath.IsLocal(ref) {
		value = repo.resolve(ref)
	}
	if len(value) < 40 || len(value) > 64 || strings.Trim(value, "0123456789abcdef") != "" {
		return ""
	}
	return value
}

type repository struct {
	worktree        string
	private, common string // the git folders: this worktree's, and the one that all share
}

func findRepository(dir string) (repository, bool) {
	for ; ; dir = filepath.Dir(dir) {
		private := filepath.Join(dir, ".git")
		if target, linked := strings.CutPrefix(firstLine(private), "gitdir: "); linked {
			private = from(dir, target)
		}
		if firstLine(filepath.Join(private, "HEAD")) != "" {
			return repository{dir, private, from(private, firstLine(filepath.Join(private, "commondir")))}, true
		}
		if dir == filepath.Dir(dir) {
			return repository{}, false
		}
	}
}

func (r repository) resolve(ref string) string {
	if ref == "refs/heads/.invalid" {
		// The refs are in a reftable. Reading them runs no hook or filter.
		out, _ := exec.Command("git", "--git-dir", r.private, "rev-parse", "--verify", "--quiet", "HEAD").Output()
		return strings.TrimSpace(string(out))
	}
	if loose := firstLine(filepath.Join(r.common, ref)); loose != "" {
		return loose
	}
	for line := range strings.Lines(ReadRegular(filepath.Join(r.common, "packed-refs"))) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return commit
		}
	}
	return ""
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func firstLine(path string) string {
	line, _, _ := strings.Cut(ReadRegular(path), "\n")
	return strings.TrimSpace(line)
}

// ReadRegular returns a file's text, or nothing. Opening a pipe would never return.
func ReadRegular(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}
