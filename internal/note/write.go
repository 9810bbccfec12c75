package note

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/termtext"
)

// Create adds a note to a thread, or with none to the whole project.
func (s Shelf) Create(by Author, thread, title, text string) (created Note, err error) {
	now := time.Now()
	created = Note{ID: naming.NewID(), Thread: thread, Created: now, Version: Version{N: 1, Author: by, Changed: now}}
	if created.Title, err = naming.CleanTitle(title); err != nil {
		return Note{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if created.Text, err = cleanText(text); err != nil {
		return Note{}, err
	}
	created.Conflict = hasConflict(created.Text)
	return created, s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO notes VALUES (?, ?, ?, 1)`, created.ID, thread, now.UnixNano()); err != nil {
			return err
		}
		return addVersion(tx, created)
	})
}

// An Edit is a note as its author wants it.
type Edit struct {
	// Base is the version that the author read. What others have changed since is
	// kept too. With 0 the edit replaces the newest version, whichever that is.
	Base  int
	Title string // empty to keep it
	Text  string
}

// Edit gives a note a new version, unless nothing would change. Where the edit
// overlaps one that came since its base, the text has both, and [Version.Conflict] is set.
func (s Shelf) Edit(by Author, id string, edit Edit) (Note, error) {
	text, err := cleanText(edit.Text)
	if err != nil {
		return Note{}, err
	}
	if edit.Title != "" {
		if edit.Title, err = naming.CleanTitle(edit.Title); err != nil {
			return Note{}, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	return s.revise(by, id, func(tx *sql.Tx, latest Version, next *Version) error {
		base, err := get(tx, id, edit.Base)
		if err != nil {
			return err
		}
		next.Base, next.Text = base.N, text
		if edit.Title != "" && edit.Title != base.Title {
			next.Title = edit.Title
		}
		if base.Text != latest.Text {
			next.Text, _ = diff.Merge(base.Text, side(latest.Author, latest.Text), side(by, text))
			next.Written = &text
		}
		return nil
	})
}

func side(by Author, text string) diff.Version {
	return diff.Version{Label: termtext.Line(by.String(), naming.MaxTitle), Text: text}
}

// Append adds lines at the end of a note. Any number of callers can at once, with no conflict.
func (s Shelf) Append(by Author, id, text string) (Note, error) {
	return s.revise(by, id, func(_ *sql.Tx, latest Version, next *Version) (err error) {
		next.Text, err = cleanText(latest.Text + text)
		return err
	})
}

// Restore makes an earlier version's title and text the newest.
func (s Shelf) Restore(by Author, id string, n int) (Note, error) {
	return s.revise(by, id, func(tx *sql.Tx, _ Version, next *Version) error {
		earlier, err := get(tx, id, n)
		next.Title, next.Text = earlier.Title, earlier.Text
		return err
	})
}

// Delete removes a note with all of its versions.
func (s Shelf) Delete(id string) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := get(tx, id, 0); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM notes WHERE id = ?`, id)
		return err
	})
}

// Release makes a thread's notes the whole project's, so that they outlive it.
func (s Shelf) Release(thread string) error {
	if notes, err := s.OfThread(thread); err != nil || len(notes) == 0 {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE notes SET thread = '' WHERE thread = ?`, thread)
		return err
	})
}

// revise has change make the next version from the latest, which nobody else can change meanwhile.
func (s Shelf) revise(by Author, id string, change func(tx *sql.Tx, latest Version, next *Version) error) (revised Note, err error) {
	err = s.write(func(tx *sql.Tx) error {
		if revised, err = get(tx, id, 0); err != nil {
			return err
		}
		latest := revised.Version
		next := Version{N: latest.N + 1, Base: latest.N, Author: by, Changed: time.Now(), Title: latest.Title}
		if err := change(tx, latest, &next); err != nil {
			return err
		}
		if next.Title == latest.Title && next.Text == latest.Text {
			return nil
		}
		next.Conflict = hasConflict(next.Text)
		revised.Version = next
		return addVersion(tx, revised)
	})
	return revised, err
}

func get(tx *sql.Tx, id string, n int) (Note, error) {
	notes, err := query(tx, atVersion, id, n)
	return only(notes, id, n, err)
}

func addVersion(tx *sql.Tx, n Note) error {
	if _, err := tx.Exec(`INSERT INTO note_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		n.ID, n.N, n.Base, n.Changed.UnixNano(), n.Author.Name, n.Author.Run, n.Author.Agent, n.Title, n.Text, n.Written); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE notes SET latest = ? WHERE id = ?`, n.N, n.ID)
	return err
}
