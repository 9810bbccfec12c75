package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/playhead/playhead/internal/chunk"
)

const selectChunkSQL = `SELECT sum, form, data FROM chunks WHERE id = ?`

// A chunkLoader undoes what a chunkWriter did. It is safe for concurrent use.
type chunkLoader struct {
	selectChunk *sql.Stmt

	mu       sync.Mutex
	decoders map[string]*zstd.Decoder // by their primer's encoded ids
}

type chunkRow struct {
	sum, data []byte
	form      form
}

func (l *chunkLoader) row(id int64) (row chunkRow, err error) {
	err = l.selectChunk.QueryRow(id).Scan(&row.sum, &row.form, &row.data)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("chunk %d is missing: the run was deleted, or %w", id, errDamaged)
	}
	return row, err
}

// load returns a chunk, checked against its sum.
func (l *chunkLoader) load(id int64) (*chunk.Chunk, error) {
	row, err := l.row(id)
	if err != nil {
		return nil, err
	}
	var data []byte
	if row.form == sliced {
		const maxSlices = 1024
		data, err = l.join((&cursor{rest: row.data}).ids(), maxSlices, l.unsliced)
	} else {
		data, err = l.unsliced(row)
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

// unsliced returns the data of a chunk that is in one row.
func (l *chunkLoader) unsliced(row chunkRow) ([]byte, error) {
	if row.form != primed {
		return l.simple(row)
	}
	c := cursor{rest: row.data}
	c.ids()
	return l.decompress(c.rest, row.data[:len(row.data)-len(c.rest)])
}

// simple returns the data of a chunk that names no others.
func (l *chunkLoader) simple(row chunkRow) ([]byte, error) {
	switch row.form {
	case plain:
		return row.data, nil
	case compressed:
		return l.decompress(row.data, nil)
	default:
		return nil, errDamaged
	}
}

func (l *chunkLoader) join(ids []int64, most int, read func(chunkRow) ([]byte, error)) ([]byte, error) {
	if len(ids) > most {
		return nil, errDamaged
	}
	var joined []byte
	for _, id := range ids {
		row, err := l.row(id)
		if err != nil {
			return nil, err
		}
		data, err := read(row)
		if err != nil {
			return nil, err
		}
		if joined == nil {
			joined = make([]byte, 0, len(ids)*len(data))
		}
		joined = append(joined, data...)
	}
	return joined, nil
}

// decompress reads a frame, given the encoded ids of its primer or nil.
func (l *chunkLoader) decompress(frame, primerIDs []byte) ([]byte, error) {
	decoder, err := l.decoder(primerIDs)
	if err != nil {
		return nil, err
	}
	data, err := decoder.DecodeAll(frame, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return data, nil
}

func (l *chunkLoader) decoder(primerIDs []byte) (*zstd.Decoder, error) {
	l.mu.Lock()
	decoder := l.decoders[string(primerIDs)]
	l.mu.Unlock()
	if decoder != nil {
		return decoder, nil
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(8 * sliceSize)}
	if len(primerIDs) > 0 {
		text, err := l.join((&cursor{rest: primerIDs}).ids(), maxPrimerChunks, l.simple)
		if err != nil {
			return nil, err
		}
		options = append(options, zstd.WithDecoderDictRaw(primerID, text))
	}
	decoder, err := zstd.NewReader(nil, options...)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.decoders == nil {
		l.decoders = map[string]*zstd.Decoder{}
	}
	l.decoders[string(primerIDs)] = decoder
	return decoder, nil
}
