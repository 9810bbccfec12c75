package sandbox

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/smallfile"
)

// secrets returns the usual places of credentials. A copy or a hard link
// elsewhere is not found.
func (d *draft) secrets() []string {
	paths := slices.Clone(d.Secret)
	for _, name := range []string{
		".ssh", ".aws", ".gnupg", ".netrc", ".npmrc", ".git-credentials", ".pypirc", ".pgpass", ".docker", ".kube", ".azure",
		".cargo/credentials", ".cargo/credentials.toml", ".password-store", ".local/share/keyrings", "Library/Keychains",
	} {
		paths = append(paths, d.inHome(name))
	}
	for _, name := range []string{"gh", "gcloud", "git/credentials"} {
		paths = append(paths, filepath.Join(d.folder("XDG_CONFIG_HOME", ".config"), name))
	}
	for _, variable := range []string{"GNUPGHOME", "NETRC", "NPM_CONFIG_USERCONFIG", "AWS_SHARED_CREDENTIALS_FILE"} {
		paths = append(paths, d.Env[variable])
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

func (d *draft) isSecret(path string) bool {
	return slices.ContainsFunc(d.secrets(), func(secret string) bool { return fspath.Within(path, d.follow(secret).path) })
}

// hideSecrets hides credentials, whatever else is allowed. One that is first
// made during the run, in a folder that was listed, is visible.
func (d *draft) hideSecrets(stores []string) {
	paths := append(d.secrets(), stores...)
	for _, path := range d.secrets() {
		paths = append(paths, d.aliases(path)...)
	}
	for _, path := range paths {
		d.cover(path) // pins it, or watches for it
		d.hide(path)
	}
	// Root could read these. Other files of root's in /etc it still can.
	for _, pattern := range []string{"/etc/*shadow*", "/etc/ssh/*_key", "/etc/ssl/private", "/etc/krb5.keytab"} {
		for _, path := range expand(pattern) {
			d.hide(path)
		}
	}
}

// hideSockets hides the host's sockets in the folders that are shown, since a
// read-only mount does not stop a connection. One that is made there after
// this moment can be reached.
func (d *draft) hideSockets(found []string) {
	paths := slices.Concat(found, []string{
		d.Env["SSH_AUTH_SOCK"], strings.TrimPrefix(d.Env["DOCKER_HOST"], "unix://"), strings.Split(d.Env["TMUX"], ",")[0],
	})
	for line := range strings.Lines(smallfile.Read("/proc/net/unix")) {
		if _, path, named := strings.Cut(line, " /"); named {
			paths = append(paths, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if r := d.follow(path); r.info != nil && r.info.Mode()&fs.ModeSocket != 0 {
			d.hide(r.path)
		}
	}
}
