package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/playhead/playhead/internal/chunk"
)

// A form says what a row of the chunks table holds. The values are stored.
type form int

const (
	plain      form = 0
	compressed form = 1 // one zstd frame
	sliced     form = 2 // the ids of a large chunk's slices
	group      form = 3 // the ids of groupSize items of a list
)

// sliceSize bounds what SQLite and zstd are handed at once, and so the copies
// that they make of it.
const sliceSize = 1 << 20

func newEncoder() (*zstd.Encoder, error) {
	// A chunk's SHA-256 does the work of zstd's checksum.
	return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
		zstd.WithWindowSize(sliceSize), zstd.WithLowerEncoderMem(true))
}

func newDecoder() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(8*sliceSize))
}

// A chunkWriter stores each chunk once. It may remember ids between
// transactions, because nothing that a live run names is ever collected.
type chunkWriter struct {
	encoder      *zstd.Encoder
	find, insert *sql.Stmt
	ids          map[chunk.Sum]int64
	scratch      []byte
}

// put returns the id of c, storing it if it is new.
func (w *chunkWriter) put(c *chunk.Chunk) (int64, error) {
	if id, known := w.ids[c.Sum]; known {
		return id, nil
	}
	return w.intern(c.Sum, func() (form, []byte, error) {
		if len(c.Data) > sliceSize {
			ids, err := w.putSlices(c.Data)
			return sliced, appendIDs(nil, ids), err
		}
		if w.scratch = w.encoder.EncodeAll(c.Data, w.scratch[:0]); len(w.scratch) < len(c.Data) {
			return compressed, w.scratch, nil
		}
		return plain, append([]byte{}, c.Data...), nil // never nil, which would be NULL
	})
}

func (w *chunkWriter) putSlices(data []byte) (ids []int64, err error) {
	for slice := range slices.Chunk(data, sliceSize) {
		id, err := w.put(chunk.Of(slice))
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// putGroup stores a group's ids. Its sum is the complement of their SHA-256,
// so that no request can hold bytes which pass for a group.
func (w *chunkWriter) putGroup(ids []int64) (int64, error) {
	data := appendIDs(nil, ids)
	sum := chunk.Sum(sha256.Sum256(data))
	for i := range sum {
		sum[i] = ^sum[i]
	}
	if id, known := w.ids[sum]; known {
		return id, nil
	}
	return w.intern(sum, func() (form, []byte, error) { return group, data, nil })
}

func (w *chunkWriter) intern(sum chunk.Sum, encode func() (form, []byte, error)) (int64, error) {
	var id int64
	err := w.find.QueryRow(sum[:]).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = w.add(sum, encode)
	}
	if err == nil {
		w.ids[sum] = id
	}
	return id, err
}

func (w *chunkWriter) add(sum chunk.Sum, encode func() (form, []byte, error)) (int64, error) {
	how, data, err := encode()
	if err != nil {
		return 0, err
	}
	result, err := w.insert.Exec(sum[:], how, data)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// A chunkRow is a row of the chunks table.
type chunkRow struct {
	sum, data []byte
	form      form
}

func (r *Reader) row(id int64) (row chunkRow, err error) {
	err = r.selectChunk.QueryRow(id).Scan(&row.sum, &row.form, &row.data)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("chunk %d is missing: the run was deleted, or %w", id, errDamaged)
	}
	return row, err
}

// load returns a chunk, checked against its sum.
func (r *Reader) load(id int64) (*chunk.Chunk, error) {
	row, err := r.row(id)
	if err != nil {
		return nil, err
	}
	var data []byte
	if row.form == sliced {
		data, err = r.joinSlices(row)
	} else {
		data, err = r.appendData(nil, row)
	}
	if err != nil {
		return nil, fmt.Errorf("chunk %d: %w", id, err)
	}
	loaded := chunk.Of(data)
	if !bytes.Equal(loaded.Sum[:], row.sum) {
		return nil, fmt.Errorf("chunk %d does not match its hash: %w", id, errDamaged)
	}
	return loaded, nil
}

func (r *Reader) joinSlices(row chunkRow) ([]byte, error) {
	const maxSlices = 1024
	c := cursor{rest: row.data}
	ids := c.ids()
	if c.err != nil || len(ids) > maxSlices {
		return nil, errDamaged
	}
	data := make([]byte, 0, len(ids)*sliceSize)
	for _, id := range ids {
		slice, err := r.row(id)
		if err != nil {
			return nil, err
		}
		if data, err = r.appendData(data, slice); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (r *Reader) appendData(to []byte, row chunkRow) ([]byte, error) {
	switch row.form {
	case plain:
		return append(to, row.data...), nil
	case compressed:
		data, err := r.store.decompress(row.data)
		if to == nil {
			return data, err
		}
		return append(to, data...), err
	default:
		return nil, errDamaged
	}
}

func (s *Store) decompress(frame []byte) ([]byte, error) {
	decoder, err := s.decoder()
	if err != nil {
		return nil, err
	}
	data, err := decoder.DecodeAll(frame, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return data, nil
}
