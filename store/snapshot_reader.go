package store

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/playhead/playhead/internal/chunk"
)

// A SnapshotReader reads the files of any run. It is safe for concurrent use.
type SnapshotReader struct {
	findChunk *sql.Stmt
	loader    chunkLoader
}

// ReadSnapshots returns a run's snapshots in order. Of two for one moment, the later counts.
func (s *Store) ReadSnapshots(runID string) (r *SnapshotReader, shots []chunk.Shot, err error) {
	err = eachRow(s.db, func(rows *sql.Rows) error {
		var shot chunk.Shot
		var known bool
		var sum []byte
		err := rows.Scan(&shot.Moment, &shot.Ended, &known, &sum)
		if len(sum) == len(chunk.Sum{}) {
			shot.Tree = new(complement(chunk.Sum(sum)))
		} else if known {
			shot.Tree = &chunk.Sum{} // it is lost, as Load will say
		}
		shots = append(shots, shot)
		return err
	}, `SELECT moment, ended, tree IS NOT NULL, sum FROM snapshots LEFT JOIN chunks ON chunks.id = tree
		WHERE run = (SELECT seq FROM runs WHERE id = ?) ORDER BY moment, snapshots.seq`, runID)
	if err != nil {
		return nil, nil, err
	}
	r = &SnapshotReader{}
	if r.findChunk, err = s.db.Prepare(findChunkSQL); err != nil {
		return nil, nil, err
	}
	if r.loader.selectChunk, err = s.db.Prepare(selectChunkSQL); err != nil {
		return nil, nil, errors.Join(err, r.findChunk.Close())
	}
	return r, shots, nil
}

// Load returns the file or the listing with a sum.
func (r *SnapshotReader) Load(sum chunk.Sum) ([]byte, error) {
	var id int64
	if err := r.findChunk.QueryRow(sum[:]).Scan(&id); errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: the run was deleted, or %w", ErrNotStored, errDamaged)
	} else if err != nil {
		return nil, err
	}
	loaded, err := r.loader.load(id)
	if err != nil {
		return nil, err
	}
	return loaded.Data, nil
}

// Close releases the reader.
func (r *SnapshotReader) Close() error {
	return errors.Join(r.findChunk.Close(), r.loader.selectChunk.Close())
}
