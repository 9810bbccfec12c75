package snapshot

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/store"
)

// Edits say what is to be at some paths. An Absent entry removes what is there,
// and a folder without a sum keeps what it holds.
type Edits map[string]Entry

// Leaf stores the content of a file or a link, and returns its entry.
func Leaf(w *store.SnapshotWriter, kind Kind, mode fs.FileMode, data []byte) (Entry, error) {
	content := chunk.Of(data)
	return Entry{Kind: kind, Mode: mode, Size: int64(len(data)), Sum: content.Sum}, w.PutLeaf(content)
}

// Graft returns a tree with edits made to it, and stores the folders that are new.
// The tree may be nil. Whatever is in the way of a path becomes a folder.
func (a *Album) Graft(w *store.SnapshotWriter, tree *Entry, edits Edits) (*Entry, error) {
	entries, err := a.list(tree)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		byName[e.Name] = e
	}
	for name, edit := range groupEdits(edits) {
		if byName[name], err = a.graftOne(w, byName[name], name, edit); err != nil {
			return nil, err
		}
	}
	folder := &Entry{Kind: Folder, Mode: 0o755, entries: []*Entry{}}
	if tree != nil && tree.Kind == Folder {
		folder.Mode = tree.Mode
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if byName[name] != nil {
			folder.entries = append(folder.entries, byName[name])
		}
	}
	listing := treeOf(folder.entries)
	folder.Sum = listing.Listing.Sum
	return folder, w.PutTree(listing)
}

// nameEdits are the edits to one name in a folder, and to what is below it.
type nameEdits struct {
	own   *Entry
	below Edits
}

func groupEdits(edits Edits) map[string]*nameEdits {
	groups := map[string]*nameEdits{}
	for path, e := range edits {
		name, rest, deeper := strings.Cut(path, "/")
		if groups[name] == nil {
			groups[name] = &nameEdits{below: Edits{}}
		}
		if deeper {
			groups[name].below[rest] = e
		} else {
			groups[name].own = &e
		}
	}
	return groups
}

func (a *Album) graftOne(w *store.SnapshotWriter, before *Entry, name string, edits *nameEdits) (*Entry, error) {
	own := edits.own
	switch {
	case !isName(name):
		return nil, errBadListing
	case own == nil && (before == nil || before.Kind != Folder) && onlyRemoves(edits.below):
		return before, nil
	case own != nil && own.Kind == Absent:
		return nil, nil
	case own != nil && (own.Kind != Folder || own.Sum != chunk.Sum{}):
		own.Name = name
		return own, nil
	}
	folder, err := a.Graft(w, before, edits.below)
	if err != nil {
		return nil, err
	}
	if folder.Name = name; own != nil {
		folder.Mode = own.Mode
	}
	return folder, nil
}

func onlyRemoves(edits Edits) bool {
	for _, e := range edits {
		if e.Kind != Absent {
			return false
		}
	}
	return true
}

// Seal stores a snapshot whose trees are stored, and returns the sum to commit it by.
func (a *Album) Seal(w *store.SnapshotWriter, s Snapshot) (chunk.Sum, error) {
	parts := Edits{}
	for name, tree := range map[string]*Entry{"files": s.Files, "git": s.Git} {
		if tree != nil {
			parts[name] = *tree
		}
	}
	top, err := a.Graft(w, nil, parts)
	if err != nil {
		return chunk.Sum{}, err
	}
	return top.Sum, nil
}

// Shots returns those that no later one has replaced, in order.
func (a *Album) Shots() (shots []chunk.Shot) {
	ended := map[int]bool{}
	for i, shot := range slices.Backward(a.shots) {
		isLast := i == len(a.shots)-1 || a.shots[i+1].Moment != shot.Moment
		if isLast || shot.Ended != 0 && !ended[shot.Ended] {
			shots, ended[shot.Ended] = append(shots, shot), true
		}
	}
	slices.Reverse(shots)
	return shots
}

// IsPath reports whether a tree of files can have a path: it stays inside, and
// is not git's or playhead's own.
func IsPath(path string) bool {
	const longestName = 255
	names := strings.Split(path, "/")
	return len(names) <= maxDepth+1 && !slices.ContainsFunc(names, func(name string) bool {
		return !isName(name) || isReserved(name) || len(name) > longestName || strings.Contains(name, "\x00")
	})
}
