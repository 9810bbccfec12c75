package snapshot

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/store"
)

// A policy says what a walk keeps: that of the files, or that of a git folder.
type policy interface {
	// enter completes the place of a folder, given its names.
	enter(at *place, names []string)
	// entry returns what a name is, or nil to omit it. before may be nil.
	entry(w *walk, at *place, name string, before *Entry) (*Entry, error)
}

// A walk is one pass over a tree. It reads only what has changed since the one before.
type walk struct {
	policy policy
	source *Source
	writer *store.SnapshotWriter // nil to store nothing
	// measuring is set for a pass that reads no file, and only finds out whether the tree is too large.
	measuring bool

	began          time.Time
	idle           chan struct{} // has room while a processor may be free
	entries, bytes atomic.Int64
}

// A place is a folder that is being walked.
type place struct {
	handle
	path  string
	depth int
	stat  unix.Stat_t // of the entry in hand
	scope
	rulesStand bool // the entries that it had were judged by the same rules
}

func newWalk(source *Source, writer *store.SnapshotWriter) *walk {
	// A walker that waits for its subfolders holds a place too, hence the spare ones.
	return &walk{source: source, writer: writer, began: time.Now(), idle: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

// top walks a tree, and gives it a name.
func (w *walk) top(p policy, dir, name string, before *Entry) (*Entry, error) {
	h, err := openTop(dir)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	defer h.close()
	w.policy = p
	return w.folder(&place{handle: h}, Entry{Name: name}, before)
}

// folder completes e, the entry of an open folder. It returns before if nothing has changed.
func (w *walk) folder(at *place, e Entry, before *Entry) (*Entry, error) {
	if before == nil || before.Kind != Folder {
		before = &Entry{}
	}
	if err := unix.Fstat(int(at.handle), &at.stat); err != nil {
		return nil, err
	}
	now := stampOf(&at.stat)
	e.Kind, e.Mode, e.stamp = Folder, permissions(&at.stat), now.settledBy(w.began)
	names, known, err := list(at.handle, now, before)
	if err != nil {
		return nil, err
	}
	if w.entries.Add(int64(len(names))) > maxEntries {
		return nil, w.source.tooLarge()
	}
	w.policy.enter(at, names)
	e.rules, at.rulesStand = at.rules.id(), at.rules.id() == before.rules
	if e.entries, err = w.visit(at, names, known); err != nil {
		return nil, err
	}
	if e.Sum = before.Sum; e.Sum == (chunk.Sum{}) || !slices.Equal(e.entries, before.entries) {
		return &e, w.seal(&e)
	}
	if e.equal(before) && e.stamp == before.stamp && e.rules == before.rules && e.excluded == before.excluded {
		return before, nil
	}
	return &e, nil
}

// list returns a folder's names, and for each the entry that it had, or nil.
func list(h handle, now stamp, before *Entry) (names []string, known []*Entry, err error) {
	if now == before.stamp {
		names = make([]string, len(before.entries))
		for i, e := range before.entries {
			names[i] = e.Name
		}
		return names, before.entries, nil
	}
	names, err = h.names()
	known = make([]*Entry, len(names))
	for i, name := range names {
		known[i] = named(before.entries, name)
	}
	return names, known, err
}

// visit returns the entries of a folder. Its files come first, and then its
// subfolders, side by side where a processor is free.
func (w *walk) visit(at *place, names []string, known []*Entry) ([]*Entry, error) {
	entries, failures := make([]*Entry, len(names)), []error(nil)
	var subfolders []int
	var bytes int64
	for i, name := range names {
		e, err := w.policy.entry(w, at, name, known[i])
		if entries[i], err = excuse(e, err, at, name); err != nil {
			return nil, err
		}
		if e != nil && e.Kind == Folder {
			subfolders, failures = append(subfolders, i), append(failures, nil)
		} else if e != nil && e.Kind == File {
			bytes += e.Size
		}
	}
	if w.bytes.Add(bytes) > maxBytes {
		return nil, w.source.tooLarge()
	}
	var walkers sync.WaitGroup
	for k, i := range subfolders {
		descend := func() { entries[i], failures[k] = w.subfolder(at, *entries[i], known[i]) }
		select {
		case w.idle <- struct{}{}:
			walkers.Go(func() {
				descend()
				<-w.idle
			})
		default:
			descend()
		}
	}
	walkers.Wait()
	return slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil }), cmp.Or(failures...)
}

func (w *walk) subfolder(parent *place, e Entry, before *Entry) (*Entry, error) {
	at := &place{path: join(parent.path, e.Name), depth: parent.depth + 1, scope: parent.scope}
	if at.depth > maxDepth {
		return leftOut(e.Name, Unreadable), nil
	}
	at.excluded = e.excluded
	var err error
	if at.handle, err = parent.enter(e.Name); err != nil {
		return excuse(nil, err, parent, e.Name)
	}
	defer at.close()
	return w.folder(at, e, before)
}

// excuse turns the errors that are part of life in a workspace into what they mean for an entry.
func excuse(e *Entry, err error, at *place, name string) (*Entry, error) {
	switch {
	case err == nil:
		return e, nil
	case isOneOf(err, unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EINVAL, unix.ENXIO, errNotRegular):
		return nil, nil // it was removed or replaced a moment ago
	case isOneOf(err, fs.ErrPermission):
		return leftOut(name, Unreadable), nil
	}
	return nil, fmt.Errorf("%q: %w", join(at.path, name), err)
}

// seal names a folder by its entries, and stores it if that name is new.
func (w *walk) seal(e *Entry) error {
	if w.measuring {
		return nil
	}
	before, tree := e.Sum, treeOf(e.entries)
	if e.Sum = tree.Listing.Sum; e.Sum == before || w.writer == nil {
		return nil
	}
	return w.writer.PutTree(tree)
}

// leaf returns the entry of a file or link that has data, and stores that if it is new.
func (w *walk) leaf(at *place, e Entry, data []byte, before *Entry) (*Entry, error) {
	content := chunk.Of(data)
	e.Size, e.Sum, e.stamp = int64(len(data)), content.Sum, stampOf(&at.stat).settledBy(w.began)
	if e.Kind == File {
		e.Mode = permissions(&at.stat)
	}
	if w.writer == nil || before != nil && before.HasContent() && before.Sum == e.Sum {
		return &e, nil
	}
	return &e, w.writer.PutLeaf(content)
}

func leftOut(name string, reason Reason) *Entry {
	return &Entry{Name: name, Kind: LeftOut, Reason: reason}
}

func permissions(stat *unix.Stat_t) fs.FileMode { return fs.FileMode(stat.Mode) & fs.ModePerm }

func (at *place) is(fileType uint32) bool { return uint32(at.stat.Mode)&unix.S_IFMT == fileType } //nolint:unconvert // Mode's type differs by system
