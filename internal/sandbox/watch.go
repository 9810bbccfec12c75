package sandbox

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A watch is what no mount could protect, as it was when the run began.
type watch struct {
	absent       []string
	links        []Rule
	masked       []string
	workspace    string
	repositories []string
}

func (w *watch) addLink(link Rule) { w.links = append(w.links, link) }

// Changed names the files that git or an agent may run unasked, that could not
// be covered, and that were made or redirected while the sandbox lived. It
// cannot tell who did it.
func (p *Plan) Changed() (paths []string) {
	w := p.watch
	for _, path := range w.absent {
		if holdsSomething(path) {
			paths = append(paths, path)
		}
	}
	for _, link := range w.links {
		if target, _ := os.Readlink(link.Path); target != link.Text {
			paths = append(paths, link.Path)
		}
	}
	for _, checkout := range search(w.workspace, math.MaxInt).repositories {
		if !slices.Contains(w.repositories, checkout) {
			paths = append(paths, filepath.Join(checkout, ".git"))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Moved names the masked files that are no longer where they were. A mask
// follows its folder, but the next run may not find the file in its new place.
func (p *Plan) Moved() []string {
	return slices.DeleteFunc(slices.Clone(p.watch.masked), func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	})
}

// holdsSomething overlooks empty folders and git's sample hooks, which run nothing.
func holdsSomething(top string) (holds bool) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if holds = errors.Is(err, fs.ErrPermission) || err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".sample"); holds {
			return fs.SkipAll
		}
		return nil
	})
	return holds
}
