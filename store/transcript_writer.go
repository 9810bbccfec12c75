package store

import (
	"bytes"
	"database/sql"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// pieceSize is where a transcript is cut into chunks: at the first end of a line
// past it. So runs that go on from one session share the chunks of its past.
const pieceSize = 128 << 10

// A TranscriptWriter stores a run's transcripts as they grow. Lines that do not
// yet fill a chunk wait in rows of their own, which the chunk then replaces. It
// can be used beside its run's [Writer], and is of no use after an error.
type TranscriptWriter struct {
	store  *Store
	run    int64
	chunks chunkWriter
	tails  map[string]*trace.Transcript // what is in no chunk yet, by session
}

// Transcripts returns a writer of the run's transcripts.
func (w *Writer) Transcripts() *TranscriptWriter {
	return &TranscriptWriter{store: w.store, run: w.seq, tails: map[string]*trace.Transcript{}}
}

// Append commits more lines and marks of a session.
func (w *TranscriptWriter) Append(more trace.Transcript) error {
	if err := w.store.checkRoom(len(more.Text)); err != nil {
		return err
	}
	tail := w.tails[more.Session]
	if tail == nil {
		tail = &trace.Transcript{Session: more.Session}
		w.tails[more.Session] = tail
	}
	tail.Text, tail.Marks = append(tail.Text, more.Text...), append(tail.Marks, more.Marks...)
	if len(tail.Text) <= pieceSize {
		return w.write(func(tx *sql.Tx) error { return w.insertTail(tx, more) })
	}
	for len(tail.Text) > pieceSize {
		if err := w.write(func(tx *sql.Tx) error { return w.seal(tx, tail) }); err != nil {
			return err
		}
	}
	return nil
}

// Finish puts the lines that are left into chunks, where they take less room.
func (w *TranscriptWriter) Finish() error {
	for _, tail := range w.tails {
		if len(tail.Text) > 0 {
			if err := w.write(func(tx *sql.Tx) error { return w.seal(tx, tail) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *TranscriptWriter) write(change func(*sql.Tx) error) error {
	return w.store.write(func(tx *sql.Tx) error {
		if err := w.chunks.use(tx); err != nil {
			return err
		}
		return change(tx)
	})
}

func (w *TranscriptWriter) insertTail(tx *sql.Tx, t trace.Transcript) error {
	_, err := tx.Exec(`INSERT INTO transcripts (run, session, marks, size, tail) VALUES (?, ?, ?, ?, ?)`,
		w.run, t.Session, encodeMarks(t.Marks), len(t.Text), w.chunks.encoder.EncodeAll(t.Text, nil))
	return err
}

// seal moves the first piece of a tail into a chunk.
func (w *TranscriptWriter) seal(tx *sql.Tx, tail *trace.Transcript) error {
	size := len(tail.Text)
	if i := bytes.IndexByte(tail.Text[min(size, pieceSize):], '\n'); i >= 0 {
		size = pieceSize + i + 1
	}
	id, err := w.chunks.put(chunk.Of(tail.Text[:size]), nil)
	if err != nil {
		return err
	}
	// The insert comes first, so that no number is used again: a sweep looks only at those above the last.
	_, err = tx.Exec(`INSERT INTO transcripts (run, session, marks, size, chunk) VALUES (?1, ?2, ?3, ?4, ?5);
		DELETE FROM transcripts WHERE run = ?1 AND session = ?2 AND chunk IS NULL`, w.run, tail.Session, encodeMarks(tail.Marks), size, id)
	if tail.Text, tail.Marks = tail.Text[size:], nil; err != nil || len(tail.Text) == 0 || len(tail.Text) > pieceSize {
		return err
	}
	return w.insertTail(tx, *tail)
}

func encodeMarks(marks []trace.Mark) []byte {
	b := appendNumber(nil, len(marks))
	for _, mark := range marks {
		b = appendNumber(appendNumber(appendNumber(b, mark.Call), max(0, mark.Arrived.UnixMicro())), mark.Lines)
	}
	return withCheck(b)
}
