package gitdir

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/playhead/playhead/internal/environ"
)

// MaxIncludeDepth is git's own limit.
const MaxIncludeDepth = 10

// Personal returns the person's own git settings as they apply in the checkout,
// and the files that hold them.
func (r Repo) Personal(env environ.Env) (config Config, files []string) {
	var read func(path string, depth int)
	read = func(path string, depth int) {
		files = append(files, path)
		for _, setting := range ReadConfig(path) {
			if condition, includes := setting.Includes(); !includes {
				config = append(config, setting)
			} else if depth < MaxIncludeDepth && r.meets(condition, filepath.Dir(path), env) {
				read(Path(filepath.Dir(path), setting.Value, env), depth+1)
			}
		}
	}
	if chosen := env["GIT_CONFIG_GLOBAL"]; filepath.IsAbs(chosen) {
		read(chosen, 0)
	} else {
		read(filepath.Join(personalFolder(env), "config"), 0)
		read(filepath.Join(env["HOME"], ".gitconfig"), 0)
	}
	return config, files
}

func personalFolder(env environ.Env) string {
	if chosen := env["XDG_CONFIG_HOME"]; filepath.IsAbs(chosen) {
		return filepath.Join(chosen, "git")
	}
	return filepath.Join(env["HOME"], ".config", "git")
}

// meets judges the condition of an include in dir. It knows only gitdir, by
// which people choose an address for work.
func (r Repo) meets(condition, dir string, env environ.Env) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if kind != "gitdir" && kind != "gitdir/i" {
		return condition == ""
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") {
		pattern = Path(dir, pattern, env)
	} else if !filepath.IsAbs(pattern) {
		pattern = "/**/" + pattern
	}
	folder := r.Own
	if kind == "gitdir/i" {
		pattern, folder = strings.ToLower(pattern), strings.ToLower(folder)
	}
	return doublestar.MatchUnvalidated(pattern, folder)
}

// ExcludesFile returns the file of ignore rules that some settings choose.
func (r Repo) ExcludesFile(config Config, env environ.Env) string {
	if chosen := config.Last("core.excludesfile"); chosen != "" {
		return Path(r.Worktree, chosen, env)
	}
	return filepath.Join(personalFolder(env), "ignore")
}

// Path returns where a setting's value leads, which may start from home or from base.
func Path(base, value string, env environ.Env) string {
	if name, inHome := strings.CutPrefix(value, "~/"); inHome {
		return filepath.Join(env["HOME"], name)
	}
	return from(base, value)
}
