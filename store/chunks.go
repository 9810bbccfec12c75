package store

import (
	"crypto/sha256"
	"database/sql"
	"errors"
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
	group      form = 3 // the ids of groupSize items of a list, or of all that is in a tree
	primed     form = 4 // the ids of a primer's chunks, then a zstd frame with those as its dictionary
)

// sliceSize bounds what SQLite and zstd are handed at once, and so the copies
// that they make of it.
const sliceSize = 1 << 20

func newEncoder(options ...zstd.EOption) (*zstd.Encoder, error) {
	// Output has no hash, and relies on zstd's checksum. The slower levels
	// save 4% on chunks this small.
	return zstd.NewWriter(nil, append(options, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(true), zstd.WithAllLitEntropyCompression(true),
		zstd.WithWindowSize(sliceSize/2), zstd.WithLowerEncoderMem(true))...)
}

const (
	findChunkSQL   = `SELECT id FROM chunks WHERE sum = ?`
	insertChunkSQL = `INSERT INTO chunks (sum, form, data) VALUES (?, ?, ?)`
)

// A chunkWriter stores each chunk once. It may remember ids between
// transactions, because nothing that a live run names is ever collected.
type chunkWriter struct {
	encoder      *zstd.Encoder
	find, insert *sql.Stmt
	ids          map[chunk.Sum]int64
	ready        map[chunk.Sum]encoded // compressed ahead of their call's transaction
	scratch      []byte
	added        int // rows so far
}

type encoded struct {
	form form
	data []byte
}

// prepare compresses c now, so that put need not.
func (w *chunkWriter) prepare(c *chunk.Chunk, p *primer) {
	if len(c.Data) <= sliceSize {
		w.ready[c.Sum] = w.compressToKeep(c.Data, p)
	}
}

// compressToKeep is compress with a result that outlasts the next call.
func (w *chunkWriter) compressToKeep(data []byte, p *primer) encoded {
	e := w.compress(data, p)
	return encoded{e.form, slices.Clone(e.data)}
}

// put returns the id of c, storing it if it is new. p may be nil.
func (w *chunkWriter) put(c *chunk.Chunk, p *primer) (int64, error) {
	if id, known := w.ids[c.Sum]; known {
		return id, nil
	}
	e, ready := w.ready[c.Sum]
	delete(w.ready, c.Sum)
	isNew := false
	id, err := w.intern(c.Sum, func() (encoded, error) {
		if len(c.Data) > sliceSize {
			ids, err := w.putSlices(c.Data)
			return encoded{sliced, appendIDs(nil, ids)}, err
		}
		if isNew = true; !ready {
			e = w.compress(c.Data, p)
		}
		return e, nil
	})
	if err == nil && isNew && e.form == compressed && p != nil {
		err = p.learn(id, c.Data)
	}
	return id, err
}

// compress returns data in its shortest form, which is valid until the next call.
func (w *chunkWriter) compress(data []byte, p *primer) encoded {
	how := compressed
	if p != nil && p.encoder != nil {
		how, w.scratch = primed, p.encoder.EncodeAll(data, appendIDs(w.scratch[:0], p.ids))
	} else {
		w.scratch = w.encoder.EncodeAll(data, w.scratch[:0])
	}
	if len(w.scratch) >= len(data) {
		return encoded{plain, append([]byte{}, data...)} // never nil, which would be NULL
	}
	return encoded{how, w.scratch}
}

func (w *chunkWriter) putSlices(data []byte) (ids []int64, err error) {
	for slice := range slices.Chunk(data, sliceSize) {
		id, err := w.put(chunk.Of(slice), nil)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// complement gives a group its sum, so that no request or file can hold bytes which pass for one.
func complement(sum chunk.Sum) chunk.Sum {
	for i := range sum {
		sum[i] = ^sum[i]
	}
	return sum
}

func (w *chunkWriter) putGroup(ids []int64) (int64, error) {
	data := withCheck(appendIDs(nil, ids))
	sum := complement(sha256.Sum256(data))
	if id, known := w.ids[sum]; known {
		return id, nil
	}
	return w.intern(sum, func() (encoded, error) { return encoded{group, data}, nil })
}

func (w *chunkWriter) intern(sum chunk.Sum, encode func() (encoded, error)) (int64, error) {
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

func (w *chunkWriter) add(sum chunk.Sum, encode func() (encoded, error)) (int64, error) {
	e, err := encode()
	if err != nil {
		return 0, err
	}
	result, err := w.insert.Exec(sum[:], e.form, e.data)
	if err != nil {
		return 0, err
	}
	w.added++
	return result.LastInsertId()
}

// A primer is a run's first few turns, or its first few answers. Later ones are
// much like them, and take a quarter less room with them as zstd's dictionary.
type primer struct {
	ids     []int64
	text    []byte
	encoder *zstd.Encoder // set once there is enough text
}

const (
	primerSize      = 32 << 10
	maxPrimerChunks = 48
	maxPrimerChunk  = 256 << 10
	primerID        = 1 // the dictionary's id in a frame
)

func (p *primer) learn(id int64, data []byte) (err error) {
	if p.encoder != nil || len(data) > maxPrimerChunk {
		return nil
	}
	p.ids, p.text = append(p.ids, id), append(p.text, data...)
	if len(p.text) >= primerSize || len(p.ids) == maxPrimerChunks {
		p.encoder, err = newEncoder(zstd.WithEncoderDictRaw(primerID, p.text))
	}
	return err
}
