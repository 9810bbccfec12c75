package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"path"
)

// Tables are one capability's own tables in a store. The capability keeps their
// SQL, and they have a format of their own, so a store pays only for those in use.
type Tables struct{ store *Store }

// Tables makes or upgrades the tables that go by a name. The .sql files of
// migrations, in the order of their names, each take them one format further.
// When they are up to date, the call only reads.
func (s *Store) Tables(name string, migrations fs.FS) (*Tables, error) {
	steps, err := readScripts(migrations)
	if err != nil {
		return nil, err
	}
	format, err := tablesFormat(s.db, name, len(steps))
	if err == nil && format < len(steps) {
		err = s.write(func(tx *sql.Tx) error { return upgradeTables(tx, name, steps) })
	}
	if err != nil {
		return nil, fmt.Errorf("open the store's %s: %w", name, err)
	}
	return &Tables{s}, nil
}

// HasTables reports whether [Store.Tables] has ever made those of a name.
func (s *Store) HasTables(name string) bool {
	format, _ := tablesFormat(s.db, name, 0) // a format that is too new is still one
	return format != 0
}

// Write runs change in a transaction that holds the store's write lock from its
// start. Every live run waits for that lock, so change does nothing slow.
func (t *Tables) Write(change func(*sql.Tx) error) error { return t.store.write(change) }

// Read runs look on the store as it is at one moment, and keeps no writer waiting.
func (t *Tables) Read(look func(*sql.Tx) error) error {
	tx, err := t.store.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return t.store.explain(err)
	}
	defer tx.Rollback()
	return look(tx)
}

func readScripts(migrations fs.FS) (scripts []string, err error) {
	err = fs.WalkDir(migrations, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".sql" {
			return err
		}
		script, err := fs.ReadFile(migrations, file)
		scripts = append(scripts, string(script))
		return err
	})
	return scripts, err
}

func tablesFormat(q querier, name string, latest int) (format int, err error) {
	var listed bool
	if err := q.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = 'formats'`).Scan(&listed); err != nil || !listed {
		return 0, err
	}
	if err := q.QueryRow(`SELECT coalesce(max(format), 0) FROM formats WHERE name = ?`, name).Scan(&format); err != nil {
		return 0, err
	}
	return format, checkFormat(format, latest)
}

func upgradeTables(tx *sql.Tx, name string, steps []string) error {
	format, err := tablesFormat(tx, name, len(steps)) // another process may have come first
	if err != nil {
		return err
	}
	for _, script := range steps[format:] {
		if _, err := tx.Exec(script); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(`CREATE TABLE IF NOT EXISTS formats (name TEXT PRIMARY KEY, format INTEGER NOT NULL) STRICT, WITHOUT ROWID`); err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO formats VALUES (?, ?)`, name, len(steps))
	return err
}
