package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// maskEnvFiles hides the .env files that git does not hold, and returns them.
// One that is made after this moment is not hidden, nor is a hard link to one.
func (d *draft) maskEnvFiles(found findings) (masked []string) {
	indexes := map[string]gitdir.Index{}
	for _, path := range found.envFiles {
		r := d.follow(path)
		if r.info == nil || !r.info.Mode().IsRegular() || d.isUnmasked(path) || !d.visible(r.path) {
			continue
		}
		if len(r.links) > 0 && !d.isShared(r.path) && !strings.Contains(filepath.Base(r.path), "env") {
			continue // an agent's link must not blank out a file of the system's
		}
		checkout := checkoutOf(r.path, found.repositories)
		if _, read := indexes[checkout]; !read && checkout != "" {
			indexes[checkout] = gitdir.At(checkout).ReadIndex()
		}
		if object, tracked := indexes[checkout][strings.TrimPrefix(r.path, checkout+"/")]; tracked {
			if gitdir.Shares(object, path, smallfile.Read(r.path)) {
				continue
			}
			// To show git's version instead would mean reading its packs, which an agent can write.
			d.note("%s is tracked but has edits, so it is masked, and git inside sees it as emptied: `git commit -a` would commit it empty, "+
				"and `git stash` fails. Stash the edits outside first, or %s", path, Advice("unmask", d.unmaskName(path)))
		}
		d.hide(r.path)
		masked = append(masked, r.path)
		d.plan.Masked = append(d.plan.Masked, d.unmaskName(path))
	}
	// What a closed folder holds is unknown, and its owner could open it from inside.
	for _, folder := range found.closed {
		d.hide(folder)
	}
	return masked
}

// isUnmasked takes the workspace and home literally, whatever their names hold.
func (d *draft) isUnmasked(path string) bool {
	return slices.ContainsFunc(d.Unmask, func(pattern string) bool {
		top := d.workspace
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
			top, pattern = d.plan.Home, rest
		}
		base, rest := doublestar.SplitPattern(pattern)
		r := d.follow(from(top, base))
		name, below := strings.CutPrefix(path, strings.TrimSuffix(r.path, "/")+"/")
		return from(top, pattern) == path || below && !d.mayBePlanted(r) && doublestar.MatchUnvalidated(rest, name)
	})
}

func (d *draft) unmaskName(path string) string { return strings.TrimPrefix(path, d.workspace+"/") }

// checkoutOf returns the innermost checkout around a path, or "".
func checkoutOf(path string, checkouts []string) (innermost string) {
	for _, checkout := range checkouts {
		if fspath.Within(path, checkout) && len(checkout) > len(innermost) {
			innermost = checkout
		}
	}
	return innermost
}
