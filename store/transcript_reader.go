package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// maxTranscript bounds what a damaged row can have allocated.
const maxTranscript = 2 << 30

// A piece is a row of the transcripts table.
type piece struct {
	transcript   int // its index
	offset, size int // in that one's text
	chunk        *int64
	tail         []byte
}

// Transcripts returns the sessions that a run kept, in the order in which it met them.
func (s *Store) Transcripts(runID string) ([]trace.Transcript, error) {
	var (
		all    []trace.Transcript
		sizes  []int
		pieces []piece
		total  int
	)
	err := eachRow(s.db, func(rows *sql.Rows) error {
		var p piece
		var session string
		var encoded []byte
		if err := rows.Scan(&session, &encoded, &p.size, &p.chunk, &p.tail); err != nil {
			return err
		}
		if p.size < 0 || p.size > maxTranscript-total {
			return errDamaged
		}
		if p.transcript = slices.IndexFunc(all, func(t trace.Transcript) bool { return t.Session == session }); p.transcript < 0 {
			p.transcript, all, sizes = len(all), append(all, trace.Transcript{Session: session}), append(sizes, 0)
		}
		t := &all[p.transcript]
		marks := readChecked(encoded)
		for range marks.count() {
			t.Marks = append(t.Marks, trace.Mark{Call: int(marks.number()), Arrived: time.UnixMicro(marks.number()), Lines: int(marks.number())})
		}
		p.offset, sizes[p.transcript], total = sizes[p.transcript], sizes[p.transcript]+p.size, total+p.size
		pieces = append(pieces, p)
		return marks.err
	}, `SELECT session, marks, size, chunk, tail FROM transcripts WHERE run = (SELECT seq FROM runs WHERE id = ?) ORDER BY seq`, runID)
	if err == nil {
		for i, size := range sizes {
			all[i].Text = make([]byte, size)
		}
		err = s.loadPieces(pieces, all)
	}
	if err != nil {
		return nil, fmt.Errorf("the session of run %s: %w", runID, err)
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
func (s *Store) loadPieces(pieces []piece, into []trace.Transcript) error {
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
				p := pieces[i]
				errs[worker] = p.load(&loader, into[p.transcript].Text[p.offset:][:p.size:p.size])
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

// load decompresses a piece straight into its place: fresh memory costs more than all the rest.
func (p piece) load(loader *chunkLoader, place []byte) error {
	decoder, err := loader.decoder(nil)
	row := chunkRow{form: compressed, data: p.tail}
	if err == nil && p.chunk != nil {
		row, err = loader.row(*p.chunk)
	}
	if err != nil {
		return err
	}
	var text []byte
	if row.form == compressed {
		text, err = decoder.DecodeAll(row.data, place[:0])
	} else if loaded, err := loader.load(*p.chunk); err == nil {
		text = loaded.Data
	}
	if sum := sha256.Sum256(text); err != nil || len(text) != len(place) || p.chunk != nil && !bytes.Equal(sum[:], row.sum) {
		return errDamaged
	}
	copy(place, text) // most often onto itself, which is free
	return nil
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
