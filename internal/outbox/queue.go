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
	err = eachRow(st, func(rows *sql.Rows) error {
		var q Queue
		var since, due int64
		err := rows.Scan(&q.Destination, &q.Waiting, &q.Refused, &since, &due, &q.Problem)
		if q.Since = time.UnixMicro(since); due != 0 {
			q.Due = time.UnixMicro(due)
		}
		queues = append(queues, q)
		return err
	}, `SELECT destination, sum(NOT refused), sum(refused), min(added), max(due),
			coalesce((SELECT subject || ': ' || problem FROM deliveries
				WHERE destination = d.destination AND problem != '' ORDER BY refused, id DESC), '')
		FROM deliveries d WHERE expires IS NULL OR expires > ? GROUP BY destination ORDER BY destination`)
	return queues, err
}

// Pending returns all deliveries that may still be sent. It makes no outbox.
func Pending(st *store.Store) (deliveries []Delivery, err error) {
	err = eachRow(st, func(rows *sql.Rows) error {
		var d Delivery
		err := rows.Scan(&d.Destination, &d.Subject, &d.Body)
		deliveries = append(deliveries, d)
		return err
	}, `SELECT destination, subject, body FROM deliveries WHERE NOT final AND (expires IS NULL OR expires > ?) ORDER BY id`)
	return deliveries, err
}

// eachRow runs a query that takes the time as its argument, if there is an outbox.
func eachRow(st *store.Store, visit func(*sql.Rows) error, query string) error {
	if !st.HasTables(tablesName) {
		return nil
	}
	b, err := Open(st)
	if err != nil {
		return err
	}
	return b.tables.Read(func(tx *sql.Tx) error {
		rows, err := tx.Query(query, time.Now().UnixMicro())
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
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
