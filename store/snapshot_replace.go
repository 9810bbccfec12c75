package store

import (
	"database/sql"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// ReplaceSnapshots gives a run that has ended other snapshots for the moments
// that fill returns, and stores *run with them, all at once or not at all.
func (s *Store) ReplaceSnapshots(run *trace.Run, fill func(*SnapshotWriter) ([]chunk.Shot, error)) error {
	w := &SnapshotWriter{store: s}
	defer w.Abandon()
	if err := s.db.QueryRow(`SELECT seq FROM runs WHERE id = ?`, run.ID).Scan(&w.run); err != nil {
		return err
	}
	shots, err := fill(w)
	if err != nil {
		return err
	}
	write := w.takeBatch()
	return s.write(func(tx *sql.Tx) error {
		if err := write(tx); err != nil {
			return err
		}
		for _, shot := range shots {
			var tree *int64
			if shot.Tree != nil {
				id, err := w.chunks.stored(complement(*shot.Tree))
				if err != nil {
					return err
				}
				tree = &id
			}
			if _, err := tx.Exec(`INSERT INTO snapshots (run, moment, tree, ended) VALUES (?, ?, ?, ?)`, w.run, shot.Moment, tree, shot.Ended); err != nil {
				return err
			}
		}
		return updateRun(tx, w.run, *run)
	})
}
