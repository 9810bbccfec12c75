package store

import (
	"database/sql"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// AddOutput commits a batch of the agent's output, in order of time.
func (w *Writer) AddOutput(events []trace.Output) error {
	var blocks [][]byte
	var block []byte
	var previous int64
	size := 0
	for i, event := range events {
		at := max(previous, event.At.Microseconds())
		block = appendBytes(appendNumber(appendNumber(block, at-previous), int(event.Stream)), event.Data)
		previous = at
		if len(block) >= sliceSize || i == len(events)-1 {
			frame := w.chunks.encoder.EncodeAll(block, nil)
			blocks, size = append(blocks, frame), size+len(frame)
			block, previous = block[:0], 0
		}
	}
	if err := w.store.checkRoom(size); err != nil {
		return err
	}
	return w.store.write(func(tx *sql.Tx) error {
		for _, block := range blocks {
			if _, err := tx.Exec(`INSERT INTO output (run, events) VALUES (?, ?)`, w.seq, block); err != nil {
				return err
			}
		}
		return nil
	})
}

// Output calls visit with each piece of the agent's output, in order.
func (r *Reader) Output(visit func(trace.Output) error) error {
	return eachRow(r.store.db, func(rows *sql.Rows) error {
		var frame []byte
		if err := rows.Scan(&frame); err != nil {
			return err
		}
		block, err := r.decompress(frame, nil)
		if err != nil {
			return err
		}
		var at time.Duration
		for c := (cursor{rest: block}); len(c.rest) > 0; {
			at += time.Duration(c.number()) * time.Microsecond
			event := trace.Output{At: at, Stream: trace.Stream(c.number()), Data: c.bytes()}
			if c.err != nil {
				return c.err
			}
			if err := visit(event); err != nil {
				return err
			}
		}
		return nil
	}, `SELECT events FROM output WHERE run = ? ORDER BY seq`, r.seq)
}
