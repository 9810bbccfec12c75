package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A target is the folder to restore into.
type target struct {
	dir string
	// source is the checkout around dir, whose ignore rules hold there too, or dir itself.
	source snapshot.Source
	inside string // dir's path in source
}

func findTarget(r Request) (target, error) {
	checkout := Checkout(r.Run, r.Here, r.Env)
	dir := checkout
	if r.To != "" {
		dir = fspath.Resolved(absolute(r.Here, r.To))
	} else if r.Run.Kind == trace.Saved && fspath.Resolved(r.Run.Files.Root) != checkout {
		return target{}, fmt.Errorf("%s is what a restore saved of %s: say where it goes, with --to", r.Run.ID, r.Run.Files.Root)
	}
	_, holdsCheckout := fspath.Below(dir, checkout)
	_, inStore := fspath.Below(fspath.Resolved(project.StoreDir(r.Here)), dir)
	info, err := os.Stat(dir)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return target{}, fmt.Errorf("%w: give --to a folder", err)
	case err == nil && !info.IsDir():
		return target{}, fmt.Errorf("%s is a file: give --to a folder", dir)
	case project.IsTooWide(dir, r.Env), holdsCheckout && dir != checkout:
		return target{}, fmt.Errorf("%s holds more than one project's files: give --to a folder of its own", dir)
	case inStore || slices.Contains(strings.Split(dir, "/"), ".git"):
		return target{}, fmt.Errorf("%s is git's or playhead's own: give --to another folder", dir)
	}
	t := target{dir: dir}
	if t.source, err = snapshot.SourceAt(dir, r.Env); err != nil {
		return t, err
	}
	t.source.Outputs, t.source.HoldsSecret = r.Outputs, secret.NewSet("", r.Env.Pairs()).In
	t.inside, _ = fspath.Below(t.source.Dir, dir)
	return t, nil
}

// look returns the target's tree, or nil if there is no folder yet.
func (t *target) look(st *store.Store, album *snapshot.Album) (*snapshot.Entry, error) {
	if _, err := os.Stat(t.dir); errors.Is(err, fs.ErrNotExist) {
		t.standAlone()
		return nil, nil
	}
	seen, err := snapshot.NewCamera(st, t.source).Look()
	if err != nil {
		return nil, err
	}
	tree, err := album.Find(seen.Files, t.inside)
	if err == nil && tree.Kind != snapshot.Folder && t.inside != "" { // the checkout ignores it whole
		t.standAlone()
		return t.look(st, album)
	}
	return &tree, err
}

func (t *target) standAlone() { t.source.Dir, t.source.Git, t.inside = t.dir, gitdir.Repo{}, "" }
