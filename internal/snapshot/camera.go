package snapshot

import (
	"errors"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Camera takes snapshots of one source. It is not safe for concurrent use.
type Camera struct {
	store  *store.Store
	source Source
	policy *workspacePolicy

	last       *Entry // the tree of the last walk, with "files" and "git" in it
	remembered *Entry // the one that is in the cache
}

// NewCamera returns a camera that starts from what the source's last one saw.
func NewCamera(st *store.Store, source Source) *Camera {
	c := &Camera{store: st, source: source}
	c.policy = newWorkspacePolicy(&c.source)
	if !source.OwnObjects {
		c.last = parseCache(st.Cache(source.Dir))
		c.remembered = c.last
	}
	return c
}

// Source returns what the camera looks at.
func (c *Camera) Source() Source { return c.source }

// Remember spares the source's next camera the reading of what has not changed.
func (c *Camera) Remember() {
	if c.last != c.remembered && c.last != nil && !c.source.OwnObjects {
		c.store.SetCache(c.source.Dir, encodeCache(c.last))
		c.remembered = c.last
	}
}

// Look returns the source as it is, and stores nothing: the result can be
// compared, but its content cannot be read.
func (c *Camera) Look() (Snapshot, error) {
	err := c.walk(nil)
	return c.snapshot(), err
}

// Take stores the source as it is, as a run's files from a moment on.
func (c *Camera) Take(run *store.Writer, moment int) (Snapshot, error) {
	w := run.Snapshots()
	defer w.Abandon()
	take := func() error {
		if err := c.walk(w); err != nil {
			return err
		}
		return w.Commit(moment, c.last.Sum)
	}
	err := take()
	if errors.Is(err, store.ErrNotStored) { // what the camera knew was only looked at, or has been deleted since
		w.Abandon()
		c.last = nil
		err = take()
	}
	return c.snapshot(), err
}

func (c *Camera) snapshot() Snapshot { return Snapshot{c.last.child("files"), c.last.child("git")} }

func (c *Camera) walk(writer *store.SnapshotWriter) error {
	w := newWalk(&c.source, writer)
	before := c.last.child("files")
	if before == nil {
		// Gigabytes must not be stored before it turns out that there are too many.
		trial := newWalk(&c.source, nil)
		trial.measuring = true
		var err error
		if before, err = trial.top(c.policy, c.source.Dir, "files", nil); err != nil {
			return err
		}
	}
	files, err := w.top(c.policy, c.source.Dir, "files", before)
	if err != nil {
		return err
	}
	git, err := w.git(c.last.child("git"))
	if err != nil {
		return err
	}
	all, err := w.group("", slices.DeleteFunc([]*Entry{files, git}, func(e *Entry) bool { return e == nil }), c.last)
	if err == nil {
		c.last = all
	}
	return err
}

// group returns a folder that is on no disk.
func (w *walk) group(name string, entries []*Entry, before *Entry) (*Entry, error) {
	e := &Entry{Name: name, Kind: Folder, entries: entries}
	if before != nil {
		if e.Sum = before.Sum; slices.Equal(entries, before.entries) {
			return before, nil
		}
	}
	return e, w.seal(e)
}

// child looks in a camera's tree, which may be nil.
func (e *Entry) child(name string) *Entry {
	if e == nil {
		return nil
	}
	return named(e.entries, name)
}

// Save stores the camera's source before something overwrites it, as a run of
// its own that `playhead restore` can bring back. root is the source's path for people.
func Save(st *store.Store, camera *Camera, root, why string) (trace.Run, Snapshot, error) {
	run := trace.Run{Kind: trace.Saved, Title: why, Workspace: root, Files: trace.Files{Root: root}, Started: time.Now()}
	w, err := st.Begin(&run)
	if err != nil {
		return run, Snapshot{}, err
	}
	defer w.Close()
	saved, err := camera.Take(w, Start)
	if err != nil {
		return run, saved, err
	}
	camera.Remember()
	run.Status, run.Ended = trace.Finished, time.Now()
	return run, saved, w.Update(run)
}
