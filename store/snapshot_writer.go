package store

import (
	"database/sql"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/filelock"
)

// ErrNotStored means that a snapshot names something which the store does not have.
var ErrNotStored = errors.New("a snapshot names a file that is not stored")

// snapshotBatch is how much of a snapshot goes into one transaction, so that other runs can write in between.
const snapshotBatch = 4 << 20

// A SnapshotWriter stores a run's files, one snapshot at a time: first all that
// is new in it, parts before the tree that names them, and then its commit. It
// can be used beside its run's [Writer], and the Put methods side by side.
type SnapshotWriter struct {
	store *Store
	run   int64

	mu    sync.Mutex
	batch []part
	size  int

	// While most of a batch is new to the store, callers compress side by side,
	// and not the one transaction.
	mostlyNew   atomic.Bool
	compressors sync.Pool

	writing sync.Mutex
	chunks  chunkWriter
	// upkeep is held from a snapshot's first transaction to its last, if it has
	// several: until then nothing names its chunks, and a sweep would take them.
	upkeep *os.File

	last       *chunk.Sum
	lastMoment int
}

// A part is a leaf or a tree.
type part struct {
	leaf  *chunk.Chunk
	ready *encoded // the leaf, if it has been compressed ahead
	tree  *chunk.Tree
}

// Snapshots returns the writer of the run's files.
func (w *Writer) Snapshots() *SnapshotWriter { return &w.snapshots }

// PutLeaf adds the content of a file.
func (w *SnapshotWriter) PutLeaf(content *chunk.Chunk) error {
	p := part{leaf: content}
	if w.mostlyNew.Load() && len(content.Data) <= sliceSize {
		c, pooled := w.compressors.Get().(*chunkWriter)
		if !pooled {
			encoder, err := newEncoder()
			if err != nil {
				return err
			}
			c = &chunkWriter{encoder: encoder}
		}
		p.ready = new(c.compressToKeep(content.Data, nil))
		w.compressors.Put(c)
	}
	return w.put(p, len(content.Data))
}

// PutTree adds a folder.
func (w *SnapshotWriter) PutTree(tree chunk.Tree) error {
	return w.put(part{tree: &tree}, len(tree.Listing.Data))
}

func (w *SnapshotWriter) put(p part, size int) (err error) {
	w.mu.Lock()
	w.batch = append(w.batch, p)
	if w.size += size + chunkOverhead; w.size < snapshotBatch {
		w.mu.Unlock()
		return nil
	}
	// The next batch can fill while this one is written, but not overtake it.
	w.writing.Lock()
	defer w.writing.Unlock()
	write := w.takeBatch()
	w.mu.Unlock()
	if w.upkeep == nil {
		if w.upkeep, err = filelock.Share(w.store.path(upkeepLock)); err != nil {
			return err
		}
	}
	return w.store.write(write)
}

// takeBatch returns the change that stores what has been put so far.
func (w *SnapshotWriter) takeBatch() func(*sql.Tx) error {
	batch, size := w.batch, w.size
	w.batch, w.size = nil, 0
	return func(tx *sql.Tx) (err error) {
		if err = w.store.checkRoom(size); err == nil {
			err = w.chunks.use(tx)
		}
		before := w.chunks.added
		for i := 0; i < len(batch) && err == nil; i++ {
			switch p := batch[i]; {
			case p.ready != nil:
				_, err = w.chunks.intern(p.leaf.Sum, func() (encoded, error) { return *p.ready, nil })
			case p.leaf != nil:
				_, err = w.chunks.put(p.leaf, nil)
			default:
				err = w.chunks.putTree(*p.tree)
			}
		}
		w.mostlyNew.Store(2*(w.chunks.added-before) > len(batch))
		return err
	}
}

// Commit makes a tree the run's files from a moment on. If they already are, it writes nothing.
func (w *SnapshotWriter) Commit(moment int, tree chunk.Sum) error {
	if w.last != nil && *w.last == tree {
		return nil
	}
	write := w.takeBatch()
	err := w.store.write(func(tx *sql.Tx) error {
		if err := write(tx); err != nil {
			return err
		}
		id, err := w.chunks.stored(complement(tree))
		if err == nil {
			_, err = tx.Exec(`INSERT INTO snapshots (run, moment, tree) VALUES (?, ?, ?)`, w.run, moment, id)
		}
		return err
	})
	if err == nil {
		w.last, w.lastMoment = &tree, moment
	}
	return err
}

// MarkEnd says that the files last committed are those which a tool call left,
// before moment. If none were committed since the call began, it writes nothing.
func (w *SnapshotWriter) MarkEnd(moment, call int) error {
	if w.lastMoment <= call {
		return nil
	}
	return w.store.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO snapshots (run, moment, tree, ended)
			SELECT run, ?, tree, ? FROM snapshots WHERE run = ? ORDER BY moment DESC, seq DESC LIMIT 1`, moment, call, w.run)
		return err
	})
}

// Abandon ends a snapshot, committed or not.
func (w *SnapshotWriter) Abandon() {
	w.batch, w.size = nil, 0
	w.chunks.ids = nil // some may have been rolled back, or be named by nothing
	if w.upkeep != nil {
		_ = w.upkeep.Close()
		w.upkeep = nil
	}
}

// Stop notes that the run's files are not known from a moment on.
func (w *SnapshotWriter) Stop(moment int) error {
	return w.store.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO snapshots (run, moment) VALUES (?, ?)`, w.run, moment)
		return err
	})
}

// use readies the writer for a transaction.
func (w *chunkWriter) use(tx *sql.Tx) (err error) {
	if w.ids == nil {
		w.ids = map[chunk.Sum]int64{}
	}
	if w.encoder == nil {
		if w.encoder, err = newEncoder(); err != nil {
			return err
		}
	}
	if w.find, err = tx.Prepare(findChunkSQL); err == nil {
		w.insert, err = tx.Prepare(insertChunkSQL)
	}
	return err
}

// putTree stores a listing, and a group that holds on to it and all that it
// names. So a tree whose group is there is whole.
func (w *chunkWriter) putTree(tree chunk.Tree) error {
	_, err := w.intern(complement(tree.Listing.Sum), func() (encoded, error) {
		listing, err := w.put(tree.Listing, nil)
		ids, sums := []int64{listing}, slices.Clone(tree.Leaves)
		for _, sum := range tree.Trees {
			sums = append(sums, complement(sum))
		}
		for i := 0; i < len(sums) && err == nil; i++ {
			var id int64
			id, err = w.stored(sums[i])
			ids = append(ids, id)
		}
		slices.Sort(ids)
		return encoded{group, withCheck(appendIDs(nil, slices.Compact(ids)))}, err
	})
	return err
}

func (w *chunkWriter) stored(sum chunk.Sum) (int64, error) {
	if id, known := w.ids[sum]; known {
		return id, nil
	}
	return w.intern(sum, func() (encoded, error) { return encoded{}, ErrNotStored })
}
