package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
)

// A Policy is what a run asks of its sandbox. Its paths are absolute, unless noted.
type Policy struct {
	Dir      string      // where the agent starts; the checkout around it is the workspace
	Project  string      // whose package caches it gets; empty for none that last
	Scratch  string      // the run's own folder, which is writable inside
	Env      environ.Env // the person's, for HOME, PATH and the like
	Programs []string    // to be runnable even if they are not on PATH; the first is the command
	Self     string      // playhead's binary, which the agent starts for its MCP servers

	Read, Write []string
	Unmask      []string // patterns for .env files: absolute, from "~/", or from the workspace
	Secret      []string // never reachable, besides the person's credentials

	NoNesting bool

	// Folders, from [ResolveFolders], take the place of the workspace and of Write. Dir must be in one.
	Folders []string
	// HostNetwork leaves the network as it is, so that only files are confined.
	HostNetwork bool

	Stage *Stage   // nil if the agent works on the checkout itself
	Named []string // what the command names, and may be outside the workspace
	// AsOutside says that the run repeats one which had no sandbox, and is to notice this one as little as it can.
	AsOutside bool

	State State
	// Hooks are the settings from which any agent would later run something
	// unasked. A relative one is looked for in every writable folder, and in an
	// absolute one * is a wildcard.
	Hooks []string
}

// State is what one agent keeps outside the workspace.
type State struct {
	// Folders are shared with the agent's runs outside, and made if need be. So
	// there is one login, and a token that is refreshed inside is new outside too.
	Folders []string
	Copies  []string // files that it must rewrite, and that also name programs
	Private []string // folders that start empty
	Read    []string // * is a wildcard
}

// Prepare makes the plan for a policy, and the folders outside the workspace
// that the plan needs. If the policy cannot be met, the error is a [*RefusalError].
func Prepare(policy Policy) (*Plan, error) {
	d := newDraft(policy)
	if !filepath.IsAbs(policy.Env["HOME"]) {
		return nil, &RefusalError{"HOME is not set to a folder", "set it, so that the sandbox knows what to keep out"}
	}
	d.plan.watch = watch{covered: map[string]stamp{}, known: map[string]bool{}, hooks: projectHooksOf(policy.Hooks)}
	if err := d.allowWorkspace(); err != nil {
		return nil, err
	}
	if err := d.allowState(); err != nil {
		return nil, err
	}
	d.allowCaches()
	listed, err := d.allowListed()
	if err != nil {
		return nil, err
	}
	bins := d.allowToolchains()
	listed = append(listed, d.allowNamed()...)
	d.provideWorkingFolders()
	d.carryGoSettings()
	d.keepNetwork()

	found := d.survey(listed, bins)
	if err := d.explainLinks(found.virtualEnvs); err != nil {
		return nil, err
	}
	personal, personalFiles := gitdir.At(cmp.Or(d.checkout(), d.plan.Dir)).Personal(d.Env)
	for _, path := range personalFiles {
		d.cover(path)
	}
	d.coverRepositories(found.repositories, personal)
	d.coverHooks(found.settings)
	masked := d.maskEnvFiles(found)
	d.hideSockets(found.sockets)
	d.hideSecrets(found.stores)
	if d.Stage != nil {
		d.finishStage()
	} else if !d.writable(d.plan.Dir) {
		return nil, &RefusalError{d.plan.Dir + " is a folder that no agent may write", "start in a project's folder"}
	}
	if err := d.writeGitSettings(personal, masked, found.repositories); err != nil {
		return nil, err
	}
	return d.finish(), nil
}

// allowWorkspace adds the system, and the folders that the agent works in.
func (d *draft) allowWorkspace() error {
	if d.Stage != nil {
		if err := d.mountStage(); err != nil {
			return err
		}
	}
	dir := d.follow(d.Dir)
	d.plan.Dir = dir.path
	d.addLinks(dir)
	d.allowSystem()
	if d.Stage == nil {
		if len(d.Folders) > 0 {
			if err := d.chooseAmongFolders(); err != nil {
				return err
			}
		} else if d.workspace = project.Workspace(dir.path, d.Env); d.isTooWide(d.workspace) {
			return &RefusalError{d.workspace + " holds too much to be a workspace", "start in a project's folder"}
		}
		if owner, known := ownerOf(d.lstat(d.workspace)); known && owner != 0 && os.Geteuid() == 0 {
			d.note("%s belongs to another user, and in the sandbox root has no power over it: run as user %d", d.workspace, owner)
		}
		d.allow(d.workspace, Write)
	}
	for _, path := range d.Write {
		d.shared = append(d.shared, d.follow(path).path)
	}
	d.allow(d.Scratch, Write)
	if d.Stage == nil {
		d.allowRepository()
	} else if !d.visible(dir.path) {
		d.private(dir.path)
	}
	return nil
}

// checkout returns the person's own workspace, if they have one.
func (d *draft) checkout() string {
	if d.Stage != nil {
		return d.Stage.Checkout
	}
	return d.workspace
}

// isTooWide reports whether a folder is one that is only shown on request.
func (d *draft) isTooWide(folder string) bool { return project.IsTooWide(folder, d.Env) }

func (d *draft) inHome(name string) string { return filepath.Join(d.plan.Home, name) }

// folder returns the folder that a variable names, or else one in home.
func (d *draft) folder(variable, inHome string) string {
	if chosen := d.Env[variable]; filepath.IsAbs(chosen) {
		return chosen
	}
	return d.inHome(inHome)
}

func (d *draft) allowSystem() {
	for _, path := range []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys",
		"/nix/store", "/gnu/store", "/run/current-system", "/snap", "/var/lib/dpkg", "/var/cache/fontconfig",
	} {
		d.allow(path, Read)
	}
	for _, path := range []string{"/tmp", "/var/tmp", d.Env["HOME"]} {
		d.private(path)
	}
}

// provideWorkingFolders makes the folders that the environment promises.
func (d *draft) provideWorkingFolders() {
	if path := d.Env["TMPDIR"]; !d.writable(d.follow(path).path) {
		d.private(path)
	}
	for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		if path := d.Env[variable]; !d.visible(d.follow(path).path) {
			d.private(path)
		}
	}
}

func (d *draft) allowState() error {
	for _, folder := range d.State.Folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return &RefusalError{fmt.Sprintf("make the agent's own folder: %v", err), "the agent needs a home that it can write"}
		}
	}
	clear(d.seen)
	for _, folder := range d.State.Folders {
		if !d.isTooWide(d.follow(folder).path) {
			d.allow(folder, Write)
		}
	}
	for _, folder := range d.State.Private {
		// A mount needs something to cover.
		if r := d.follow(folder); d.Stage == nil && r.info == nil && d.writable(r.path) && !d.mayBePlanted(r) && os.MkdirAll(r.path, 0o700) == nil {
			clear(d.seen)
		}
		d.private(folder)
	}
	for _, pattern := range d.State.Read {
		for _, path := range expand(pattern) {
			d.allow(path, Read)
		}
	}
	return nil
}
