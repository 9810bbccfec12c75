package store

import (
	"database/sql"
	"errors"
	"reflect"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

func TestTablesAreMadeOnceUpgradedAndNeverDowngraded(t *testing.T) {
	dir := t.TempDir()
	first := fstest.MapFS{"migrations/001.sql": {Data: []byte(`CREATE TABLE pets (name TEXT); INSERT INTO pets VALUES ('cat')`)}}
	second := fstest.MapFS{"migrations/001.sql": first["migrations/001.sql"], "migrations/002.sql": {Data: []byte(`ALTER TABLE pets ADD legs DEFAULT 4`)}}
	s := openIn(t, dir)
	if s.HasTables("pets") {
		t.Error("a new store has the tables")
	}
	var all sync.WaitGroup
	for range 8 {
		other := openIn(t, dir)
		all.Go(func() {
			if _, err := other.Tables("pets", first); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()

	tables, err := s.Tables("pets", second)
	check(t, err)
	var legs int
	// The reader must not wait for the writer around it.
	check(t, tables.Write(func(*sql.Tx) error {
		return tables.Read(func(tx *sql.Tx) error { return tx.QueryRow(`SELECT sum(legs) FROM pets`).Scan(&legs) })
	}))
	if legs != 4 || !s.HasTables("pets") || s.HasTables("plants") {
		t.Errorf("the pets have %d legs", legs)
	}
	if _, err := s.Tables("pets", first); !errors.Is(err, ErrRefused) {
		t.Errorf("an older playhead got %v", err)
	}
}

func TestEventsComeInTheOrderOfTheirTimesAndGoWithTheirRun(t *testing.T) {
	s := openIn(t, t.TempDir())
	run := trace.Run{Kind: trace.Record}
	w, err := s.Begin(&run)
	check(t, err)
	check(t, w.Close())
	early := trace.Event{Kind: trace.StepEvent, Time: time.Unix(1, 0).UTC(), Name: "early", Outcome: trace.Passed}
	late := trace.Event{Kind: trace.MarkEvent, Time: time.Unix(2, 0).UTC(), Name: "late"}
	check(t, s.AddEvent(run.ID, late))
	check(t, s.AddEvent(run.ID, early, late))
	got, err := s.Events(run.ID)
	check(t, err)
	if want := []trace.Event{early, late, late}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}

	check(t, s.Remove(run.ID))
	var left int
	check(t, s.db.QueryRow(`SELECT count(*) FROM events`).Scan(&left))
	if err := s.AddEvent(run.ID, late); left != 0 || !errors.Is(err, ErrNoRun) {
		t.Errorf("%d events outlive their run, and one more gets %v", left, err)
	}
}
