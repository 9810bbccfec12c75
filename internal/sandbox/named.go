package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
)

// allowNamed shows what a command names outside the workspace, and returns the
// folders among that. A script comes with what it is likely to import.
func (d *draft) allowNamed() (folders []string) {
	for _, path := range d.Named {
		r := d.follow(path)
		if r.info == nil || !r.info.IsDir() && !r.info.Mode().IsRegular() || fspath.Within(r.path, d.workspace) {
			continue
		}
		if !d.showNamed(path, &folders) || r.info.IsDir() || !isScript(r.path) {
			continue
		}
		dir := filepath.Dir(r.path)
		if !d.showNamed(dir, &folders) && !d.isTooWide(dir) {
			for _, sibling := range expand(filepath.Join(dir, "*"+filepath.Ext(r.path))) {
				d.showNamed(sibling, &folders)
			}
		}
		for isNode := strings.HasSuffix(r.path, "js") || strings.HasSuffix(r.path, "ts"); isNode && !d.isTooWide(dir); dir = filepath.Dir(dir) {
			d.showNamed(filepath.Join(dir, "package.json"), &folders)
			d.showNamed(filepath.Join(dir, "node_modules"), new([]string))
		}
	}
	return folders
}

// showNamed refuses a secret, and a folder that holds much else, such as home.
func (d *draft) showNamed(path string, folders *[]string) (shown bool) {
	r := d.follow(path)
	holds := func(other string) bool { return fspath.Within(other, r.path) }
	switch {
	case r.info == nil, d.isSecret(r.path), gitdir.IsEnvFile(filepath.Base(r.path)) && !d.isUnmasked(r.path):
		return false
	case d.visible(r.path):
		return true
	case fspath.Within(r.path, "/proc"), fspath.Within(r.path, "/dev"), fspath.Within(r.path, "/run"):
		return false
	case d.isTooWide(r.path), holds(d.plan.Home), holds(d.workspace), holds(d.Scratch), slices.ContainsFunc(d.secrets(), holds):
		return false
	}
	access := Read
	if d.Stage != nil {
		access = Write
	}
	if shown = d.allow(path, access); shown && r.info.IsDir() {
		*folders = append(*folders, r.path)
	}
	return shown
}

// isScript reports whether a file's name is that of an interpreter's program.
func isScript(path string) bool {
	return slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".bash", ".rb", ".pl", ".php"}, filepath.Ext(path))
}

// Unmasks returns a test of whether a policy's patterns let a .env file in a workspace be read.
func (p Policy) Unmasks(workspace string) func(path string) bool {
	d := &draft{Policy: p, workspace: workspace, seen: map[string]os.FileInfo{}, shared: []string{workspace}}
	d.plan = &Plan{Home: d.follow(p.Env["HOME"]).path}
	return d.isUnmasked
}
