package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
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
	if s.cut {
		faults = append(faults, "it has lost its end, or its list of tables")
	}
	found.Faults = append(found.Faults, slices.DeleteFunc(faults, func(fault string) bool { return fault == "ok" })...)
	ids, err := column[string](s.db, `SELECT id FROM runs WHERE kind != ? ORDER BY seq`, trace.Saved)
	if err != nil {
		found.Faults = append(found.Faults, "the list of runs breaks off: "+err.Error())
	}
	v := &verifier{store: s, intact: map[reference]bool{}}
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
	intact map[reference]bool
}

// A reference is a chunk as a run gets at it. Files are read through the index of sums, which can be damaged by itself.
type reference struct {
	id    int64
	bySum bool
}

func (v *verifier) run(id string) Damage {
	damage := Damage{Run: id, Calls: []int{}, Parts: []string{}}
	note := func(part string, err error) {
		if err != nil {
			damage.Parts = append(damage.Parts, part)
		}
	}
	run, err := v.store.Find(id)
	if v.reader, _ = v.store.Read(id); v.reader == nil {
		note("details", errDamaged)
		return damage
	}
	defer v.reader.Close()
	note("details", err)

	calls, err := v.store.Calls(id)
	if len(calls) < run.Totals.Calls {
		err = errDamaged
	}
	note("calls", err)
	for _, call := range calls {
		if m, err := v.reader.manifest(call.N); err != nil || !v.allIntact(m.chunks(), false) {
			damage.Calls = append(damage.Calls, call.N)
		}
	}
	trees, err := column[int64](v.store.db, `SELECT tree FROM snapshots WHERE tree IS NOT NULL AND run = ?`, v.reader.seq)
	if !v.allIntact(trees, true) {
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

func (v *verifier) allIntact(ids []int64, bySum bool) bool {
	all := true
	for _, id := range ids {
		ref := reference{id, bySum}
		if _, seen := v.intact[ref]; !seen {
			v.intact[ref] = false // so that damage which makes a ring ends
			v.intact[ref] = v.check(id, bySum) == nil
		}
		all = all && v.intact[ref]
	}
	return all
}

func (v *verifier) check(id int64, bySum bool) error {
	row, err := v.reader.row(id)
	if err != nil {
		return err
	}
	if bySum && v.find(row.sum) != id {
		return errDamaged
	}
	if row.form != group {
		_, err := v.reader.load(id)
		return err
	}
	c := readChecked(row.data)
	members := c.ids()
	if c.err != nil || len(row.sum) != sha256.Size || !v.allIntact(members, bySum) {
		return errDamaged
	}
	own, named := complement(sha256.Sum256(row.data)), complement(chunk.Sum(row.sum))
	// A tree's group goes by the sum of its listing, which is one of its members.
	if !bytes.Equal(own[:], row.sum) && !slices.Contains(members, v.find(named[:])) {
		return errDamaged
	}
	return nil
}

// find returns the id of the chunk with a sum, or 0 if that cannot be had.
func (v *verifier) find(sum []byte) (id int64) {
	_ = v.store.db.QueryRow(findChunkSQL, sum).Scan(&id)
	return id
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
