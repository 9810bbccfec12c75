package sandbox

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/fspath"
)

const relockCure = "lock the thread to other folders, or unlock it"

// ResolveFolders returns absolute folders as a [Policy] takes them: with no
// link in their paths, and none within another. No folder may be among the secret ones.
func ResolveFolders(folders []string, env environ.Env, secret []string) (resolved []string, err error) {
	d := newDraft(Policy{Env: env, Secret: secret})
	for _, folder := range folders {
		path := d.follow(folder).path
		if fault := d.faultOfFolder(path); fault != "" {
			return nil, fmt.Errorf("%s %s", folder, fault)
		}
		if !slices.ContainsFunc(resolved, func(other string) bool { return fspath.Within(path, other) }) {
			resolved = append(slices.DeleteFunc(resolved, func(other string) bool { return fspath.Within(other, path) }), path)
		}
	}
	return resolved, nil
}

// faultOfFolder says why nothing can be confined to a folder, or nothing.
func (d *draft) faultOfFolder(path string) string {
	switch r := d.follow(path); {
	case r.info == nil:
		return "does not exist"
	case r.path != path:
		return "now leads to " + r.path + ", by a link that an agent could have made"
	case !r.info.IsDir():
		return "is not a folder"
	case d.isTooWide(path):
		return "holds too much to confine anything"
	case d.isSecret(path):
		return "is a place for credentials or playhead's own files"
	}
	return ""
}

// chooseAmongFolders makes the one that the run starts in its workspace, and the others all that it may write besides.
func (d *draft) chooseAmongFolders() error {
	d.Write = nil
	for _, folder := range d.Folders {
		if fault := d.faultOfFolder(folder); fault != "" {
			return &RefusalError{folder + " " + fault, relockCure}
		} else if fspath.Within(d.plan.Dir, folder) {
			d.workspace = folder
		} else {
			d.Write = append(d.Write, folder)
		}
	}
	if d.workspace == "" {
		return &RefusalError{d.plan.Dir + " is outside the folders that the thread is locked to", "start in " + d.Folders[0]}
	}
	return nil
}

// keepNetwork shows what names are resolved with, which systemd and WSL keep outside /etc.
func (d *draft) keepNetwork() {
	if d.plan.HostNetwork = d.HostNetwork; d.HostNetwork {
		d.allow("/etc/resolv.conf", Read)
	}
}

// ShellFiles returns the dotfiles that a login shell reads.
func ShellFiles(env environ.Env) (paths []string) {
	add := func(folder string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	home := env["HOME"]
	add(home, ".profile", ".bash_profile", ".bash_login", ".bashrc", ".bash_aliases", ".inputrc", ".oh-my-zsh", ".terminfo")
	add(cmp.Or(env["ZDOTDIR"], home), ".zshenv", ".zprofile", ".zshrc", ".zlogin")
	add(cmp.Or(env["XDG_CONFIG_HOME"], filepath.Join(home, ".config")), "fish", "starship.toml")
	return paths
}
