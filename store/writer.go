package store

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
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

// Expect does what can be done for a call before its answer has ended, which
// makes [Writer.AddCall] quicker. It stores nothing.
func (w *Writer) Expect(request chunk.Body) {
	for _, list := range request.Lists {
		for _, item := range w.newItems(list) {
			w.chunks.prepare(item, w.primerFor(list))
		}
	}
}

// newItems returns the end of a list, back to the last item that this run has stored.
func (w *Writer) newItems(list chunk.List) []*chunk.Chunk {
	start := len(list.Items)
	for start > 0 && w.chunks.ids[list.Items[start-1].Sum] == 0 {
		start--
	}
	return list.Items[start:]
}

func (w *Writer) newBytes(request chunk.Body) int {
	size := len(request.Outline.Data)
	for _, list := range request.Lists {
		for _, item := range w.newItems(list) {
			size += len(item.Data)
		}
	}
	return size
}

// primerFor returns the primer of turns for a list that has grown. One that is
// new holds a system prompt or tools, which are unlike what is to come.
func (w *Writer) primerFor(list chunk.List) *primer {
	if len(list.Items) > 1 && w.chunks.ids[list.Items[0].Sum] != 0 {
		return &w.turns
	}
	return nil
}

// AddCall commits a call together with its bytes.
func (w *Writer) AddCall(call trace.Call, request chunk.Request, response chunk.Response) error {
	if err := w.store.checkRoom(w.newBytes(request.Body) + len(response.Body)); err != nil {
		return err
	}
	t := w.totals
	t.Add(call)
	err := w.store.write(func(tx *sql.Tx) error {
		w.chunks.find, w.chunks.insert = tx.Stmt(w.findChunk), tx.Stmt(w.insertChunk)
		m, err := w.putCall(request, response)
		if err != nil {
			return err
		}
		if _, err := tx.Stmt(w.insertCall).Exec(append([]any{w.seq, m.encode()}, callFields(&call)...)...); err != nil {
			return err
		}
		_, err = tx.Stmt(w.updateTotals).Exec(t.Calls, t.InputTokens, t.CachedTokens, t.OutputTokens, t.KnownCost, t.Priced, t.Unpriced, w.seq)
		return err
	})
	if err != nil {
		clear(w.chunks.ids) // some were rolled back
		clear(w.chunks.ready)
		w.turns, w.answers = primer{}, primer{}
		return err
	}
	if w.totals = t; t.Calls%checkpointEvery == 0 {
		w.checkpointAside()
	}
	return nil
}

const checkpointEvery = 48 // calls

// checkpointAside spares the commit that an agent is waiting for the wait for the disk.
func (w *Writer) checkpointAside() {
	if w.checkpointing.TryLock() {
		go func() {
			defer w.checkpointing.Unlock()
			w.store.checkpoint()
		}()
	}
}

func (w *Writer) putCall(request chunk.Request, response chunk.Response) (m manifest, err error) {
	m.lists = make([]listRef, len(request.Body.Lists))
	for i, list := range request.Body.Lists {
		if m.lists[i], err = w.putList(list); err != nil {
			return m, err
		}
	}
	for _, part := range []struct {
		id     *int64
		chunk  *chunk.Chunk
		primer *primer
	}{
		{&m.requestHeader, headerChunk(request.Header), nil},
		{&m.outline, request.Body.Outline, nil},
		{&m.responseHeader, headerChunk(response.Header), nil},
		{&m.response, chunk.Of(response.Body), &w.answers},
	} {
		if *part.id, err = w.chunks.put(part.chunk, part.primer); err != nil {
			break
		}
	}
	return m, err
}

func (w *Writer) putList(list chunk.List) (listRef, error) {
	p := w.primerFor(list)
	ref := listRef{field: list.Field, at: int64(list.At), bare: list.Bare}
	for _, item := range list.Items {
		id, err := w.chunks.put(item, p)
		if err != nil {
			return ref, err
		}
		if ref.items = append(ref.items, id); len(ref.items) == groupSize {
			if id, err = w.chunks.putGroup(ref.items); err != nil {
				return ref, err
			}
			ref.groups, ref.items = append(ref.groups, id), ref.items[:0]
		}
	}
	for _, cut := range list.Cuts {
		id, err := w.chunks.put(cut.Text, nil)
		if err != nil {
			return ref, err
		}
		ref.cuts = append(ref.cuts, cutRef{int64(cut.Item), int64(cut.At), id})
	}
	return ref, nil
}

func headerChunk(h http.Header) *chunk.Chunk {
	var text bytes.Buffer
	_ = h.Write(&text) // a buffer takes all
	return chunk.Of(text.Bytes())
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
