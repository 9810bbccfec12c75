package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maskEnvFiles hides the .env files that git does not hold, and returns them.
// One that is made after this moment is not hidden, nor is a hard link to one.
func (d *draft) maskEnvFiles(found findings) (masked []string) {
	indexes := map[string]map[string][]byte{}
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
			indexes[checkout] = readIndex(gitFolder(checkout))
		}
		if object, tracked := indexes[checkout][strings.TrimPrefix(r.path, checkout+"/")]; tracked {
			// The agent can write the index, so a name there is not enough: it
			// could add a masked file in one run, and read it in the next.
			if isTemplate(path) || isObject(object, readSmall(r.path)) {
				continue
			}
			d.note("%s is masked, since it differs from what git holds: `[sandbox] unmask` would show it", path)
		}
		d.hide(r.path)
		masked = append(masked, r.path)
	}
	// What a closed folder holds is unknown, and its owner could open it from inside.
	for _, folder := range found.closed {
		d.hide(folder)
	}
	return masked
}

func (d *draft) isUnmasked(path string) bool {
	return slices.ContainsFunc(d.Unmask, func(pattern string) bool {
		base, rest := doublestar.SplitPattern(pattern)
		name, below := strings.CutPrefix(path, d.follow(base).path+"/")
		return pattern == path || below && doublestar.MatchUnvalidated(rest, name)
	})
}

func isTemplate(path string) bool {
	return slices.Contains([]string{".example", ".sample", ".template", ".dist", ".defaults"}, filepath.Ext(path))
}

// checkoutOf returns the innermost checkout around a path, or "".
func checkoutOf(path string, checkouts []string) (innermost string) {
	for _, checkout := range checkouts {
		if within(path, checkout) && len(checkout) > len(innermost) {
			innermost = checkout
		}
	}
	return innermost
}
