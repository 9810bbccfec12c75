package note

import (
	"database/sql"
	"embed"
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "note"

// A Shelf is one store's notes. Only writing one makes its tables.
type Shelf struct{ store *store.Store }

// In returns a store's notes.
func In(st *store.Store) Shelf { return Shelf{st} }

// List returns every note, the last changed first.
func (s Shelf) List() ([]Note, error) {
	return s.read(`v.n = notes.latest ORDER BY v.time DESC`)
}

// OfThread returns the notes of a thread, and those of the whole project.
func (s Shelf) OfThread(thread string) ([]Note, error) {
	return s.read(`v.n = notes.latest AND thread IN (?, '') ORDER BY v.time DESC`, thread)
}

// Find is [Pick] among all notes.
func (s Shelf) Find(ref string) (Note, error) {
	notes, err := s.List()
	if err != nil {
		return Note{}, err
	}
	return Pick(notes, ref)
}

// Pick finds a note by its id, its title, or the start of its id.
func Pick(notes []Note, ref string) (Note, error) {
	return naming.Kind[Note]{Noun: "note", Names: func(n Note) (_, _ string) { return n.ID, n.Title }, NotFound: ErrNotFound}.Pick(notes, ref)
}

// Get returns a note at version n, or at its newest if n is 0.
func (s Shelf) Get(id string, n int) (found Note, err error) {
	notes, err := s.read(atVersion, id, n)
	return only(notes, id, n, err)
}

// History returns a note at each of its versions, the newest first.
func (s Shelf) History(id string) ([]Note, error) {
	return s.read(`id = ? ORDER BY v.n DESC`, id)
}

const atVersion = `id = ? AND v.n = coalesce(nullif(?, 0), notes.latest)`

func only(notes []Note, id string, n int, err error) (Note, error) {
	switch {
	case err != nil:
		return Note{}, err
	case len(notes) > 0:
		return notes[0], nil
	case n == 0:
		return Note{}, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	return Note{}, fmt.Errorf("%w: %s has no version %d", ErrNotFound, naming.Short(id), n)
}

func (s Shelf) read(where string, args ...any) (notes []Note, err error) {
	if !s.store.HasTables(tablesName) {
		return []Note{}, nil
	}
	tables, err := s.store.Tables(tablesName, migrations)
	if err != nil {
		return nil, err
	}
	err = tables.Read(func(tx *sql.Tx) error {
		notes, err = query(tx, where, args...)
		return err
	})
	return notes, err
}

func (s Shelf) write(change func(*sql.Tx) error) error {
	tables, err := s.store.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	return tables.Write(change)
}

func query(tx *sql.Tx, where string, args ...any) ([]Note, error) {
	rows, err := tx.Query(`SELECT id, thread, created, n, base, time, author_name, author_run, by_agent, title, text, written
		FROM notes JOIN note_versions v ON v.note = notes.id WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	notes := []Note{}
	for rows.Next() {
		var n Note
		var created, changed int64
		if err := rows.Scan(&n.ID, &n.Thread, &created, &n.N, &n.Base, &changed,
			&n.Author.Name, &n.Author.Run, &n.Author.Agent, &n.Title, &n.Text, &n.Written); err != nil {
			return nil, err
		}
		n.Created, n.Changed, n.Conflict = time.Unix(0, created), time.Unix(0, changed), hasConflict(n.Text)
		notes = append(notes, n)
	}
	return notes, rows.Err()
}
