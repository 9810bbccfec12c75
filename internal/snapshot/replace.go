package snapshot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"golang.org/x/sys/unix"
)

// Replace gives a file in the folder dir a content that no snapshot has, such
// as a merge's, with the same care as [Album.Apply].
func Replace(dir, name string, content []byte, mode fs.FileMode) error {
	top, err := openTop(dir)
	if err != nil {
		return &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	p := &patcher{trail: []openFolder{{handle: top}}, modes: map[string]fs.FileMode{}}
	defer p.leave(0)
	temporary := ".playhead-" + rand.Text()
	parent, err := p.reach(path.Dir(name), false)
	if err == nil {
		err = parent.create(temporary, content, uint32(mode))
	}
	if err == nil {
		if err = unix.Renameat(int(parent), temporary, int(parent), path.Base(name)); err != nil {
			_ = unix.Unlinkat(int(parent), temporary, 0)
		}
	}
	if err = errors.Join(err, p.setModes()); err != nil {
		return fmt.Errorf("change %q in %s: %w", name, dir, err)
	}
	return nil
}
