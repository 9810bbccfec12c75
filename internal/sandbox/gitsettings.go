package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// personalGitConfig returns the person's own git settings as they apply in the
// workspace, and covers the files that hold them.
func (d *draft) personalGitConfig() (config gitConfig) {
	paths := []string{filepath.Join(d.folder("XDG_CONFIG_HOME", ".config"), "git", "config"), d.inHome(".gitconfig")}
	if chosen := d.Env["GIT_CONFIG_GLOBAL"]; filepath.IsAbs(chosen) {
		paths = []string{chosen}
	}
	for _, path := range paths {
		config = append(config, d.withIncludes(path, 0)...)
	}
	return config
}

func (d *draft) withIncludes(path string, depth int) (config gitConfig) {
	d.cover(path)
	for _, setting := range readGitConfig(path) {
		if condition, includes := setting.includes(); !includes {
			config = append(config, setting)
		} else if depth < maxIncludeDepth && d.holds(condition, filepath.Dir(path)) {
			config = append(config, d.withIncludes(d.gitPath(filepath.Dir(path), setting.value), depth+1)...)
		}
	}
	return config
}

// holds judges the condition of an include in dir. It knows only gitdir, by
// which people choose an address for work.
func (d *draft) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if kind != "gitdir" && kind != "gitdir/i" {
		return condition == ""
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") {
		pattern = d.gitPath(dir, pattern)
	} else if !filepath.IsAbs(pattern) {
		pattern = "/**/" + pattern
	}
	folder := gitFolder(d.workspace())
	if kind == "gitdir/i" {
		pattern, folder = strings.ToLower(pattern), strings.ToLower(folder)
	}
	return doublestar.MatchUnvalidated(pattern, folder)
}

// writeGitSettings gives git inside the person's name and habits. The rest stays
// out: it may hold tokens, and asks for keys and helpers that are not there.
// Masked files are ignored, or `git add .` would stage them as empty.
func (d *draft) writeGitSettings(workspace string, masked []string) error {
	personal := d.personalGitConfig()
	ignoreFile := filepath.Join(d.folder("XDG_CONFIG_HOME", ".config"), "git", "ignore")
	if chosen := personal.last("core.excludesfile"); chosen != "" {
		ignoreFile = d.gitPath(workspace, chosen)
	}
	ignored := []string{"/.playhead/"}
	if !d.mayBePlanted(d.follow(ignoreFile)) {
		ignored = append(ignored, readSmall(ignoreFile))
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace
	for _, path := range masked {
		ignored = append(ignored, escape(strings.TrimPrefix(path, checkoutOf(path, d.plan.watch.repositories))))
	}
	ignoreFile = filepath.Join(d.Scratch, "gitignore")
	if err := os.WriteFile(ignoreFile, []byte(strings.Join(ignored, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	config := append(slices.DeleteFunc(personal, func(s gitSetting) bool { return !isHabit(s.key) }), gitSetting{"core.excludesfile", ignoreFile})
	d.plan.Env["GIT_CONFIG_GLOBAL"] = filepath.Join(d.Scratch, "gitconfig")
	return os.WriteFile(d.plan.Env["GIT_CONFIG_GLOBAL"], []byte(config.String()), 0o600)
}

func isHabit(key string) bool {
	return strings.HasPrefix(key, "filter.lfs.") || slices.Contains([]string{
		"user.name", "user.email", "author.name", "author.email", "committer.name", "committer.email",
		"init.defaultbranch", "core.autocrlf", "core.eol", "core.quotepath", "safe.directory",
		"pull.rebase", "pull.ff", "push.default", "merge.conflictstyle", "rebase.autostash", "diff.algorithm",
	}, key)
}
