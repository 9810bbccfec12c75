package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
)

// Soundness is what [Store.Verify] found.
type Soundness struct {
	Faults  []string `json:"faults"` // of the database file, in SQLite's words
	Chunks  int      `json:"chunks"` // that were checked
	Whole   []string `json:"whole"`  // the runs' ids
	Damaged []Damage `json:"damaged"`
}

// Damage is what a run has lost. All else of it can be read.
type Damage struct {
	Run   string   `json:"run"`
	Calls []int    `json:"calls"`
	Parts []string `json:"parts"` // "details", "calls" if they cannot even be listed, "files", "output", "session" or "events"
}

// Verify reads all that the runs hold, and checks it against its hashes. It changes
// nothing, and runs can record meanwhile. progress hears of each run before its turn.
func (s *Store) Verify(ctx context.Context, progress func(done, of int)) (Soundness, error) {
	found := Soundness{Faults: []string{}, Whole: []string{}, Damaged: []Damage{}}
	lock, err := filelock.Acquire(s.path(upkeepLock)) // what is deleted meanwhile would look lost
	if err != nil {
		return found, err
	}
	defer lock.Close()
	faults, err := column[string](s.db, `PRAGMA integrity_check(10)`)
	if err != nil {
		faults = append(faults, err.Error())
	}
	found.Faults = append(found.Faults, slices.DeleteFunc(faults, func(fault string) bool { return fault == "ok" })...)
	ids, err := column[string](s.db, `SELECT id FROM runs WHERE kind != ? ORDER BY seq`, trace.Saved)
	if err != nil {
		found.Faults = append(found.Faults, "the list of runs breaks off: "+err.Error())
	}
	v := &verifier{store: s, intact: map[int64]bool{}}
	for i, id := range ids {
		if progress(i, len(ids)); ctx.Err() != nil {
			return found, ctx.Err()
		}
		if damage := v.run(id); len(damage.Calls)+len(damage.Parts) > 0 {
			found.Damaged = append(found.Damaged, damage)
		} else {
			found.Whole = append(found.Whole, id)
		}
	}
	found.Chunks = len(v.intact)
	return found, nil
}

// A verifier checks each chunk once, however many runs have it.
type verifier struct {
	store  *Store
	reader *Reader // of the run at hand
	intact map[int64]bool
}

func (v *verifier) run(id string) Damage {
	damage := Damage{Run: id, Calls: []int{}, Parts: []string{}}
	note := func(part string, err error) {
		if err != nil {
			damage.Parts = append(damage.Parts, part)
		}
	}
	_, err := v.store.Find(id)
	if v.reader, _ = v.store.Read(id); v.reader == nil {
		note("details", errDamaged)
		return damage
	}
	defer v.reader.Close()
	note("details", err)

	calls, err := v.store.Calls(id)
	note("calls", err)
	for _, call := range calls {
		if m, err := v.reader.manifest(call.N); err != nil || !v.allIntact(m.chunks()) {
			damage.Calls = append(damage.Calls, call.N)
		}
	}
	trees, err := column[int64](v.store.db, `SELECT tree FROM snapshots WHERE tree IS NOT NULL AND run = ?`, v.reader.seq)
	if !v.allIntact(trees) {
		err = errDamaged
	}
	note("files", err)
	note("output", v.reader.InputAndOutput(func(trace.Output) error { return nil }))
	_, err = v.store.Transcripts(id)
	note("session", err)
	_, err = v.store.Events(id)
	note("events", err)
	return damage
}

func (v *verifier) allIntact(ids []int64) bool {
	all := true
	for _, id := range ids {
		if _, seen := v.intact[id]; !seen {
			v.intact[id] = false // so that damage which makes a ring ends
			v.intact[id] = v.check(id) == nil
		}
		all = all && v.intact[id]
	}
	return all
}

func (v *verifier) check(id int64) error {
	row, err := v.reader.row(id)
	if err != nil {
		return err
	}
	if row.form != group {
		_, err := v.reader.load(id)
		return err
	}
	c := cursor{rest: row.data}
	members := c.ids()
	if c.err != nil || len(row.sum) != sha256.Size || !v.allIntact(members) {
		return errDamaged
	}
	own, named := complement(sha256.Sum256(row.data)), complement(chunk.Sum(row.sum))
	if bytes.Equal(own[:], row.sum) {
		return nil
	}
	// A tree's group goes by the sum of its listing, which is one of its members.
	var listing int64
	if err := v.store.db.QueryRow(findChunkSQL, named[:]).Scan(&listing); err != nil || !slices.Contains(members, listing) {
		return errors.Join(err, fmt.Errorf("chunk %d: %w", id, errDamaged))
	}
	return nil
}

// column returns the values of a query with one column, as far as they can be read.
func column[T any](q querier, query string, args ...any) (values []T, err error) {
	err = eachRow(q, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		if err == nil {
			values = append(values, value)
		}
		return err
	}, query, args...)
	return values, err
}
