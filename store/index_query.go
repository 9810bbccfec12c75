package store

import (
	"database/sql"
	"errors"
	"math"
	"slices"
)

// Matches are the places in one run whose words fit a query.
type Matches struct {
	RunID  string
	Places []Place // by call
	Next   int64   // the before that goes on with older runs
}

// Match runs an FTS5 query on the search index, and returns the matches of the
// newest runs that have any: at most limit runs. A before of 0 starts with the
// newest run. With a runID it looks only in that run.
func (s *Store) Match(query, runID string, before int64, limit int) (found []Matches, err error) {
	low, high := int64(0), int64(math.MaxInt32)
	if runID != "" {
		if err := s.db.QueryRow(`SELECT seq FROM runs WHERE id = ?`, runID).Scan(&low); errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		high = low + 1
	}
	if before > 0 {
		high = min(high, before)
	}
	err = s.withIndex(func(db *sql.DB) error {
		found, err = match(db, query, low, high, limit)
		return err
	})
	return found, err
}

func match(db *sql.DB, query string, low, high int64, limit int) ([]Matches, error) {
	var found []Matches
	enough := errors.New("enough")
	err := eachRow(db, func(rows *sql.Rows) error {
		var rowID int64
		if err := rows.Scan(&rowID); err != nil {
			return err
		}
		if seq := rowID >> runShift; len(found) == 0 || found[len(found)-1].Next != seq {
			if len(found) == limit {
				return enough
			}
			found = append(found, Matches{Next: seq})
		}
		last := &found[len(found)-1]
		last.Places = append(last.Places, Place{Call: int(rowID & (1<<runShift - 1) >> callShift), Field: int(rowID & (1<<callShift - 1))})
		return nil
	}, `SELECT rowid FROM words WHERE words MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC`, query, low<<runShift, high<<runShift)
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	for i := range found {
		slices.Reverse(found[i].Places)
		if err := db.QueryRow(`SELECT coalesce((SELECT id FROM progress WHERE seq = ?), '')`, found[i].Next).Scan(&found[i].RunID); err != nil {
			return nil, err
		}
	}
	return found, nil
}
