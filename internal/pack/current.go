package pack

import (
	"encoding/hex"
	"maps"
	"path"
	"slices"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// OnCheckout makes an unpacked run start from a stored snapshot of today's
// checkout, and needs no commit for that. The checkout's files count, but for:
//
//   - those that the run changed, which start as they did then, since its work may
//     have been committed since;
//   - changes that were uncommitted then and never reached this checkout, which
//     it returns. A file that the command names is the code under test, and is
//     never one of them.
func OnCheckout(st *store.Store, run trace.Run, checkout snapshot.Snapshot) (whole trace.Run, supplied []string, err error) {
	if run.Files.Packed == nil {
		return run, nil, nil
	}
	run.StartCommit = "" // that it is another is the point, and no cause of a difference
	whole, err = relay(st, run, func(l *layer) (snapshot.Snapshot, error) {
		for _, name := range slices.Sorted(maps.Keys(l.start)) {
			if l.touched[name] {
				continue
			}
			lacks, err := l.lacks(checkout, name, run.Files.Packed.Replaced[name])
			if err != nil {
				return checkout, err
			}
			if !lacks || isNamedBy(run, name) {
				delete(l.start, name)
			} else if l.start[name].Kind != snapshot.Folder {
				supplied = append(supplied, name)
			}
		}
		return checkout, nil
	})
	return whole, supplied, err
}

// lacks reports whether a checkout still has what a starting change replaced.
func (l *layer) lacks(checkout snapshot.Snapshot, name, replaced string) (bool, error) {
	if l.start[name].Kind > snapshot.Link {
		return false, nil // the pack has only its name
	}
	for _, folder := range parents(name) {
		if e, err := l.album.Find(checkout.Files, folder); err != nil || e.Kind > snapshot.Folder {
			return false, err
		}
	}
	now, err := l.album.Find(checkout.Files, name)
	if err != nil || replaced == "" || !now.HasContent() {
		return replaced == "" && now.Kind == snapshot.Absent, err
	}
	content, err := l.album.Content(now)
	id, _ := hex.DecodeString(replaced)
	return gitdir.IsBlob(id, string(content)), err
}

func isNamedBy(run trace.Run, name string) bool {
	file := path.Join(run.Files.Root, name)
	return slices.ContainsFunc(run.Command, func(word string) bool { return word == file || path.Join(run.Workspace, word) == file })
}
