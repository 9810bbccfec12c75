package gitdir

import (
	"os"
	"path/filepath"
)

// Modules returns the git folders of the submodules, nested ones too, as paths
// from r.Own. Each comes before those inside it. No link is followed.
func (r Repo) Modules() (paths []string) {
	budget := 4096 // an agent may have made any number of folders
	var search func(folder string)
	search = func(folder string) {
		if budget--; budget < 0 || !r.has(folder, os.ModeDir) {
			return
		}
		if folder != "modules" && r.has(folder+"/HEAD", 0) {
			paths = append(paths, folder)
			search(folder + "/modules")
			return
		}
		entries, _ := os.ReadDir(filepath.Join(r.Own, folder))
		for _, entry := range entries { // a submodule's name may have slashes
			search(folder + "/" + entry.Name())
		}
	}
	if r.Own != "" {
		search("modules")
	}
	return paths
}

// Module returns the repository at one of the paths that [Repo.Modules] gives.
// Its Worktree is empty if it is not checked out.
func (r Repo) Module(path string) Repo {
	if r.Own == "" {
		return Repo{}
	}
	own := filepath.Join(r.Own, path)
	module := Repo{Own: own, Common: own}
	if worktree := module.Config().Last("core.worktree"); worktree != "" {
		module.Worktree = from(own, worktree)
	}
	return module
}

func (r Repo) has(path string, kind os.FileMode) bool {
	info, err := os.Lstat(filepath.Join(r.Own, path))
	return err == nil && info.Mode().Type() == kind
}
