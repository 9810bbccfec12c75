// Package outbox keeps what is to be sent elsewhere in the store, until it has arrived.
//
// [Box.Add] costs one write and touches no network, so a run never waits for a
// destination. [Send] makes one pass over what is due, and [Serve] keeps doing
// so. Each destination gets its deliveries in order, from one process at a time.
// A crash between sending and noting it sends that one again.
//
// A destination is only a name here. Its address and credentials stay with its
// [Sender], and are never stored.
package outbox

import (
	"database/sql"
	"embed"
	"time"

	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "outbox"

// A Delivery is one thing to be sent.
type Delivery struct {
	Destination string
	Subject     string    // a few words for a person, such as "run 1f2e3d"
	Body        []byte    // whatever the destination's sender needs
	Expires     time.Time // when it is no longer worth sending; zero for never
}

// A Box is a store's outbox.
type Box struct {
	st     *store.Store
	tables *store.Tables
}

// Open returns a store's outbox, and makes it if need be.
func Open(st *store.Store) (*Box, error) {
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return nil, err
	}
	return &Box{st, tables}, nil
}

// Add puts deliveries in line, all or none.
func (b *Box) Add(deliveries ...Delivery) error {
	return b.tables.Write(func(tx *sql.Tx) error { return b.AddIn(tx, deliveries...) })
}

// AddIn is Add as part of another change to the same store, such as noting how
// far the caller has got. Nothing is then added twice, or missed.
func (b *Box) AddIn(tx *sql.Tx, deliveries ...Delivery) error {
	if _, err := tx.Exec(`DELETE FROM deliveries WHERE expires < ?`, time.Now().UnixMicro()); err != nil {
		return err
	}
	for _, d := range deliveries {
		expires := sql.NullInt64{Int64: d.Expires.UnixMicro(), Valid: !d.Expires.IsZero()}
		_, err := tx.Exec(`INSERT INTO deliveries (destination, subject, body, added, expires) VALUES (?, ?, coalesce(?, x''), ?, ?)`,
			d.Destination, d.Subject, d.Body, time.Now().UnixMicro(), expires)
		if err != nil {
			return err
		}
	}
	return nil
}

// Retry makes all that waits for a destination due now, also what it has refused.
func (b *Box) Retry(destination string) error {
	_, err := b.change(`UPDATE deliveries SET due = 0, refused = 0 WHERE destination = ? AND NOT final`, destination)
	return err
}

// Drop gives up on all that waits for a destination, and returns how much that was.
func (b *Box) Drop(destination string) (int, error) {
	return b.change(`DELETE FROM deliveries WHERE destination = ?`, destination)
}

func (b *Box) change(statement string, args ...any) (rows int, err error) {
	err = b.tables.Write(func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		rows = int(count)
		return err
	})
	return rows, err
}
