package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// allowRepository adds the git folders that lie outside the workspace, as those
// of a linked worktree or a submodule do. They must name the workspace in turn,
// since an agent could have written the .git file that names them.
func (d *draft) allowRepository() {
	workspace := d.workspace
	named := gitdir.At(workspace).Own
	r := d.follow(named)
	if r.info == nil || fspath.Within(r.path, workspace) {
		return
	}
	namesBack := func(path, want string) bool { return path != "" && d.follow(from(r.path, path)).path == want }
	switch common := filepath.Dir(filepath.Dir(r.path)); {
	case d.mayBePlanted(r):
	case filepath.Base(filepath.Dir(r.path)) == "worktrees" && namesBack(smallfile.FirstLine(r.path+"/gitdir"), workspace+"/.git"):
		// Read-only at the top, so that no rename outside lifts a cover. The price
		// is that packed refs cannot be rewritten: no deleting of branches, no gc.
		d.allow(common, Read)
		for _, name := range []string{"objects", "refs", "logs", "reftable", "lfs", "rr-cache"} {
			d.allow(filepath.Join(common, name), Write)
		}
		d.allow(named, Write)
		return
	case namesBack(gitdir.ReadConfig(r.path+"/config").Last("core.worktree"), workspace):
		d.allow(named, Write)
		return
	}
	if !d.isListed(r.path) {
		d.note("git will not work, since %s does not name this checkout as its own: `[sandbox] write` would add it", r.path)
	}
}

// coverRepositories covers what git would run, or take orders from, the next
// time that the person uses it.
func (d *draft) coverRepositories(checkouts []string, personal gitdir.Config) {
	for _, checkout := range checkouts {
		if !d.writable(checkout) {
			continue
		}
		dotGit := filepath.Join(checkout, ".git")
		if info := d.lstat(dotGit); info == nil || !info.IsDir() {
			d.coverIfFile(dotGit)
		}
		folder := gitdir.At(checkout).Own
		d.coverGitFolder(folder, checkout)
		if common := gitdir.CommonOf(folder); common != folder {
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
		d.coverNamed(gitdir.ReadConfig(filepath.Join(folder, name)), folder, checkout, 0)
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
			d.coverGitFolder(path, from(path, gitdir.ReadConfig(path+"/config").Last("core.worktree")))
		default:
			d.coverModules(path)
		}
	}
}

// coverNamed covers the hooks and further settings that a file in dir names.
// Scripts that a filter, a driver or a hook goes on to call are not followed.
func (d *draft) coverNamed(config gitdir.Config, dir, checkout string, depth int) {
	for _, setting := range config {
		_, includes := setting.Includes()
		switch {
		case includes && dir != "" && depth < gitdir.MaxIncludeDepth:
			path := gitdir.Path(dir, setting.Value, d.Env)
			d.cover(path)
			if key := checkout + "\x00" + path; !d.included[key] {
				d.included[key] = true
				d.coverNamed(gitdir.ReadConfig(path), filepath.Dir(path), checkout, depth+1)
			}
		case setting.Key == "core.hookspath", setting.Key == "core.fsmonitor" && strings.Contains(setting.Value, "/"):
			if path := gitdir.Path(checkout, setting.Value, d.Env); !fspath.Within(d.plan.Dir, path) {
				d.cover(path)
			}
		}
	}
}
