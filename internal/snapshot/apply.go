package snapshot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var errInTheWay = errors.New("something else is in the way")

// Apply makes changes, in the order that [Album.Compare] gives them, to the
// folder dir. It skips those that it could make only by losing what no snapshot
// has: a file that was left out, or is not expected, or lies in a folder that
// should go. A file is replaced whole or not at all.
func (a *Album) Apply(dir string, changes []Change) (skipped []Change, err error) {
	top, err := openTop(dir)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	p := &patcher{album: a, trail: []openFolder{{handle: top}}, modes: map[string]fs.FileMode{}}
	defer func() {
		err = errors.Join(err, p.setModes())
		p.leave(0)
	}()
	blocked := map[string]bool{}
	attempt := func(step func(Change) error, c Change) {
		if err != nil || blocked[c.Path] {
			return
		}
		failure := errInTheWay
		if !c.IsLeftOut() && !slices.ContainsFunc(strings.Split(c.Path, "/"), func(name string) bool { return !isName(name) || isReserved(name) }) {
			failure = step(c)
		}
		if isOneOf(failure, errInTheWay, unix.EEXIST, unix.ENOTEMPTY, unix.ENOTDIR, unix.EISDIR, unix.ELOOP, unix.EBUSY) {
			if blocked[c.Path] = true; !c.IsFolder() {
				skipped = append(skipped, c)
			}
		} else if failure != nil {
			err = fmt.Errorf("change %q in %s: %w", c.Path, dir, failure)
		}
	}
	for _, c := range slices.Backward(changes) {
		attempt(p.remove, c)
	}
	for _, c := range changes {
		attempt(p.write, c)
	}
	slices.SortFunc(skipped, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return skipped, err
}

type patcher struct {
	album *Album
	trail []openFolder           // from the top to the last folder in use
	modes map[string]fs.FileMode // that folders get at the end: until then they must be writable
}

type openFolder struct {
	handle
	name string
}

// reach opens the folder at a path, and makes it writable.
func (p *patcher) reach(folder string, create bool) (handle, error) {
	var names []string
	if folder != "." {
		names = strings.Split(folder, "/")
	}
	for i, name := range names {
		if i+1 < len(p.trail) && p.trail[i+1].name == name {
			continue
		}
		p.leave(i + 1)
		parent := p.trail[i]
		h, err := parent.enter(name)
		if create && errors.Is(err, unix.ENOENT) {
			if err = unix.Mkdirat(int(parent.handle), name, 0o777); err == nil {
				h, err = parent.enter(name)
			}
		}
		if err != nil {
			return 0, err
		}
		p.trail = append(p.trail, openFolder{h, name})
		p.unlock(h, strings.Join(names[:i+1], "/"))
	}
	p.leave(len(names) + 1)
	return p.trail[len(names)].handle, nil
}

func (p *patcher) unlock(h handle, folder string) {
	var stat unix.Stat_t
	if unix.Fstat(int(h), &stat) == nil && stat.Mode&0o700 != 0o700 && unix.Fchmod(int(h), uint32(permissions(&stat))|0o700) == nil {
		if _, chosen := p.modes[folder]; !chosen {
			p.modes[folder] = permissions(&stat)
		}
	}
}

// leave closes all but the first folders of the trail.
func (p *patcher) leave(kept int) {
	for _, folder := range p.trail[kept:] {
		folder.close()
	}
	p.trail = p.trail[:kept]
}

// remove clears a path, unless what is there can be kept or be replaced in one step.
func (p *patcher) remove(c Change) error {
	if c.Before.Kind == Absent || c.After.Kind != Absent && (c.Before.Kind == Folder) == (c.After.Kind == Folder) {
		return nil
	}
	flags := 0
	if c.Before.Kind == Folder {
		flags = unix.AT_REMOVEDIR
	}
	parent, err := p.reach(path.Dir(c.Path), false)
	if err == nil {
		err = unix.Unlinkat(int(parent), path.Base(c.Path), flags)
	}
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	delete(p.modes, c.Path)
	return nil
}

func (p *patcher) write(c Change) error {
	if c.After.Kind == Absent {
		return nil
	}
	if c.After.Kind == Folder {
		_, err := p.reach(c.Path, true)
		if err == nil {
			p.modes[c.Path] = c.After.Mode
		}
		return err
	}
	content, err := p.album.Content(c.After)
	if err != nil {
		return err
	}
	parent, err := p.reach(path.Dir(c.Path), true)
	if err != nil {
		return err
	}
	create := func(name string) error {
		if c.After.Kind == Link {
			return unix.Symlinkat(string(content), int(parent), name)
		}
		return parent.create(name, content, uint32(c.After.Mode))
	}
	if !c.Before.HasContent() {
		return create(path.Base(c.Path))
	}
	temporary := ".playhead-" + rand.Text()
	if err := create(temporary); err != nil {
		return err
	}
	if err = unix.Renameat(int(parent), temporary, int(parent), path.Base(c.Path)); err != nil {
		_ = unix.Unlinkat(int(parent), temporary, 0)
	}
	return err
}

// setModes goes from the leaves up, so that no folder is opened again once it has its mode.
func (p *patcher) setModes() error {
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(p.modes))) {
		h, err := p.reach(folder, false)
		if err == nil {
			err = unix.Fchmod(int(h), uint32(p.modes[folder]))
		}
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("set the mode of %q: %w", folder, err)
		}
	}
	return nil
}
