package sandbox

import (
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// coverWorktrees covers what a repository keeps about each linked worktree. The
// folder itself stays writable, so that the agent can add one.
func (d *draft) coverWorktrees(dir string) {
	if info := d.lstat(dir); info != nil && !info.IsDir() {
		d.cover(dir)
		return
	}
	if !d.writable(d.follow(dir).path) {
		return
	}
	d.plan.watch.worktrees = append(d.plan.watch.worktrees, dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		d.plan.watch.known[path] = true
		checkout := d.follow(filepath.Dir(from(path, smallfile.FirstLine(path+"/gitdir")))).path
		if entry.IsDir() && fspath.Within(checkout, d.workspace) {
			d.coverGitFolder(path, checkout)
		} else {
			d.cover(path) // it is out of sight, so `git worktree prune` would remove it
		}
	}
}

// changedWorktrees names, of the worktrees that were added during the run, the
// files that would give git other settings than the repository's. The person
// may have added one outside, where the search for new repositories does not go.
func (w *watch) changedWorktrees() (paths []string) {
	for _, dir := range w.worktrees {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if w.known[path] {
				continue
			}
			if !entry.IsDir() || gitdir.CommonOf(path) != filepath.Dir(dir) {
				paths = append(paths, path+"/commondir")
			}
			for _, name := range []string{"/config.worktree", "/modules"} {
				if holdsSomething(path + name) {
					paths = append(paths, path+name)
				}
			}
		}
	}
	return paths
}
