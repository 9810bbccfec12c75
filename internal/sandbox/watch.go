package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A watch is what no mount protects for certain, as it was when the run began.
type watch struct {
	absent  []string // or empty
	links   []Rule
	covered map[string]stamp
	hidden  []string

	// These are searched again at the end, for what is not known.
	areas     []area
	worktrees []string
	hooks     projectHooks
	known     map[string]bool
}

func (w *watch) addLink(link Rule) { w.links = append(w.links, link) }

func (w *watch) addMount(rule Rule, info fs.FileInfo) {
	switch {
	case rule.Access == Hide && info.Mode()&fs.ModeSocket == 0:
		w.hidden = append(w.hidden, rule.Path)
	case rule.Access == Cover, rule.Access == Copy:
		w.covered[rule.Path] = stampOf(rule.Path)
		// Only an empty folder can be removed, and its number be used again.
		if rule.Folder && !holdsSomething(rule.Path) {
			w.absent = append(w.absent, rule.Path)
		}
	}
}

// A stamp tells a file from one that has taken its place, and cannot be forged.
type stamp struct {
	inode   uint64
	changed unix.Timespec // zero for a folder
}

func stampOf(path string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return stamp{inode: stat.Ino}
	}
	return stamp{stat.Ino, stat.Ctim}
}

// Changed names the files that git or an agent may run unasked, and that were
// made or replaced while the sandbox lived. It cannot tell who did it.
//
// Covered files are among them. Linux refuses to rename a mount point only in
// the mount namespace that has the mount, so an agent that starts a nested
// sandbox for the purpose can put another file in a covered one's place.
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
	for path, before := range w.covered {
		if stampOf(path) != before {
			paths = append(paths, path)
		}
	}
	paths = slices.Concat(paths, w.newcomers(), w.changedWorktrees())
	slices.Sort(paths)
	return slices.Compact(paths)
}

// newcomers names the repositories and agents' settings in places that had none.
func (w *watch) newcomers() (paths []string) {
	found := search(w.areas, w.hooks)
	for _, checkout := range found.repositories {
		if path := filepath.Join(checkout, ".git"); !w.known[path] {
			paths = append(paths, path)
		}
	}
	for _, entry := range found.settings {
		if w.known[entry] {
			continue
		}
		for _, path := range w.hooks.at(entry) {
			if holdsSomething(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Moved names the hidden files that are no longer where they were. A mask
// follows its file, but the next run may not find the file in its new place.
func (p *Plan) Moved() []string {
	return slices.DeleteFunc(slices.Clone(p.watch.hidden), func(path string) bool {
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
