package store

import (
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
)

// Import stores a run that has ended elsewhere, whole or not at all, and marks it
// as imported. fill adds its calls, output and snapshots, and may change *run.
// The run keeps its id if that is one of ours and is free, and else gets one.
//
// Until fill has returned, the run is in no list. That spares other runs one long
// transaction; what a crash leaves behind goes with the next gc, or the next try.
func (s *Store) Import(run *trace.Run, fill func(*Writer) error) error {
	if err := s.CheckName(run.Name); err != nil {
		return err
	}
	if err := s.removeIfHalfMade(run.ID); err != nil {
		return err
	}
	if len(run.ID) != 2*idSize || !isID(run.ID) || s.holder(run.ID) != "" {
		run.ID = newRunID()
	}
	hidden := trace.Run{ID: run.ID, Kind: trace.Saved, Status: trace.Running, Started: run.Started, External: true}
	w, err := s.begin(hidden)
	if err != nil && s.holder(run.ID) != "" { // another import has just taken the id
		w, err = s.Begin(&hidden)
		run.ID = hidden.ID
	}
	if err != nil {
		return err
	}
	if err = fill(w); err == nil {
		run.External, run.Imported, run.Parent, run.Totals, run.Received = true, true, "", w.totals, time.Now()
		err = s.write(func(tx *sql.Tx) error { return w.reveal(tx, *run) })
	}
	if closing := w.Close(); err == nil {
		return closing
	}
	return errors.Join(err, s.Remove(run.ID))
}

// isHalfMade reports whether a run is what a killed import left, or a restore that was killed before it changed a file.
func isHalfMade(run trace.Run) bool {
	return run.Kind == trace.Saved && run.Status == trace.Interrupted
}

func (s *Store) removeIfHalfMade(id string) error {
	if s.holder(id) == "" {
		return nil
	}
	lock, err := filelock.Acquire(s.path(upkeepLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	runs, err := s.selectRuns(`WHERE id = ?`, id)
	if err != nil || !slices.ContainsFunc(runs, isHalfMade) {
		return err
	}
	return s.remove([]string{id})
}

// CheckName reports whether a new run could have a name, by [ErrBadName].
func (s *Store) CheckName(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return checkNameIsFree(s.db, name)
}

// holder returns the run that has a word as its id or name, or "".
func (s *Store) holder(word string) (id string) {
	_ = s.db.QueryRow(`SELECT id FROM runs WHERE id = ?1 OR name = ?1`, word).Scan(&id) // the insert meets any other error
	return id
}

func (w *Writer) reveal(tx *sql.Tx, run trace.Run) error {
	if err := checkNameIsFree(tx, run.Name); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE runs SET name = nullif(?, ''), kind = ?, started = ? WHERE seq = ?`, run.Name, run.Kind, run.Started.UnixMicro(), w.seq)
	if err != nil {
		return err
	}
	return updateRun(tx, w.seq, run)
}
