package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

var errTooDeep = errors.New("a tree is deeper or larger than any that playhead stores")

// An Album reads a run's snapshots, as far as they went when it was opened. It
// is safe for concurrent use.
type Album struct {
	reader *store.SnapshotReader
	shots  []chunk.Shot

	mu       sync.Mutex
	listings map[chunk.Sum][]*Entry
	held     int
	failure  error
}

// Open returns a run's album, which may be empty.
func Open(st *store.Store, runID string) (*Album, error) {
	reader, shots, err := st.ReadSnapshots(runID)
	if err != nil {
		return nil, err
	}
	return &Album{reader: reader, shots: shots, listings: map[chunk.Sum][]*Entry{}}, nil
}

// Close releases the album.
func (a *Album) Close() error { return a.reader.Close() }

// At returns the files at a moment, if the run has them. The end of a run that
// is live, or was killed, is its latest snapshot.
func (a *Album) At(moment int) (Snapshot, bool) {
	after := sort.Search(len(a.shots), func(i int) bool { return a.shots[i].Moment > moment })
	if after == 0 {
		return Snapshot{}, false
	}
	return a.Of(a.shots[after-1])
}

// Of returns the files of one of the album's [Album.Shots].
func (a *Album) Of(shot chunk.Shot) (Snapshot, bool) {
	if shot.Tree == nil {
		return Snapshot{}, false
	}
	parts, err := a.list(&Entry{Kind: Folder, Sum: *shot.Tree})
	if err != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.failure = err
	}
	return Snapshot{named(parts, "files"), named(parts, "git")}, err == nil
}

// Err tells files that were never kept from those that are lost: it returns
// why [Album.At] or [Album.Of] could not read some that the run should have.
func (a *Album) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failure
}

// During returns what changed while tool call n ran, folders included.
func (a *Album) During(n int) ([]Change, error) {
	for _, shot := range slices.Backward(a.shots) {
		if shot.Ended != n {
			continue
		}
		before, hasBefore := a.At(n)
		if after, hasAfter := a.Of(shot); hasBefore && hasAfter {
			return a.Compare(before.Files, after.Files)
		}
	}
	return nil, nil
}

// Step returns the files that changed from the arrival of call n until the next
// main call, or the end. calls are the run's, in order.
func (a *Album) Step(calls []trace.Call, n int) ([]Change, error) {
	i, found := slices.BinarySearchFunc(calls, n, func(c trace.Call, n int) int { return c.N - n })
	if !found || calls[i].Role == trace.Side {
		return nil, nil
	}
	next := End
	if j := slices.IndexFunc(calls[i+1:], func(c trace.Call) bool { return c.Role == trace.Main }); j >= 0 {
		next = calls[i+1+j].N
	}
	return a.Between(n, next)
}

// Between returns the files that changed from one moment to another, or nothing
// if the run has no snapshot of either.
func (a *Album) Between(from, to int) ([]Change, error) {
	before, hasBefore := a.At(from)
	after, hasAfter := a.At(to)
	if !hasBefore || !hasAfter {
		return nil, nil
	}
	changes, err := a.Compare(before.Files, after.Files)
	return slices.DeleteFunc(changes, Change.IsFolder), err
}

// list returns a folder's entries, and none for nil or any other kind.
func (a *Album) list(folder *Entry) ([]*Entry, error) {
	if folder == nil || folder.Kind != Folder {
		return nil, nil
	}
	if folder.entries != nil {
		return folder.entries, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if entries, known := a.listings[folder.Sum]; known {
		return entries, nil
	}
	listing, err := a.reader.Load(folder.Sum)
	if err != nil {
		return nil, err
	}
	entries, err := parseListing(listing)
	if err != nil {
		return nil, err
	}
	if a.held += len(entries); a.held > maxEntries {
		clear(a.listings)
		a.held = len(entries)
	}
	a.listings[folder.Sum] = entries
	return entries, nil
}

// Find returns the entry at a path in a tree. The empty path is the tree itself.
func (a *Album) Find(tree *Entry, path string) (Entry, error) {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		entries, err := a.list(tree)
		if err != nil {
			return Entry{}, err
		}
		tree = named(entries, name)
	}
	if tree == nil {
		return Entry{}, nil
	}
	return *tree, nil
}

// Walk visits every entry below a tree, parents first.
func (a *Album) Walk(tree *Entry, visit func(path string, e Entry) error) error {
	count := 0
	var walk func(folder *Entry, path string, depth int) error
	walk = func(folder *Entry, path string, depth int) error {
		entries, err := a.list(folder)
		if count += len(entries); depth > maxDepth+3 || count > 2*maxEntries {
			return errTooDeep
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			inner := join(path, entries[i].Name)
			if err = visit(inner, *entries[i]); err == nil {
				err = walk(entries[i], inner, depth+1)
			}
		}
		return err
	}
	return walk(tree, "", 0)
}

// Content returns a file's bytes, or a link's target.
func (a *Album) Content(e Entry) ([]byte, error) {
	if !e.HasContent() {
		return nil, fmt.Errorf("no content is stored for %q", e.Name)
	}
	return a.reader.Load(e.Sum)
}
