package store

import (
	"database/sql"
	"errors"
	"iter"
	"slices"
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
	return eachEvent(r.OutputAfter(0), visit)
}

// InputAndOutput is Output with what was typed and piped to the agent, which no other method gives.
func (r *Reader) InputAndOutput(visit func(trace.Output) error) error {
	return eachEvent(r.batches(`seq > ? ORDER BY seq`, 0), visit)
}

func eachEvent(batches iter.Seq2[OutputBatch, error], visit func(trace.Output) error) error {
	for batch, err := range batches {
		if err != nil {
			return err
		}
		for _, event := range batch.Events {
			if err := visit(event); err != nil {
				return err
			}
		}
	}
	return nil
}

// An OutputBatch is output that was stored together.
type OutputBatch struct {
	Place  int64          // above 0, and higher for each later batch
	Events []trace.Output // at least one
}

// OutputAfter yields the batches whose places are above the given one, in order.
func (r *Reader) OutputAfter(place int64) iter.Seq2[OutputBatch, error] {
	return withoutInput(r.batches(`seq > ? ORDER BY seq`, place))
}

// OutputBackFrom yields the batches that began at or before a time, the latest
// first. It finds that one by halving, since times are inside the batches.
func (r *Reader) OutputBackFrom(at time.Duration) iter.Seq2[OutputBatch, error] {
	return func(yield func(OutputBatch, error) bool) {
		place, err := r.outputPlace(at)
		if err != nil {
			yield(OutputBatch{}, err)
			return
		}
		withoutInput(r.batches(`seq <= ? ORDER BY seq DESC`, place))(yield)
	}
}

func withoutInput(batches iter.Seq2[OutputBatch, error]) iter.Seq2[OutputBatch, error] {
	return func(yield func(OutputBatch, error) bool) {
		for batch, err := range batches {
			batch.Events = slices.DeleteFunc(batch.Events, func(e trace.Output) bool { return !e.Stream.IsShown() })
			if (err != nil || len(batch.Events) > 0) && !yield(batch, err) {
				return
			}
		}
	}
}

// outputPlace returns the place of the last batch that began at or before a time, or 0.
func (r *Reader) outputPlace(at time.Duration) (int64, error) {
	var found, low, high int64
	err := r.store.db.QueryRow(`SELECT coalesce((SELECT min(seq) FROM output WHERE run = ?1), 1),
		coalesce((SELECT max(seq) FROM output WHERE run = ?1), 0)`, r.seq).Scan(&low, &high)
	for err == nil && low <= high {
		middle := low + (high-low)/2
		var batch OutputBatch
		for batch, err = range r.batches(`seq >= ? ORDER BY seq LIMIT 1`, middle) {
			break
		}
		if batch.Place != 0 && batch.Events[0].At <= at {
			found, low = batch.Place, batch.Place+1
		} else {
			high = middle - 1
		}
	}
	return found, err
}

func (r *Reader) batches(clause string, place int64) iter.Seq2[OutputBatch, error] {
	return func(yield func(OutputBatch, error) bool) {
		enough := errors.New("enough")
		err := eachRow(r.store.db, func(rows *sql.Rows) error {
			batch, err := r.scanBatch(rows)
			if err == nil && !yield(batch, nil) {
				return enough
			}
			return err
		}, `SELECT seq, events FROM output WHERE run = ? AND `+clause, r.seq, place)
		if err != nil && !errors.Is(err, enough) {
			yield(OutputBatch{}, err)
		}
	}
}

func (r *Reader) scanBatch(rows *sql.Rows) (batch OutputBatch, err error) {
	var frame []byte
	if err := rows.Scan(&batch.Place, &frame); err != nil {
		return batch, err
	}
	block, err := r.decompress(frame, nil)
	if err != nil {
		return batch, err
	}
	var at time.Duration
	c := cursor{rest: block}
	for len(c.rest) > 0 {
		at += time.Duration(c.number()) * time.Microsecond
		batch.Events = append(batch.Events, trace.Output{At: at, Stream: trace.Stream(c.number()), Data: c.bytes()})
	}
	if len(batch.Events) == 0 {
		return batch, errDamaged
	}
	return batch, c.err
}
