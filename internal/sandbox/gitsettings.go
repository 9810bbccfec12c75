package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// writeGitSettings gives git inside the person's name and habits. The rest stays
// out: it may hold tokens, and asks for keys and helpers that are not there.
// Masked files are ignored, or `git add .` would stage them as empty.
func (d *draft) writeGitSettings(personal gitdir.Config, masked, checkouts []string) error {
	ignoreFile := gitdir.At(d.workspace).ExcludesFile(personal, d.Env)
	ignored := []string{"/.playhead/"}
	if !d.mayBePlanted(d.follow(ignoreFile)) {
		ignored = append(ignored, smallfile.Read(ignoreFile))
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace
	if d.Stage != nil && d.AsOutside {
		masked = nil // `git status` showed them then
	} else if d.Stage != nil {
		masked, checkouts = nil, []string{d.workspace}
		for _, name := range d.plan.Masked {
			masked = append(masked, from(d.workspace, name))
		}
	}
	for _, path := range masked {
		ignored = append(ignored, escape(strings.TrimPrefix(path, checkoutOf(path, checkouts))))
	}
	ignoreFile = filepath.Join(d.Scratch, "gitignore")
	if err := os.WriteFile(ignoreFile, []byte(strings.Join(ignored, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	config := append(slices.DeleteFunc(personal, func(s gitdir.Setting) bool { return !isHabit(s.Key) }), gitdir.Setting{Key: "core.excludesfile", Value: ignoreFile})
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
