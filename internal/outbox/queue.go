package outbox

import (
	"database/sql"
	"errors"
	"time"

	"github.com/playhead/playhead/store"
)

// A Queue is what has not yet reached one destination.
type Queue struct {
	Destination string    `json:"destination"`
	Waiting     int       `json:"waiting"`
	Refused     int       `json:"refused"` // these stay, but go only after [Box.Retry]
	Since       time.Time `json:"since"`
	Due         time.Time `json:"due,omitzero"` // of the next attempt; zero if none has failed
	Problem     string    `json:"problem"`      // why the first in line waits, else why the last was refused
}

// Queues returns the destinations that anything waits for, by name. It makes no outbox.
func Queues(st *store.Store) (queues []Queue, err error) {
	if !st.HasTables(tablesName) {
		return nil, nil
	}
	b, err := Open(st)
	if err != nil {
		return nil, err
	}
	err = b.tables.Read(func(tx *sql.Tx) error {
		rows, err := tx.Query(`
			SELECT destination, sum(NOT refused), sum(refused), min(added), max(due),
				coalesce((SELECT subject || ': ' || problem FROM deliveries
					WHERE destination = d.destination AND problem != '' ORDER BY refused, id DESC), '')
			FROM deliveries d WHERE expires IS NULL OR expires > ? GROUP BY destination ORDER BY destination`, time.Now().UnixMicro())
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var q Queue
			var since, due int64
			if err := rows.Scan(&q.Destination, &q.Waiting, &q.Refused, &since, &due, &q.Problem); err != nil {
				return err
			}
			if q.Since = time.UnixMicro(since); due != 0 {
				q.Due = time.UnixMicro(due)
			}
			queues = append(queues, q)
		}
		return rows.Err()
	})
	return queues, err
}

// An entry is a delivery as it is stored.
type entry struct {
	Delivery
	id       int64
	attempts int
	due      time.Time
}

// first returns the delivery whose turn it is, or nil. Those behind it wait for
// it, so a destination that is down is tried once and not once for each.
func (b *Box) first(destination string) (*entry, error) {
	e := entry{Delivery: Delivery{Destination: destination}}
	var due int64
	var expires sql.NullInt64
	err := b.tables.Read(func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT id, subject, body, expires, attempts, due FROM deliveries WHERE destination = ? AND refused = 0 ORDER BY id LIMIT 1`,
			destination).Scan(&e.id, &e.Subject, &e.Body, &expires, &e.attempts, &due)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if e.due = time.UnixMicro(due); expires.Valid {
		e.Expires = time.UnixMicro(expires.Int64)
	}
	return &e, err
}

func (e *entry) isDue() bool { return e != nil && !e.due.After(time.Now()) }

func (e *entry) hasExpired() bool { return !e.Expires.IsZero() && e.Expires.Before(time.Now()) }
