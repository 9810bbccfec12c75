package project

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/environ"
)

// Workspace returns the checkout around dir, since git needs all of it, or else
// dir. A repository of dot files in home is none.
func Workspace(dir string, env environ.Env) string {
	for top := dir; top != filepath.Dir(top) && !IsTooWide(top, env); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// IsTooWide reports whether a folder holds far more than a project.
func IsTooWide(folder string, env environ.Env) bool {
	resolved := func(path string) string {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		return path
	}
	return slices.Contains([]string{
		"/", "/home", "/Users", "/tmp", "/private/tmp", "/var", "/var/tmp", "/run", "/dev", "/proc", "/sys", "/etc", "/usr",
		resolved(env["HOME"]), env["XDG_RUNTIME_DIR"],
	}, resolved(folder))
}
