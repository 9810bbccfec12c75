package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
)

// Remove deletes runs and all that only they used, and gives the space back.
// If one of them is live, or in use by a live run, it deletes none.
func (s *Store) Remove(ids ...string) error {
	lock, err := filelock.Acquire(s.path(upkeepLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.remove(ids)
}

// remove needs the upkeep lock. While that is held no other process deletes
// rows, so the numbers of new calls only grow.
func (s *Store) remove(ids []string) error {
	_ = s.emptyLog() // on a disk that is nearly full, that makes room for the rest
	err := s.write(func(tx *sql.Tx) error {
		for _, id := range ids {
			if err := s.checkUnused(tx, id); err != nil {
				return err
			}
			if _, err := tx.Exec(`DELETE FROM runs WHERE id = ?`, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.removeDeadLocks()
	s.clearCaches()
	if err := s.pruneIndex(); err != nil {
		return err
	}
	if err := s.sweep(); err != nil {
		return err
	}
	return s.shrink()
}

func (s *Store) checkUnused(tx *sql.Tx, id string) error {
	return eachRow(tx, func(rows *sql.Rows) error {
		var user string
		switch err := rows.Scan(&user); {
		case err != nil || !s.isLive(user):
			return err
		case user == id:
			return fmt.Errorf("run %s is still running: stop it first", id)
		default:
			return fmt.Errorf("run %s is in use by run %s: let that end first", id, user)
		}
	}, `SELECT id FROM runs WHERE (id = ?1 OR parent = ?1) AND status = ?2`, id, trace.Running)
}

// removeDeadLocks clears what killed runs left behind.
func (s *Store) removeDeadLocks() {
	locks, _ := os.ReadDir(s.path(liveFolder))
	for _, lock := range locks {
		// A new run makes its file a moment before it locks it.
		if info, err := lock.Info(); err == nil && time.Since(info.ModTime()) > time.Minute && !s.isLive(lock.Name()) {
			_ = os.Remove(s.lockPath(lock.Name()))
		}
	}
}

// sweep deletes the chunks that no row names. It holds the write lock for a
// batch at a time, so that live runs go on; as those may take up an unused
// chunk at any moment, each batch first looks at what they have added.
func (s *Store) sweep() error {
	const batchSize = 500
	c, err := takeCensus(s.db)
	if err != nil {
		return err
	}
	if err := c.markNew(s.db); err != nil {
		return err
	}
	unused := slices.DeleteFunc(slices.Collect(maps.Keys(c.chunks)), func(id int64) bool { return c.chunks[id].used })
	// Newest first: a chunk is newer than those that it names, so none is left
	// naming a deleted one, for a writer to find by its sum.
	slices.SortFunc(unused, func(a, b int64) int { return cmp.Compare(b, a) })
	for batch := range slices.Chunk(unused, batchSize) {
		if err := s.write(func(tx *sql.Tx) error { return c.deleteUnused(tx, batch) }); err != nil {
			return err
		}
		s.checkpoint()
	}
	return nil
}

func (c *census) deleteUnused(tx *sql.Tx, ids []int64) error {
	if err := c.markNew(tx); err != nil {
		return err
	}
	if err := c.dropPrimers(tx); err != nil {
		return err
	}
	remove, err := tx.Prepare(`DELETE FROM chunks WHERE id = ?`)
	if err != nil {
		return err
	}
	defer remove.Close()
	for _, id := range ids {
		if c.chunks[id].used {
			continue
		}
		if _, err := remove.Exec(id); err != nil {
			return err
		}
		delete(c.chunks, id) // SQLite may give the id to a new chunk
	}
	return nil
}

// dropPrimers compresses anew each used chunk whose primer is about to go. To
// keep the primer would be to keep part of a run that was deleted.
func (c *census) dropPrimers(tx *sql.Tx) (err error) {
	var loader chunkLoader
	if loader.selectChunk, err = tx.Prepare(selectChunkSQL); err != nil {
		return err
	}
	defer loader.selectChunk.Close()
	encoder, err := newEncoder()
	if err != nil {
		return err
	}
	doomed := func(id int64) bool { return c.chunks[id] != nil && !c.chunks[id].used }
	for _, id := range c.primed {
		if !slices.ContainsFunc(c.chunks[id].names, doomed) {
			continue
		}
		loaded, err := loader.load(id)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(`UPDATE chunks SET form = ?, data = ? WHERE id = ?`, compressed, encoder.EncodeAll(loaded.Data, nil), id); err != nil {
			return err
		}
	}
	c.primed = nil
	return nil
}

// shrink returns free pages to the file system. It works in steps, which need
// next to no free space and let live runs write in between.
func (s *Store) shrink() error {
	for free, before := 1, 0; free > 0 && free != before; {
		before = free
		// The pragma frees one page for each row that is read from it.
		err := eachRow(s.db, func(*sql.Rows) error { return nil }, `PRAGMA incremental_vacuum(128)`)
		if err = errors.Join(err, s.db.QueryRow(`PRAGMA freelist_count`).Scan(&free)); err != nil {
			return s.explain(err)
		}
		s.checkpoint()
	}
	return s.emptyLog()
}

// checkpoint moves what it can of the write-ahead log into the database, so that
// the log starts over and does not grow. The log keeps the rest.
func (s *Store) checkpoint() { _, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`) }

// emptyLog moves the write-ahead log into the database and truncates it. It
// blocks writers while it waits for readers, so it does not wait long.
func (s *Store) emptyLog() error {
	_, err := s.db.Exec(fmt.Sprintf(`PRAGMA busy_timeout = 500; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d`, busyTimeout.Milliseconds()))
	return err
}
