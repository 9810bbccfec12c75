package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
)

// projectHooks holds the relative hooks by their first name, such as ".claude".
// An agent reads those of any folder that it is started in.
type projectHooks map[string][]string

func projectHooksOf(hooks []string) projectHooks {
	byName := projectHooks{}
	for _, hook := range hooks {
		if !filepath.IsAbs(hook) {
			name, _, _ := strings.Cut(hook, "/")
			byName[name] = append(byName[name], hook)
		}
	}
	return byName
}

// at returns the hooks that an entry such as web/.claude is, or may hold.
func (h projectHooks) at(entry string) (patterns []string) {
	for _, hook := range h[filepath.Base(entry)] {
		patterns = append(patterns, filepath.Join(filepath.Dir(entry), hook))
	}
	return patterns
}

// coverHooks covers the settings that agents run programs from. What such a
// program goes on to read or run is not known, and not covered.
func (d *draft) coverHooks(found []string) {
	for _, path := range d.State.Copies {
		d.copy(path)
	}
	var patterns []string
	for _, hook := range d.Hooks {
		if filepath.IsAbs(hook) {
			patterns = append(patterns, hook)
			continue
		}
		// Even absent ones, which Seatbelt can deny.
		for dir := d.plan.Dir; fspath.Within(dir, d.workspace); dir = filepath.Dir(dir) {
			patterns = append(patterns, filepath.Join(dir, hook))
		}
	}
	for _, entry := range found {
		if d.writable(filepath.Dir(entry)) {
			patterns = append(patterns, d.plan.watch.hooks.at(entry)...)
		}
	}
	slices.Sort(patterns)
	for _, pattern := range slices.Compact(patterns) {
		d.coverHook(pattern)
	}
}

func (d *draft) coverHook(pattern string) {
	if slices.Contains(d.State.Private, pattern) {
		return
	}
	for _, path := range expand(pattern) {
		d.cover(path)
		r := d.follow(path)
		if r.info != nil && r.path != path && !d.visible(r.path) && d.rules[r.path].Access != Copy && d.visible(d.follow(filepath.Dir(path)).path) {
			d.note("%s is a link to %s, which is not in the sandbox: `[sandbox] read` would add it", path, r.path)
		}
	}
}
