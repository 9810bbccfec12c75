package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// maxIncludeDepth is git's own limit.
const maxIncludeDepth = 10

// gitFolder returns the folder that a checkout's .git is, or names.
func gitFolder(checkout string) string {
	dotGit := filepath.Join(checkout, ".git")
	if target, linked := strings.CutPrefix(firstLine(dotGit), "gitdir: "); linked {
		return from(checkout, target)
	}
	return dotGit
}

// commonFolder returns the git folder that all of a repository's worktrees share.
func commonFolder(gitFolder string) string {
	return from(gitFolder, firstLine(filepath.Join(gitFolder, "commondir")))
}

// allowRepository adds the git folders that lie outside the workspace, as those
// of a linked worktree or a submodule do. They must name the workspace in turn,
// since an agent could have written the .git file that names them.
func (d *draft) allowRepository() {
	workspace := d.workspace
	named := gitFolder(workspace)
	r := d.follow(named)
	if r.info == nil || Within(r.path, workspace) {
		return
	}
	namesBack := func(path, want string) bool { return path != "" && d.follow(from(r.path, path)).path == want }
	switch common := filepath.Dir(filepath.Dir(r.path)); {
	case d.mayBePlanted(r):
	case filepath.Base(filepath.Dir(r.path)) == "worktrees" && namesBack(firstLine(r.path+"/gitdir"), workspace+"/.git"):
		// Read-only at the top, so that no rename outside lifts a cover. The price
		// is that packed refs cannot be rewritten: no deleting of branches, no gc.
		d.allow(common, Read)
		for _, name := range []string{"objects", "refs", "logs", "reftable", "lfs", "rr-cache"} {
			d.allow(filepath.Join(common, name), Write)
		}
		d.allow(named, Write)
		return
	case namesBack(readGitConfig(r.path+"/config").last("core.worktree"), workspace):
		d.allow(named, Write)
		return
	}
	if !d.isListed(r.path) {
		d.note("git will not work, since %s does not name this checkout as its own: `[sandbox] write` would add it", r.path)
	}
}

// coverRepositories covers what git would run, or take orders from, the next
// time that the person uses it.
func (d *draft) coverRepositories(checkouts []string, personal gitConfig) {
	for _, checkout := range checkouts {
		if !d.writable(checkout) {
			continue
		}
		dotGit := filepath.Join(checkout, ".git")
		if info := d.lstat(dotGit); info == nil || !info.IsDir() {
			d.coverIfFile(dotGit)
		}
		folder := gitFolder(checkout)
		d.coverGitFolder(folder, checkout)
		if common := commonFolder(folder); common != folder {
			d.coverGitFolder(common, checkout)
		}
		d.coverNamed(personal, "", checkout, 0)
	}
}

// coverIfFile leaves writable a folder that path is a link to, and watches the link.
func (d *draft) coverIfFile(path string) {
	r := d.follow(path)
	if r.info == nil || !r.info.IsDir() {
		d.cover(path)
		return
	}
	for _, link := range r.links {
		d.plan.watch.addLink(link)
	}
}

func (d *draft) coverGitFolder(folder, checkout string) {
	for _, name := range []string{"config", "config.worktree", "hooks", "commondir", "gitdir"} {
		d.cover(filepath.Join(folder, name))
	}
	d.coverWorktrees(filepath.Join(folder, "worktrees"))
	for _, name := range []string{"config", "config.worktree"} {
		d.coverNamed(readGitConfig(filepath.Join(folder, name)), folder, checkout, 0)
	}
	d.coverModules(filepath.Join(folder, "modules"))
}

// coverModules covers the git folders of submodules, whose names may have slashes.
func (d *draft) coverModules(dir string) {
	if info := d.lstat(dir); info == nil || !info.IsDir() {
		d.cover(dir)
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case !entry.IsDir():
		case d.exists(filepath.Join(path, "HEAD")):
			d.coverGitFolder(path, from(path, readGitConfig(path+"/config").last("core.worktree")))
		default:
			d.coverModules(path)
		}
	}
}

// coverNamed covers the hooks and further settings that a file in dir names.
// Scripts that a filter, a driver or a hook goes on to call are not followed.
func (d *draft) coverNamed(config gitConfig, dir, checkout string, depth int) {
	for _, setting := range config {
		_, includes := setting.includes()
		switch {
		case includes && dir != "" && depth < maxIncludeDepth:
			path := d.gitPath(dir, setting.value)
			d.cover(path)
			if key := checkout + "\x00" + path; !d.included[key] {
				d.included[key] = true
				d.coverNamed(readGitConfig(path), filepath.Dir(path), checkout, depth+1)
			}
		case setting.key == "core.hookspath", setting.key == "core.fsmonitor" && strings.Contains(setting.value, "/"):
			if path := d.gitPath(checkout, setting.value); !Within(d.plan.Dir, path) {
				d.cover(path)
			}
		}
	}
}

func (d *draft) gitPath(base, value string) string {
	if name, inHome := strings.CutPrefix(value, "~/"); inHome {
		return d.inHome(name)
	}
	return from(base, value)
}
