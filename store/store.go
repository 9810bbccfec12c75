// Package store keeps a project's runs in SQLite.
//
// [Open] a store, [Store.Begin] a run to write it, and [Store.Read] one to get
// its bytes back. Any number of processes can do so at once. A call is
// committed whole or not at all, so a crash loses only the calls in flight.
// docs/store.md describes the format.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// ErrRefused means that a store was left alone because it is from a newer
// playhead, or in a place that is not safe to use.
var ErrRefused = errors.New("refused")

// busyTimeout is how long a write waits for a store in which nothing moves.
const busyTimeout = time.Minute

// A Store is one project's recordings. It is safe for concurrent use.
type Store struct {
	dir     string
	db      *sql.DB
	file    os.FileInfo // the database's, when it was opened
	created bool
	cut     bool // the file has lost its end, so what is left is only read
	foreign func() bool
}

// Open opens the store in dir, creating or upgrading it if need be. One whose
// file has lost its end can be read as far as it goes, and refuses every change.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s, err := open(dir, false)
	if sqliteCode(err) == sqlite3.SQLITE_CORRUPT {
		if rest, err := open(dir, true); err == nil {
			return rest, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, (&Store{dir: dir}).explain(err))
	}
	return s, nil
}

func open(dir string, cut bool) (*Store, error) {
	if err := prepareFolder(dir); err != nil {
		return nil, err
	}
	file, err := os.Stat(filepath.Join(dir, databaseFile))
	if err != nil {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()),
			"synchronous(NORMAL)", // with WAL, safe against any crash but the machine's
			"foreign_keys(ON)",
			"secure_delete(FAST)", // pages that are freed whole are cut off the file instead
			"trusted_schema(OFF)",
			"wal_autocheckpoint(8000)", // a last resort; see checkpointAside
			"journal_size_limit(8388608)",
		},
	}
	if cut {
		// The first lets SQLite overlook that the file is shorter than its header says.
		options["_pragma"] = []string{"writable_schema(ON)", "query_only(ON)", "trusted_schema(OFF)"}
	}
	address := url.URL{Scheme: "file", Path: filepath.Join(dir, databaseFile), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, db: db, file: file, cut: cut}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Close closes the store. Finish its writers first.
func (s *Store) Close() error { return s.db.Close() }

// write runs change in a transaction that holds the write lock from its start.
func (s *Store) write(change func(*sql.Tx) error) error {
	tx, err := s.awaitTurn()
	if err != nil {
		return s.explain(err)
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back by itself; err is the cause
		return s.explain(err)
	}
	return s.explain(tx.Commit())
}

// awaitTurn goes on waiting for as long as others are getting their turns. SQLite
// keeps no queue, so in a crowd one writer can be passed over for minutes.
func (s *Store) awaitTurn() (*sql.Tx, error) {
	for {
		began := time.Now()
		tx, err := s.db.BeginTx(context.Background(), nil)
		if sqliteCode(err) != sqlite3.SQLITE_BUSY {
			return tx, err
		}
		if log, missing := os.Stat(s.path(databaseFile + "-wal")); missing != nil || !log.ModTime().After(began) {
			return nil, err
		}
	}
}

// A querier is the database, or a transaction on it.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// eachRow calls visit for each row of a query.
func eachRow(q querier, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.Query(query, args...)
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
}
