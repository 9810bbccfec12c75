package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// personalGitConfig returns the person's own git settings as they apply in the
// workspace, and the files that hold them.
func (d *draft) personalGitConfig() (config gitConfig, files []string) {
	var read func(path string, depth int)
	read = func(path string, depth int) {
		files = append(files, path)
		for _, setting := range readGitConfig(path) {
			if condition, includes := setting.includes(); !includes {
				config = append(config, setting)
			} else if depth < maxIncludeDepth && d.holds(condition, filepath.Dir(path)) {
				read(d.gitPath(filepath.Dir(path), setting.value), depth+1)
			}
		}
	}
	if chosen := d.Env["GIT_CONFIG_GLOBAL"]; filepath.IsAbs(chosen) {
		read(chosen, 0)
	} else {
		read(filepath.Join(d.folder("XDG_CONFIG_HOME", ".config"), "git", "config"), 0)
		read(d.inHome(".gitconfig"), 0)
	}
	return config, files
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
	folder := gitFolder(d.workspace)
	if kind == "gitdir/i" {
		pattern, folder = strings.ToLower(pattern), strings.ToLower(folder)
	}
	return doublestar.MatchUnvalidated(pattern, folder)
}

// writeGitSettings gives git inside the person's name and habits. The rest stays
// out: it may hold tokens, and asks for keys and helpers that are not there.
// Masked files are ignored, or `git add .` would stage them as empty.
func (d *draft) writeGitSettings(personal gitConfig, masked, checkouts []string) error {
	ignoreFile := filepath.Join(d.folder("XDG_CONFIG_HOME", ".config"), "git", "ignore")
	if chosen := personal.last("core.excludesfile"); chosen != "" {
		ignoreFile = d.gitPath(d.workspace, chosen)
	}
	ignored := []string{"/.playhead/"}
	if !d.mayBePlanted(d.follow(ignoreFile)) {
		ignored = append(ignored, readSmall(ignoreFile))
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace
	for _, path := range masked {
		ignored = append(ignored, escape(strings.TrimPrefix(path, checkoutOf(path, checkouts))))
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
