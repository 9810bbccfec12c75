package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
)

// A Reader reads one run's bytes. It keeps the chunks of the requests that it
// has read, so going through a conversation loads each turn once. Response and
// Output are safe for concurrent use; Request and Items are not.
type Reader struct {
	store *Store
	seq   int64

	selectManifest *sql.Stmt
	chunkLoader

	chunks map[int64]*chunk.Chunk
	groups map[int64][]*chunk.Chunk
	held   int
}

// readerBudget is how much a reader keeps before it starts afresh.
const readerBudget = 128 << 20

// Read returns a reader for the run with the given id.
func (s *Store) Read(runID string) (*Reader, error) {
	r := &Reader{store: s}
	r.Forget()
	err := s.db.QueryRow(`SELECT seq FROM runs WHERE id = ?`, runID).Scan(&r.seq)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: %q", ErrNoRun, runID)
	}
	if err != nil {
		return nil, err
	}
	if r.selectManifest, err = s.db.Prepare(`SELECT manifest FROM calls WHERE run = ? AND n = ?`); err != nil {
		return nil, err
	}
	if r.selectChunk, err = s.db.Prepare(selectChunkSQL); err != nil {
		return nil, errors.Join(err, r.selectManifest.Close())
	}
	return r, nil
}

// Forget frees the chunks that the reader has kept.
func (r *Reader) Forget() {
	r.chunks, r.groups, r.held = map[int64]*chunk.Chunk{}, map[int64][]*chunk.Chunk{}, 0
}

// Close releases the reader.
func (r *Reader) Close() error {
	return errors.Join(r.selectManifest.Close(), r.selectChunk.Close())
}

func (r *Reader) manifest(n int) (manifest, error) {
	var encoded []byte
	err := r.selectManifest.QueryRow(r.seq, n).Scan(&encoded)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("the run has no call %d", n)
	}
	if err != nil {
		return manifest{}, err
	}
	return decodeManifest(encoded)
}

// Response returns the answer to call n.
func (r *Reader) Response(n int) (chunk.Response, error) {
	m, err := r.manifest(n)
	if err != nil {
		return chunk.Response{}, err
	}
	header, err := r.load(m.responseHeader)
	if err != nil {
		return chunk.Response{}, err
	}
	body, err := r.load(m.response)
	if err != nil {
		return chunk.Response{}, err
	}
	return chunk.Response{Header: parseHeader(header.Data), Body: body.Data}, nil
}

// Request returns the request of call n.
func (r *Reader) Request(n int) (chunk.Request, error) {
	if r.held > readerBudget {
		r.Forget()
	}
	m, err := r.manifest(n)
	if err != nil {
		return chunk.Request{}, err
	}
	parts, err := r.keep(nil, m.requestHeader, m.outline)
	if err != nil {
		return chunk.Request{}, err
	}
	body := chunk.Body{Outline: parts[1], Lists: make([]chunk.List, len(m.lists))}
	for i, ref := range m.lists {
		if body.Lists[i], err = r.list(ref); err != nil {
			return chunk.Request{}, err
		}
	}
	if !body.Joinable() {
		return chunk.Request{}, fmt.Errorf("call %d: %w", n, errDamaged)
	}
	return chunk.Request{Header: parseHeader(parts[0].Data), Body: body}, nil
}

// Items is [chunk.Body.Items] of call n's request without the first skip of
// them, which it does not load: the end of a long history is as quick to read
// as its start.
func (r *Reader) Items(n int, fields []string, skip int) ([]*chunk.Chunk, error) {
	if r.held > readerBudget {
		r.Forget()
	}
	m, err := r.manifest(n)
	if err != nil {
		return nil, err
	}
	outline, err := r.keep(nil, m.outline)
	if err != nil {
		return nil, err
	}
	skip = max(skip, 0)
	for _, field := range fields {
		if i := slices.IndexFunc(m.lists, func(ref listRef) bool { return ref.field == field }); i >= 0 {
			return r.itemsFrom(m.lists[i], skip)
		}
		if items := (chunk.Body{Outline: outline[0]}).Items([]string{field}); items != nil {
			return items[min(skip, len(items)):], nil
		}
	}
	return nil, nil
}

func (r *Reader) itemsFrom(ref listRef, skip int) ([]*chunk.Chunk, error) {
	passed := min(skip/groupSize, len(ref.groups))
	var ids []int64
	for _, id := range ref.groups[passed:] {
		members, err := r.members(id)
		if err != nil {
			return nil, err
		}
		ids = append(ids, members...)
	}
	ids = append(ids, ref.items...)
	return r.keep(nil, ids[min(skip-passed*groupSize, len(ids)):]...)
}

func (r *Reader) list(ref listRef) (list chunk.List, err error) {
	list = chunk.List{Field: ref.field, At: int(ref.at), Bare: ref.bare}
	list.Items = make([]*chunk.Chunk, 0, len(ref.groups)*groupSize+len(ref.items))
	for _, id := range ref.groups {
		items, err := r.group(id)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, items...)
	}
	if list.Items, err = r.keep(list.Items, ref.items...); err != nil {
		return list, err
	}
	for _, cut := range ref.cuts {
		text, err := r.keep(nil, cut.text)
		if err != nil {
			return list, err
		}
		list.Cuts = append(list.Cuts, chunk.Cut{Item: int(cut.item), At: int(cut.at), Text: text[0]})
	}
	return list, nil
}

func (r *Reader) group(id int64) ([]*chunk.Chunk, error) {
	if items, known := r.groups[id]; known {
		return items, nil
	}
	ids, err := r.members(id)
	if err != nil {
		return nil, err
	}
	items, err := r.keep(nil, ids...)
	if err == nil {
		r.groups[id] = items
	}
	return items, err
}

// members returns the ids that a group names.
func (r *Reader) members(id int64) ([]int64, error) {
	row, err := r.row(id)
	if err != nil {
		return nil, err
	}
	c := readChecked(row.data)
	ids := c.ids()
	if row.form != group || len(ids) != groupSize {
		return nil, fmt.Errorf("chunk %d: %w", id, errDamaged)
	}
	return ids, nil
}

// keep appends the chunks with the given ids, loading those that are new.
func (r *Reader) keep(to []*chunk.Chunk, ids ...int64) ([]*chunk.Chunk, error) {
	for _, id := range ids {
		c, known := r.chunks[id]
		if !known {
			var err error
			if c, err = r.load(id); err != nil {
				return nil, err
			}
			r.chunks[id] = c
			r.held += len(c.Data)
		}
		to = append(to, c)
	}
	return to, nil
}

func parseHeader(text []byte) http.Header {
	header := http.Header{}
	for line := range strings.SplitSeq(string(text), "\r\n") {
		if name, value, found := strings.Cut(line, ": "); found {
			header.Add(name, value)
		}
	}
	return header
}
