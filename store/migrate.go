package store

import (
	"database/sql"
	"embed"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/filelock"
)

// File N takes a store from format N-1 to format N. Once released, a file is
// never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate() error {
	steps, err := readScripts(migrations)
	if err != nil {
		return err
	}
	if format, err := s.format(len(steps)); err != nil || format == len(steps) {
		return err
	}
	// A change of journal mode does not wait for other processes as writes do.
	lock, err := filelock.Acquire(s.path(upkeepLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	format, err := s.format(len(steps))
	if err != nil {
		return err
	}
	if format == 0 {
		// A file that came with anything in it is not of our making.
		if err := s.db.QueryRow(`SELECT count(*) = 0 FROM sqlite_schema`).Scan(&s.created); err != nil {
			return err
		}
		if _, err := s.db.Exec(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	for ; format < len(steps); format++ {
		if err := s.upgrade(steps[format], format+1); err != nil {
			return fmt.Errorf("upgrade to format %d: %w", format+1, err)
		}
	}
	return nil
}

// format returns the store's format version, unless it is newer than latest.
func (s *Store) format(latest int) (int, error) {
	var format int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return 0, fmt.Errorf("%s cannot be read: %w", databaseFile, err)
	}
	return format, checkFormat(format, latest)
}

func checkFormat(format, latest int) error {
	if format > latest || format < 0 {
		return fmt.Errorf("%w: it has format %d, from a newer playhead, and this one reads up to format %d: upgrade playhead", ErrRefused, format, latest)
	}
	return nil
}

func (s *Store) upgrade(script string, to int) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d;", strings.ReplaceAll(script, idMarker, newStoreID()), to))
		return err
	})
}
