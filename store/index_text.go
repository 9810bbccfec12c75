package store

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// A Place is where a text is: in one field of one call. Its parts make up the
// text's row id in the search index, so the newest run's texts come last.
type Place struct {
	Call  int
	Field int // the indexer's own number, below 8
}

const runShift, callShift = 32, 3

func (p Place) rowID(seq int64) int64 {
	return seq<<runShift | int64(p.Call)<<callShift | int64(p.Field)
}

// A Backlog is a run that has calls which the search index lacks.
type Backlog struct {
	RunID     string
	HasParent bool // whose calls it need not repeat

	seq     int64
	indexed int // counts calls in the order in which they were stored
}

// An Addition is what the next calls of a backlog bring to the search index.
type Addition struct {
	Backlog Backlog
	Calls   int
	Texts   map[Place]string // words, with spaces between them
}

// After returns the backlog that is left once the addition has been made.
func (a Addition) After() Backlog {
	a.Backlog.indexed += a.Calls
	return a.Backlog
}

// Unindexed returns the runs that the search index is behind on, newest first.
func (s *Store) Unindexed() (backlogs []Backlog, err error) {
	err = s.withIndex(func(db *sql.DB) error {
		backlogs, err = s.reconcile(db)
		return err
	})
	return backlogs, err
}

// UnindexedCalls returns the next calls of a backlog: at most limit.
func (s *Store) UnindexedCalls(b Backlog, limit int) ([]trace.Call, error) {
	return s.callsWhere(`seq IN (SELECT seq FROM calls WHERE run = (SELECT seq FROM runs WHERE id = ?) ORDER BY seq LIMIT ? OFFSET ?)`,
		b.RunID, limit, b.indexed)
}

// CallAt returns the call at a place of a run, if the run is still there.
func (s *Store) CallAt(runID string, place Place) (trace.Call, error) {
	calls, err := s.callsWhere(`run = (SELECT seq FROM runs WHERE id = ?) AND n = ?`, runID, place.Call)
	if err != nil || len(calls) == 0 {
		return trace.Call{}, cmp.Or(err, ErrNoRun)
	}
	return calls[0], nil
}

func (s *Store) callsWhere(condition string, args ...any) ([]trace.Call, error) {
	var calls []trace.Call
	err := eachRow(s.db, func(rows *sql.Rows) error {
		calls = append(calls, trace.Call{})
		return rows.Scan(callFields(&calls[len(calls)-1])...)
	}, `SELECT `+callColumns+` FROM calls WHERE `+condition+` ORDER BY n`, args...)
	return calls, err
}

// Index makes additions to the search index, all at once. It leaves out those
// whose runs have been deleted since, and those that another process has made.
func (s *Store) Index(additions []Addition) error {
	size := 0
	for _, a := range additions {
		for _, words := range a.Texts {
			size += len(words)
		}
	}
	if err := s.checkRoom(size); err != nil {
		return err
	}
	// FTS5 writes a segment whenever a row id is lower than the one before.
	slices.SortStableFunc(additions, func(a, b Addition) int { return cmp.Compare(a.Backlog.seq, b.Backlog.seq) })
	return s.withIndex(func(db *sql.DB) error {
		return inTransaction(db, func(tx *sql.Tx) error {
			for _, a := range additions {
				if err := s.add(tx, a); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (s *Store) add(tx *sql.Tx, a Addition) error {
	b := a.Backlog
	var current, due bool
	err := errors.Join(
		s.db.QueryRow(`SELECT count(*) FROM runs WHERE seq = ? AND id = ? AND (parent IS NOT NULL) = ?`, b.seq, b.RunID, b.HasParent).Scan(&current),
		tx.QueryRow(`SELECT coalesce((SELECT calls FROM progress WHERE seq = ?), 0) = ?`, b.seq, b.indexed).Scan(&due))
	if err != nil || !current || !due {
		return err
	}
	places := make([]Place, 0, len(a.Texts))
	for place := range a.Texts {
		places = append(places, place)
	}
	slices.SortFunc(places, func(p, q Place) int { return cmp.Compare(p.rowID(0), q.rowID(0)) })
	for _, place := range places {
		if _, err := tx.Exec(`INSERT INTO words (rowid, text) VALUES (?, ?)`, place.rowID(b.seq), a.Texts[place]); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`REPLACE INTO progress VALUES (?, ?, ?, ?)`, b.seq, b.RunID, b.HasParent, b.indexed+a.Calls)
	return err
}

func inTransaction(db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back by itself; err is the cause
		return err
	}
	return tx.Commit()
}

// reconcile forgets the runs that are gone, and returns those that are behind.
// A run that has lost its parent is indexed anew, with the calls that they shared.
func (s *Store) reconcile(db *sql.DB) ([]Backlog, error) {
	scan := func(rows *sql.Rows) (b Backlog, err error) {
		err = rows.Scan(&b.seq, &b.RunID, &b.HasParent, &b.indexed)
		return b, err
	}
	unclaimed := map[int64]Backlog{}
	err := eachRow(db, func(rows *sql.Rows) error {
		b, err := scan(rows)
		unclaimed[b.seq] = b
		return err
	}, `SELECT seq, id, has_parent, calls FROM progress`)
	if err != nil {
		return nil, err
	}
	var behind []Backlog
	err = eachRow(s.db, func(rows *sql.Rows) error {
		b, err := scan(rows)
		stored, known := b.indexed, unclaimed[b.seq]
		if b.indexed = 0; known.RunID == b.RunID && known.HasParent == b.HasParent {
			b.indexed = known.indexed
			delete(unclaimed, b.seq)
		}
		if b.indexed < stored {
			behind = append(behind, b)
		}
		return err
	}, `SELECT seq, id, parent IS NOT NULL, calls FROM runs ORDER BY seq DESC`)
	if err != nil || len(unclaimed) == 0 {
		return behind, err
	}
	return behind, inTransaction(db, func(tx *sql.Tx) error { return forget(tx, unclaimed) })
}

func forget(tx *sql.Tx, runs map[int64]Backlog) error {
	for seq := range runs {
		if _, err := tx.Exec(`DELETE FROM words WHERE rowid >= ? AND rowid < ?`, seq<<runShift, (seq+1)<<runShift); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM progress WHERE seq = ?`, seq); err != nil {
			return err
		}
	}
	// Until the index is rewritten, a deleted row's words are only marked as gone.
	_, err := tx.Exec(`INSERT INTO words (words) VALUES ('optimize')`)
	return err
}
