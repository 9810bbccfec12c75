package sandbox

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/project"
)

// A Stage stands in for the workspace and the agent's state. With one, nothing of
// the host's is written: what a run could write takes its changes until the run ends.
type Stage struct {
	Root     string // the workspace as the agent sees it; empty if there is none
	Checkout string // the person's own, which earlier runs have written
	// Mounts come parents first. The Source of a Write is a copy.
	Mounts []Rule
	Layers string // an empty folder on disk, for the changes
	// Mountless says that the back end can only allow what is there, where it is.
	Mountless bool
}

// CheckMountPoint refuses a recorded path at which a copy would take the place of
// the system. A recording may come from anyone.
func CheckMountPoint(path string) error {
	isSystem := slices.ContainsFunc([]string{
		"/proc", "/sys", "/dev", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/.sandbox",
		"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/bin", "/usr/local/lib", "/etc/ssl", "/nix", "/gnu",
	}, func(folder string) bool { return fspath.Within(path, folder) })
	if !filepath.IsAbs(path) || filepath.Clean(path) != path || isSystem || project.IsTooWide(path, nil) ||
		slices.Contains([]string{"/usr/local", "/usr/share", "/opt"}, path) {
		return unsafeMountPoint(path)
	}
	return nil
}

func unsafeMountPoint(path string) error {
	return &RefusalError{"the recorded files belong at " + path + ", where no copy may be mounted", "`playhead restore RUN --to DIR` writes them out"}
}

// mountStage comes before all that depends on what is at a path.
func (d *draft) mountStage() error {
	if d.Stage.Root != "" {
		d.workspace = d.follow(d.Stage.Root).path
		if CheckMountPoint(d.workspace) != nil || d.isTooWide(d.workspace) || d.isSecret(d.workspace) {
			return unsafeMountPoint(d.Stage.Root)
		}
	}
	for _, rule := range d.Stage.Mounts {
		r := d.follow(rule.Path)
		rule.Path = r.path
		d.addLinks(r)
		if rule.Access == Hide {
			d.plan.Masked = append(d.plan.Masked, d.unmaskName(rule.Path))
			rule.Source = d.source(rule.Path)
		} else {
			d.mounts, d.shared = append(d.mounts, rule), append(d.shared, rule.Path)
		}
		d.rules[rule.Path] = rule
		clear(d.seen)
	}
	d.shared = append(d.shared, d.Stage.Checkout)
	return nil
}

// source returns the host's path for what the agent finds at path.
func (d *draft) source(path string) string {
	for _, mount := range slices.Backward(d.mounts) {
		if fspath.Within(path, mount.Path) {
			return mount.source() + strings.TrimPrefix(path, mount.Path)
		}
	}
	return path
}

// aliases returns the other paths at which the agent finds a file of the host's.
func (d *draft) aliases(path string) (paths []string) {
	if len(d.mounts) == 0 {
		return nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for _, mount := range d.mounts {
		if fspath.Within(path, mount.Source) {
			paths = append(paths, mount.Path+strings.TrimPrefix(path, mount.Source))
		}
	}
	return paths
}

func (d *draft) leadsToMount(path string) bool {
	return slices.ContainsFunc(d.mounts, func(mount Rule) bool { return fspath.Within(mount.Path, path) })
}

// unkept is the rule for what the agent may write, although the host must not change.
func (d *draft) unkept(r route) Rule {
	const largestCopy = 16 << 20
	rule := Rule{Path: r.path, Access: Read, Folder: r.info.IsDir()}
	switch {
	case d.writable(r.path):
		return Rule{}
	case d.Stage.Mountless:
	case rule.Folder:
		rule.Access = Overlay
	case r.info.Mode().IsRegular() && r.info.Size() <= largestCopy:
		if copied, err := d.copyToLayers(r); err == nil {
			rule.Access, rule.Source = Write, copied
		}
	}
	return rule
}

func (d *draft) copyToLayers(r route) (string, error) {
	content, err := os.ReadFile(d.source(r.path))
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(d.Stage.Layers, "file")
	if err != nil {
		return "", err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return "", err
	}
	return file.Name(), file.Chmod(r.info.Mode().Perm())
}

// surveyStage searches only what is borrowed from the checkout: a snapshot holds
// nothing that needs a rule.
func (d *draft) surveyStage() (found findings) {
	for _, mount := range d.mounts {
		inProject := fspath.Within(mount.Path, d.workspace) || fspath.Within(mount.Path, d.follow(d.Stage.Checkout).path) && d.Stage.Checkout != ""
		if mount.Access != Overlay || !inProject || filepath.Base(mount.Path) == "node_modules" ||
			strings.Contains(mount.Path+"/", "/.git/") {
			continue
		}
		more := search([]area{{mount.Source, math.MaxInt}}, nil)
		inside := func(paths []string) []string {
			for i, path := range paths {
				paths[i] = mount.Path + strings.TrimPrefix(path, mount.Source)
			}
			return paths
		}
		found.envFiles, found.stores = append(found.envFiles, inside(more.envFiles)...), append(found.stores, inside(more.stores)...)
		found.closed, found.virtualEnvs = append(found.closed, inside(more.closed)...), append(found.virtualEnvs, inside(more.virtualEnvs)...)
	}
	return found
}

// makeRoom gives a mount a place where the host has none, as for a project that
// was at /usr/src/app: the nearest folder is put together anew from its entries.
func (d *draft) makeRoom(path string) {
	above := d.rules.governing(filepath.Dir(path))
	onHost := func(path string) string { return above.source() + strings.TrimPrefix(path, above.Path) }
	exists := func(path string) bool { _, err := os.Lstat(onHost(path)); return err == nil }
	if !above.Access.showsHost() || exists(path) {
		return
	}
	folder := filepath.Dir(path)
	for folder != above.Path && !exists(folder) {
		folder = filepath.Dir(folder)
	}
	entries, _ := os.ReadDir(onHost(folder))
	for _, entry := range entries {
		rule := Rule{Path: filepath.Join(folder, entry.Name()), Access: Read, Folder: entry.IsDir()}
		if rule.Source = onHost(rule.Path); entry.Type()&fs.ModeSymlink != 0 {
			rule.Access = Link
			rule.Text, _ = os.Readlink(rule.Source)
		}
		if _, taken := d.rules[rule.Path]; !taken {
			d.rules[rule.Path] = rule
		}
	}
	d.rules[folder] = Rule{Path: folder, Access: Private, Folder: true}
}

// finishStage is the last change to the rules.
func (d *draft) finishStage() {
	if !d.Stage.Mountless {
		for _, mount := range d.mounts {
			if _, kept := d.rules[mount.Path]; kept {
				d.makeRoom(mount.Path)
			}
		}
	}
	d.plan.Layers, d.plan.shared, d.plan.watch = d.Stage.Layers, d.shared, watch{}
}

// WithoutOverlays makes them read-only, and returns where they were.
func (p *Plan) WithoutOverlays() (readOnly []string) {
	p.Rules = slices.Clone(p.Rules)
	for i, rule := range p.Rules {
		if rule.Access == Overlay {
			p.Rules[i].Access, readOnly = Read, append(readOnly, rule.Path)
		}
	}
	return readOnly
}
