package store

import (
	"database/sql"
	"encoding/binary"
	"fmt"
)

// A census finds out which chunks are in use, and how much room they take.
type census struct {
	chunks map[int64]*countedChunk
	primed []int64 // the marked chunks that have a primer

	lastCall, lastSnapshot, lastPiece int64 // the seq of the newest that markNew has seen
}

type countedChunk struct {
	size  int64
	form  form
	names []int64 // the chunks that it is made of, or that are its primer
	lost  bool    // its names cannot be read, so while it is in use nothing is known to be unused
	used  bool
}

// Rough costs of a row apart from its blob: its index entry, and its share of
// the room that is left over on a page.
const (
	maxSlack      = 2048
	chunkOverhead = 96
	callOverhead  = 240
	rowOverhead   = 32
)

// takeCensus lists the chunks that exist now, none of them marked.
func takeCensus(q querier) (*census, error) {
	c := &census{chunks: map[int64]*countedChunk{}}
	return c, c.listChunks(q, `TRUE`)
}

func (c *census) listChunks(q querier, condition string, args ...any) error {
	return eachRow(q, func(rows *sql.Rows) error {
		var id int64
		var counted countedChunk
		var names cursor
		if err := rows.Scan(&id, &counted.size, &counted.form, &names.rest); err != nil {
			return err
		}
		counted.size += chunkOverhead + min(counted.size/4, maxSlack)
		if counted.form == group {
			names = readChecked(names.rest)
		}
		if names.rest != nil {
			counted.names = names.ids()
		}
		counted.lost = names.err != nil
		c.chunks[id] = &counted
		return nil
	}, fmt.Sprintf(`SELECT id, length(data), form,
		CASE WHEN form IN (%d, %d) THEN data WHEN form = %d THEN substr(data, 1, %d) END FROM chunks WHERE %s`,
		sliced, group, primed, (1+maxPrimerChunks)*binary.MaxVarintLen64, condition), args...)
}

// markRun marks a run's chunks. It returns the room that the run takes beyond
// what was marked before.
func (c *census) markRun(q querier, id string) (int64, error) {
	var own int64
	err := q.QueryRow(`SELECT length(details) + (SELECT coalesce(sum(length(events)), 0) FROM output WHERE run = runs.seq)
		+ (SELECT coalesce(sum(length(marks) + coalesce(length(tail), 0)), 0) FROM transcripts WHERE run = runs.seq)
		FROM runs WHERE id = ?`, id).Scan(&own)
	if err != nil {
		return 0, err
	}
	const ofRun = `run = (SELECT seq FROM runs WHERE id = ?)`
	calls, _, err := c.markCalls(q, ofRun, id)
	if err != nil {
		return 0, err
	}
	files, _, err := c.markNamed(q, snapshotTrees+ofRun, id)
	if err != nil {
		return 0, err
	}
	sessions, _, err := c.markNamed(q, transcriptPieces+ofRun, id)
	return own + calls + files + sessions, err
}

// markNew marks the chunks of the calls, snapshots and transcripts that were added since it last ran.
func (c *census) markNew(q querier) error {
	_, last, err := c.markCalls(q, `seq > ?`, c.lastCall)
	if c.lastCall = max(c.lastCall, last); err != nil {
		return err
	}
	_, last, err = c.markNamed(q, snapshotTrees+`seq > ?`, c.lastSnapshot)
	if c.lastSnapshot = max(c.lastSnapshot, last); err != nil {
		return err
	}
	_, last, err = c.markNamed(q, transcriptPieces+`seq > ?`, c.lastPiece)
	c.lastPiece = max(c.lastPiece, last)
	return err
}

// The queries for rows that name one chunk each. A condition completes them.
const (
	snapshotTrees    = `SELECT seq, tree FROM snapshots WHERE tree IS NOT NULL AND `
	transcriptPieces = `SELECT seq, chunk FROM transcripts WHERE chunk IS NOT NULL AND `
)

func (c *census) markNamed(q querier, query string, arg any) (size, last int64, err error) {
	err = eachRow(q, func(rows *sql.Rows) error {
		var seq, id int64
		if err := rows.Scan(&seq, &id); err != nil {
			return err
		}
		added, err := c.mark(q, []int64{id})
		size, last = size+added+rowOverhead, max(last, seq)
		return err
	}, query, arg)
	return size, last, err
}

func (c *census) markCalls(q querier, condition string, arg any) (size, lastCall int64, err error) {
	err = eachRow(q, func(rows *sql.Rows) error {
		var seq int64
		var encoded []byte
		if err := rows.Scan(&seq, &encoded); err != nil {
			return err
		}
		m, err := decodeManifest(encoded)
		if err != nil {
			return err
		}
		added, err := c.mark(q, m.chunks())
		size += added + int64(len(encoded)) + callOverhead
		lastCall = max(lastCall, seq)
		return err
	}, `SELECT seq, manifest FROM calls WHERE `+condition, arg)
	return size, lastCall, err
}

func (c *census) mark(q querier, ids []int64) (size int64, err error) {
	for _, id := range ids {
		if c.chunks[id] == nil {
			// It is newer than the census, but may name older ones.
			if err := c.listChunks(q, `id = ?`, id); err != nil {
				return 0, err
			}
		}
		counted := c.chunks[id]
		if counted == nil || counted.used {
			continue
		}
		if counted.lost {
			return 0, fmt.Errorf("chunk %d: %w", id, errDamaged)
		}
		counted.used = true
		size += counted.size
		if counted.form == primed {
			c.primed = append(c.primed, id)
			continue
		}
		named, err := c.mark(q, counted.names)
		if err != nil {
			return 0, err
		}
		size += named
	}
	return size, nil
}
