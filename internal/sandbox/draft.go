package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/smallfile"
)

// A draft is a plan in the making. What is allowed must be added before what
// is covered or hidden, since those depend on it.
type draft struct {
	Policy
	plan      *Plan
	workspace string
	rules     ruleSet
	seen      map[string]fs.FileInfo // nil for a path that is absent
	// shared holds the folders that the agent can write, as it could in its last run.
	shared   []string
	included map[string]bool // by checkout and file, the git settings that have been read
	mounts   []Rule          // the stage's, by their real paths
}

func newDraft(policy Policy) *draft {
	d := &draft{Policy: policy, rules: ruleSet{}, seen: map[string]fs.FileInfo{}, included: map[string]bool{}}
	d.plan = &Plan{Home: d.follow(policy.Env["HOME"]).path, Env: map[string]string{}, NoNesting: policy.NoNesting}
	return d
}

func (d *draft) note(format string, args ...any) {
	d.plan.Notes = append(d.plan.Notes, fmt.Sprintf(format, args...))
}

func (d *draft) lstat(path string) fs.FileInfo {
	info, known := d.seen[path]
	if !known {
		if info, _ = os.Lstat(d.source(path)); info == nil && d.leadsToMount(path) {
			info, _ = os.Lstat("/") // a folder that is there only inside
		}
		d.seen[path] = info
	}
	return info
}

func (d *draft) exists(path string) bool { return d.lstat(path) != nil }

// A route is where a path leads, and the links that it takes.
type route struct {
	path  string
	info  fs.FileInfo // nil if nothing is there
	links []Rule
}

func (r route) isProgram() bool {
	return r.info != nil && r.info.Mode().IsRegular() && r.info.Mode()&0o111 != 0
}

func (d *draft) follow(path string) route {
	const maxLinks = 40
	r := route{path: "/"}
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(r.path, rest[0])
		rest = rest[1:]
		info := d.lstat(next)
		if info == nil || len(r.links) > maxLinks {
			r.path = filepath.Join(append([]string{next}, rest...)...)
			return r
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			r.path = next
			continue
		}
		target, _ := os.Readlink(d.source(next))
		r.links = append(r.links, Rule{Path: next, Access: Link, Text: target})
		if rest = append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			r.path = "/"
		}
	}
	r.info = d.lstat(r.path)
	return r
}

func (d *draft) isShared(path string) bool {
	return slices.ContainsFunc(d.shared, func(folder string) bool { return fspath.Within(path, folder) })
}

// mayBePlanted reports whether an agent could have chosen where a route leads.
func (d *draft) mayBePlanted(r route) bool {
	return slices.ContainsFunc(r.links, func(link Rule) bool { return d.isShared(link.Path) })
}

func (d *draft) add(rule Rule) {
	if rule.Access > d.rules[rule.Path].Access {
		if source := d.source(rule.Path); rule.Source == "" && source != rule.Path {
			rule.Source = source
		}
		d.rules[rule.Path] = rule
	}
}

func (d *draft) addLinks(r route) {
	for _, link := range r.links {
		d.add(link)
	}
}

// allow shows the agent a file or folder of the host's, by the same name.
func (d *draft) allow(path string, access Access) (allowed bool) {
	r := d.follow(path)
	if !filepath.IsAbs(path) || r.info == nil || r.path == "/" || d.mayBePlanted(r) || r.info.Mode()&fs.ModeSocket != 0 {
		return false
	}
	d.addLinks(r)
	if access == Write && d.Stage != nil && path != d.Scratch {
		d.add(d.unkept(r))
	} else {
		d.add(Rule{Path: r.path, Access: access, Folder: r.info.IsDir()})
	}
	if access == Write {
		d.shared = append(d.shared, r.path)
	}
	return true
}

// private gives the agent an empty folder of its own at path.
func (d *draft) private(path string) {
	r := d.follow(path)
	mountable := r.info != nil && r.info.IsDir() || r.info == nil && !d.visible(r.path)
	if filepath.IsAbs(path) && r.path != "/" && mountable && !d.mayBePlanted(r) {
		d.addLinks(r)
		d.add(Rule{Path: r.path, Access: Private, Folder: true})
		d.pinParents(r.path)
	}
}

// copy gives the agent a file of the host's, and keeps its changes from the host.
func (d *draft) copy(path string) {
	if r := d.follow(path); r.info != nil && r.info.Mode().IsRegular() && !d.mayBePlanted(r) {
		d.addLinks(r)
		d.add(Rule{Path: r.path, Access: Copy, Text: smallfile.Read(r.path)})
		d.pinParents(r.path)
	} else {
		d.cover(path)
	}
}

// cover keeps a path from being written, and never makes it visible. A mount
// can cover neither a name that is absent nor a link, so those are watched.
func (d *draft) cover(path string) {
	if d.Stage != nil {
		return // nothing that is written lasts
	}
	r := d.follow(path)
	for _, link := range r.links {
		if d.writable(link.Path) {
			d.plan.watch.addLink(link)
		}
	}
	switch {
	case !d.writable(r.path):
	case r.info == nil:
		d.plan.watch.absent = append(d.plan.watch.absent, r.path)
	default:
		d.add(Rule{Path: r.path, Access: Cover, Folder: r.info.IsDir()})
		d.pinParents(r.path)
	}
}

// pinParents keeps a covered file from being moved away with its folder.
func (d *draft) pinParents(path string) {
	for dir := filepath.Dir(path); dir != "/" && d.Stage == nil; dir = filepath.Dir(dir) {
		if d.writable(dir) {
			d.add(Rule{Path: dir, Access: Pin, Folder: true})
		}
	}
}

// hide makes a path unreachable, whatever has been allowed above or below it.
func (d *draft) hide(path string) {
	r := d.follow(path)
	maps.DeleteFunc(d.rules, func(other string, _ Rule) bool { return fspath.Within(other, r.path) })
	if r.info != nil && d.visible(r.path) {
		d.add(Rule{Path: r.path, Access: Hide, Folder: r.info.IsDir()})
	}
}

func (d *draft) visible(path string) bool { return d.rules.governing(path).Access.showsHost() }

func (d *draft) writable(path string) bool {
	access := d.rules.governing(path).Access
	return access.writesHost() || access == Overlay
}

// finish lists the rules, without those that would change nothing, and the
// pins that would open a folder which has been covered since.
func (d *draft) finish() *Plan {
	for _, path := range slices.Sorted(maps.Keys(d.rules)) {
		rule, above := d.rules[path], d.rules.governing(filepath.Dir(path)).Access
		readOnly := (above == Read || above == Cover) && rule.Source == ""
		if above == Hide || rule.Access == Link && above.showsHost() || readOnly && (rule.Access == Read || rule.Access == Pin) {
			delete(d.rules, path)
			continue
		}
		d.plan.Rules = append(d.plan.Rules, rule)
		if above.writesHost() && d.Stage == nil {
			d.plan.watch.addMount(rule, d.lstat(path))
		}
	}
	return d.plan
}
