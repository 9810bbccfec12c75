package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
)

// toolchains finds what the programs on PATH need in order to run. It goes by
// the usual layouts: a script that calls on some other folder needs that listed.
type toolchains struct {
	*draft
	visited map[string]bool
	bins    []string // the folders of programs in home, where people keep other files too
}

// allowToolchains returns the folders of programs that it shows in home.
func (d *draft) allowToolchains() (bins []string) {
	t := &toolchains{draft: d, visited: map[string]bool{}}
	for _, dir := range filepath.SplitList(d.Env["PATH"]) {
		t.addBin(dir)
	}
	for _, program := range d.Programs {
		t.addProgram(program)
	}
	t.show(d.Self)
	for _, variable := range []string{"GOROOT", "JAVA_HOME", "DOTNET_ROOT", "RUSTUP_HOME", "PYENV_ROOT", "ASDF_DATA_DIR", "MISE_DATA_DIR"} {
		t.show(d.Env[variable])
	}
	for _, store := range d.interpreterStores() {
		if d.follow(store).info != nil {
			t.show(store)
		}
	}
	return t.bins
}

// interpreterStores are shown unasked: a project's virtual environment is a link
// into one, and a link in the workspace must not decide what is shown.
func (d *draft) interpreterStores() []string {
	stores := []string{d.Env["UV_PYTHON_INSTALL_DIR"], d.inHome(".pyenv/versions"), d.inHome(".asdf/installs/python"), d.inHome(".rye/py")}
	for _, name := range []string{"uv/python", "mise/installs/python", "pdm/python", "pypoetry/python"} {
		stores = append(stores, filepath.Join(d.folder("XDG_DATA_HOME", ".local/share"), name))
	}
	return stores
}

// show makes a path readable and not writable. What is in the workspace belongs
// to the project, and stays as it is.
func (t *toolchains) show(path string) (shown bool) {
	r := t.follow(path)
	switch {
	case !filepath.IsAbs(path), fspath.Within(r.path, t.workspace), t.isTooWide(r.path), fspath.Within(t.plan.Home, r.path):
		return false
	case t.rules[r.path].Access == Write: // listed by name
	case t.writable(r.path):
		t.cover(path)
	default:
		t.allow(path, Read)
	}
	return r.info != nil && !t.mayBePlanted(r)
}

// addBin adds a folder of programs, with the installation that it is part of.
func (t *toolchains) addBin(dir string) {
	if t.visited[dir] {
		return
	}
	t.visited[dir] = true
	if !t.show(dir) {
		return
	}
	dir = t.follow(dir).path
	if dir == "/usr/bin" || dir == "/usr/sbin" || fspath.Within(dir, "/nix/store") {
		return // thousands of links, and all within the system
	}
	if fspath.Within(dir, t.plan.Home) {
		t.bins = append(t.bins, dir)
	}
	t.addInstallation(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			t.addProgram(filepath.Join(dir, entry.Name()))
		}
	}
}

func (t *toolchains) addProgram(path string) {
	r := t.follow(path)
	if !r.isProgram() || !t.show(path) {
		return
	}
	// A virtual environment's python is a link, and its packages are beside the link.
	for _, link := range r.links {
		if dir := filepath.Dir(link.Path); filepath.Base(dir) == "bin" && t.exists(filepath.Join(dir, "../pyvenv.cfg")) {
			t.addBin(dir)
		}
	}
	if dir := filepath.Dir(r.path); filepath.Base(dir) == "bin" && !strings.Contains(dir, "/node_modules/") {
		t.addBin(dir)
	} else {
		t.addInstallation(dir)
	}
}

func (t *toolchains) addInstallation(dir string) {
	for _, manager := range versionManagers() {
		if fspath.Within(dir, t.inHome(manager[0])) {
			for _, name := range manager {
				t.show(t.inHome(name))
			}
			return
		}
	}
	if above, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		t.show(above + "/node_modules")
		return
	}
	prefix := filepath.Dir(dir)
	if name := filepath.Base(dir); name != "bin" && name != "sbin" && name != "condabin" || prefix == t.plan.Home {
		return
	}
	// Other folders with a bin, such as ~/.local or ~/go, hold the person's data too.
	installed := prefix != t.inHome(".local") && slices.ContainsFunc([]string{
		"pyvenv.cfg", "conda-meta", "pkg/tool", "lib/jvm.cfg", "include/node", "lib/rustlib", "Cellar",
	}, func(sign string) bool { return t.exists(filepath.Join(prefix, sign)) })
	if !installed || !t.show(prefix) {
		for _, name := range []string{"lib", "lib64", "libexec", "include"} {
			t.show(filepath.Join(prefix, name))
		}
	}
}

// versionManagers lists, for a folder in home that PATH leads into, all that
// the programs there need.
func versionManagers() [][]string {
	return [][]string{
		{".nvm"}, {".volta"}, {".fnm"}, {".local/share/fnm"}, {".nodenv"}, {".pyenv"}, {".rbenv"}, {".rvm"}, {".goenv"},
		{".jenv"}, {".sdkman"}, {".ghcup"}, {".opam"}, {".juliaup"}, {".local/share/pnpm"},
		{".cargo/bin", ".rustup"},
		{".asdf", ".tool-versions"},
		{".local/share/mise", ".config/mise/config.toml", ".tool-versions"},
	}
}
