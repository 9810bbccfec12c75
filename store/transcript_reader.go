package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// A piece is a row of the transcripts table.
type piece struct {
	transcript int // its index
	chunk      *int64
	text       []byte // compressed, until it has been loaded
}

// Transcripts returns the sessions that a run kept, in the order in which it met them.
func (s *Store) Transcripts(runID string) ([]trace.Transcript, error) {
	var all []trace.Transcript
	var pieces []piece
	err := eachRow(s.db, func(rows *sql.Rows) error {
		var p piece
		var session string
		var marks cursor
		if err := rows.Scan(&session, &marks.rest, &p.chunk, &p.text); err != nil {
			return err
		}
		if p.transcript = slices.IndexFunc(all, func(t trace.Transcript) bool { return t.Session == session }); p.transcript < 0 {
			p.transcript, all = len(all), append(all, trace.Transcript{Session: session})
		}
		t := &all[p.transcript]
		for range marks.count() {
			t.Marks = append(t.Marks, trace.Mark{Call: int(marks.number()), Arrived: time.UnixMicro(marks.number()), Lines: int(marks.number())})
		}
		pieces = append(pieces, p)
		return marks.err
	}, `SELECT session, marks, chunk, tail FROM transcripts WHERE run = (SELECT seq FROM runs WHERE id = ?) ORDER BY seq`, runID)
	if err == nil {
		err = s.loadPieces(pieces)
	}
	if err != nil {
		return nil, fmt.Errorf("the session of run %s: %w", runID, err)
	}
	texts := make([][][]byte, len(all))
	for _, p := range pieces {
		texts[p.transcript] = append(texts[p.transcript], p.text)
	}
	for i := range all {
		all[i].Text = bytes.Join(texts[i], nil)
	}
	// Sealing moves a session's rows to the end, but not its calls.
	slices.SortStableFunc(all, func(a, b trace.Transcript) int { return firstCall(a) - firstCall(b) })
	return all, nil
}

func firstCall(t trace.Transcript) int {
	if len(t.Marks) == 0 {
		return 0
	}
	return t.Marks[0].Call
}

// loadPieces works on all cores: a person is waiting, and a day's session has tens of megabytes.
func (s *Store) loadPieces(pieces []piece) error {
	selectChunk, err := s.db.Prepare(selectChunkSQL)
	if err != nil {
		return err
	}
	defer selectChunk.Close()
	errs := make([]error, min(runtime.GOMAXPROCS(0), len(pieces)))
	var workers sync.WaitGroup
	for worker := range errs {
		workers.Go(func() {
			loader := chunkLoader{selectChunk: selectChunk}
			for i := worker; i < len(pieces) && errs[worker] == nil; i += len(errs) {
				errs[worker] = pieces[i].load(&loader)
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

func (p *piece) load(loader *chunkLoader) (err error) {
	if p.chunk == nil {
		p.text, err = loader.decompress(p.text, nil)
		return err
	}
	loaded, err := loader.load(*p.chunk)
	if err == nil {
		p.text = loaded.Data
	}
	return err
}

// LastInSession returns the id of the newest run before the given one that kept a session, or "".
func (s *Store) LastInSession(session, before string) (id string, err error) {
	err = s.db.QueryRow(`SELECT id FROM runs WHERE seq = (SELECT max(run) FROM transcripts
		WHERE session = ? AND run < (SELECT seq FROM runs WHERE id = ?))`, session, before).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return id, err
}
