package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// AddEvent puts events on a run's timeline, all or none. Any process can, and
// also after the run has ended.
func (s *Store) AddEvent(runID string, events ...trace.Event) error {
	return s.write(func(tx *sql.Tx) error {
		var run, last int64
		err := tx.QueryRow(`SELECT seq, (SELECT coalesce(max(n), 0) FROM events WHERE run = seq) FROM runs WHERE id = ?`, runID).Scan(&run, &last)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: %q", ErrNoRun, runID)
		} else if err != nil {
			return err
		}
		for i, event := range events {
			text, err := json.Marshal(event)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT INTO events VALUES (?, ?, ?)`, run, last+int64(i)+1, string(text)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Events returns a run's events, in the order in which they began.
func (s *Store) Events(runID string) ([]trace.Event, error) {
	events, err := s.EventsAfter(runID, 0)
	slices.SortStableFunc(events, func(a, b trace.Event) int { return a.Time.Compare(b.Time) })
	return events, err
}

// EventsAfter returns a run's events but the first n, in the order in which they were added.
func (s *Store) EventsAfter(runID string, n int) (events []trace.Event, err error) {
	err = eachRow(s.db, func(rows *sql.Rows) error {
		var text []byte
		var event trace.Event
		if err := rows.Scan(&text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &event); err != nil {
			return fmt.Errorf("an event of run %s: %w: %w", runID, errDamaged, err)
		}
		events = append(events, event)
		return nil
	}, `SELECT event FROM events WHERE run = (SELECT seq FROM runs WHERE id = ?) AND n > ? ORDER BY n`, runID, n)
	return events, err
}
