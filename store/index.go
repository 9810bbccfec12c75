package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/playhead/playhead/internal/filelock"
)

// The search index is a database of its own, so that writing it never holds up a
// recording. It holds nothing that cannot be made again from the runs: one that
// is damaged, or of another version, is replaced by an empty one.
const (
	indexVersion = 1 // raise it when the schema or the choice of words changes
	indexSchema  = `
		CREATE TABLE progress (seq INTEGER PRIMARY KEY, id TEXT NOT NULL, has_parent INTEGER NOT NULL, calls INTEGER NOT NULL) STRICT;
		CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');`
)

var errStaleIndex = errors.New("the search index is of another version")

func indexFiles() []string {
	return []string{indexFile, indexFile + "-journal", indexFile + "-wal", indexFile + "-shm"}
}

// withIndex lends the search index to use, which may be called twice. Nobody else
// has it meanwhile, and a run that is deleted meanwhile is pruned only afterwards.
func (s *Store) withIndex(use func(*sql.DB) error) error {
	lock, err := filelock.Acquire(s.path(indexLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err = s.useIndex(use); isUnusable(err) {
		if err = s.removeIndexFiles(); err == nil {
			err = s.useIndex(use)
		}
	}
	if err != nil {
		return fmt.Errorf("the search index: %w", s.explain(err))
	}
	return nil
}

func isUnusable(err error) bool {
	if code := sqliteCode(err); code != 0 {
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_ERROR
	}
	return errors.Is(err, errStaleIndex)
}

func (s *Store) useIndex(use func(*sql.DB) error) error {
	// A dashboard outlasts the look that Open took at these.
	for _, name := range indexFiles() {
		if err := tighten(s.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := createIfAbsent(s.path(indexFile), ""); err != nil {
		return err
	}
	options := url.Values{"_pragma": {"synchronous(NORMAL)", "secure_delete(ON)", "trusted_schema(OFF)", "temp_store(MEMORY)"}}
	address := url.URL{Scheme: "file", Path: s.path(indexFile), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	if err = prepareIndex(db); err == nil {
		err = use(db)
	}
	return errors.Join(err, db.Close())
}

func prepareIndex(db *sql.DB) error {
	var version int
	if err := db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == indexVersion {
		return err
	}
	if version != 0 {
		return errStaleIndex
	}
	_, err := db.Exec(fmt.Sprintf(`PRAGMA auto_vacuum = FULL; BEGIN; %s PRAGMA user_version = %d; COMMIT`, indexSchema, indexVersion))
	return err
}

func (s *Store) removeIndexFiles() error {
	for _, name := range indexFiles() {
		if err := os.Remove(s.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// pruneIndex takes deleted runs out of the search index, if there is one.
func (s *Store) pruneIndex() error {
	if s.fileSize(indexFile) == 0 {
		return nil
	}
	if _, err := s.Unindexed(); err != nil {
		return s.dropIndex() // which works on a full disk too
	}
	return nil
}

func (s *Store) dropIndex() error {
	lock, err := filelock.Acquire(s.path(indexLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.removeIndexFiles()
}
