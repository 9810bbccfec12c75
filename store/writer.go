package store

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// ErrBadName means that a run cannot have the name that was asked for.
var ErrBadName = errors.New("unusable name")

// A Writer writes one run. It is not safe for concurrent use.
type Writer struct {
	store   *Store
	id      string
	seq     int64
	lock    *os.File
	command []string
	totals  trace.Totals
	chunks  chunkWriter

	snapshots SnapshotWriter

	turns, answers primer
	checkpointing  sync.Mutex

	findChunk, insertChunk, insertCall, updateTotals *sql.Stmt
}

// Begin stores the start of a run, and gives it its id. The run counts as live
// until its writer is closed or its process dies.
func (s *Store) Begin(run *trace.Run) (*Writer, error) {
	if err := checkName(run.Name); err != nil {
		return nil, err
	}
	run.ID, run.Status = newRunID(), trace.Running
	return s.begin(*run)
}

// BeginCopy is Begin for a run that keeps the id which it has in another store.
func (s *Store) BeginCopy(run trace.Run) (*Writer, error) {
	if run.Status = trace.Running; !isID(run.ID) {
		return nil, fmt.Errorf("%q is no run's id", run.ID)
	}
	return s.begin(run)
}

const idSize = 6 // bytes

func newRunID() string {
	var random [idSize]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

func (s *Store) begin(run trace.Run) (*Writer, error) {
	// The lock comes before the row, or a reader would take the run for dead.
	lock, err := filelock.Acquire(s.lockPath(run.ID))
	if err != nil {
		return nil, err
	}
	w := &Writer{store: s, id: run.ID, lock: lock, command: run.Command, chunks: chunkWriter{ids: map[chunk.Sum]int64{}, ready: map[chunk.Sum]encoded{}}}
	if err = w.prepare(); err == nil {
		err = s.write(func(tx *sql.Tx) error { return w.insertRun(tx, run) })
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.snapshots.store, w.snapshots.run = s, w.seq
	return w, nil
}

func checkName(name string) error {
	const maxLength = 100
	switch {
	case name == "last":
		return fmt.Errorf(`%w: "last" always means the newest run`, ErrBadName)
	case strings.HasPrefix(name, "-"):
		return fmt.Errorf("%w: %q would be taken for a flag", ErrBadName, name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, termtext.Unsafe):
		return fmt.Errorf("%w: %q holds a control character", ErrBadName, name)
	case utf8.RuneCountInString(name) > maxLength:
		return fmt.Errorf("%w: it is longer than %d characters", ErrBadName, maxLength)
	}
	return nil
}

func (w *Writer) prepare() (err error) {
	if w.chunks.encoder, err = newEncoder(); err != nil {
		return err
	}
	for statement, query := range map[**sql.Stmt]string{
		&w.findChunk:   findChunkSQL,
		&w.insertChunk: insertChunkSQL,
		&w.insertCall:  insertCallSQL(),
		&w.updateTotals: `UPDATE runs SET calls = ?, input_tokens = ?, cached_tokens = ?, output_tokens = ?,
			known_cost = ?, priced = ?, unpriced = ? WHERE seq = ?`,
	} {
		if *statement, err = w.store.db.Prepare(query); err != nil {
			return err
		}
	}
	return nil
}

func checkNameIsFree(q querier, name string) error {
	var holder string
	if err := q.QueryRow(`SELECT id FROM runs WHERE name = ?`, name).Scan(&holder); err == nil {
		return fmt.Errorf("%w: run %s is already named %q", ErrBadName, holder, name)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return nil
}

func (w *Writer) insertRun(tx *sql.Tx, run trace.Run) error {
	if err := checkNameIsFree(tx, run.Name); err != nil {
		return err
	}
	text, err := encodeDetails(run)
	if err != nil {
		return err
	}
	return tx.QueryRow(`INSERT INTO runs (id, name, kind, parent, started, status, details)
		VALUES (?, nullif(?, ''), ?, nullif(?, ''), ?, ?, ?) RETURNING seq`,
		run.ID, run.Name, run.Kind, run.Parent, run.Started.UnixMicro(), run.Status, text).Scan(&w.seq)
}

// Update stores what has been learnt about the run since it began, such as how
// it ended. The totals follow from the calls, and are left alone.
func (w *Writer) Update(run trace.Run) error {
	err := w.store.write(func(tx *sql.Tx) error { return updateRun(tx, w.seq, run) })
	if err != nil || slices.Equal(run.Command, w.command) {
		return err
	}
	// A word of the command has turned out to be a key, and the log still has it.
	w.command = run.Command
	return w.store.emptyLog()
}

func updateRun(tx *sql.Tx, seq int64, run trace.Run) error {
	text, err := encodeDetails(run)
	if err != nil {
		return err
	}
	var ended *int64
	if !run.Ended.IsZero() {
		ended = new(run.Ended.UnixMicro())
	}
	_, err = tx.Exec(`UPDATE runs SET ended = ?, status = ?, exit_code = ?, verdict = ?, details = ?,
		parent = (SELECT id FROM runs WHERE id = ?) WHERE seq = ?`,
		ended, run.Status, run.ExitCode, run.Verdict, text, run.Parent, seq)
	return err
}

// Close ends the run's life. One that was never updated with another status
// then shows as interrupted.
func (w *Writer) Close() error {
	w.checkpointing.Lock()
	defer w.checkpointing.Unlock()
	var errs []error
	for _, statement := range []*sql.Stmt{w.findChunk, w.insertChunk, w.insertCall, w.updateTotals} {
		if statement != nil {
			errs = append(errs, statement.Close())
		}
	}
	_ = os.Remove(w.store.lockPath(w.id)) // a free lock means the same as none
	return errors.Join(append(errs, w.lock.Close())...)
}
