package store

import (
	"bytes"
	"database/sql"
	"net/http"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// Expect does what can be done for a call before its answer has ended, which
// makes [Writer.AddCall] quicker. It stores nothing.
func (w *Writer) Expect(request chunk.Body) {
	for _, list := range request.Lists {
		for _, item := range w.newItems(list) {
			w.chunks.prepare(item, w.primerFor(list))
		}
	}
}

// newItems returns the end of a list, back to the last item that this run has stored.
func (w *Writer) newItems(list chunk.List) []*chunk.Chunk {
	start := len(list.Items)
	for start > 0 && w.chunks.ids[list.Items[start-1].Sum] == 0 {
		start--
	}
	return list.Items[start:]
}

func (w *Writer) newBytes(request chunk.Body) int {
	size := len(request.Outline.Data)
	for _, list := range request.Lists {
		for _, item := range w.newItems(list) {
			size += len(item.Data)
		}
	}
	return size
}

// primerFor returns the primer of turns for a list that has grown. One that is
// new holds a system prompt or tools, which are unlike what is to come.
func (w *Writer) primerFor(list chunk.List) *primer {
	if len(list.Items) > 1 && w.chunks.ids[list.Items[0].Sum] != 0 {
		return &w.turns
	}
	return nil
}

// AddCall commits a call together with its bytes.
func (w *Writer) AddCall(call trace.Call, request chunk.Request, response chunk.Response) error {
	if err := w.store.checkRoom(w.newBytes(request.Body) + len(response.Body)); err != nil {
		return err
	}
	t := w.totals
	t.Add(call)
	err := w.store.write(func(tx *sql.Tx) error {
		w.chunks.find, w.chunks.insert = tx.Stmt(w.findChunk), tx.Stmt(w.insertChunk)
		m, err := w.putCall(request, response)
		if err != nil {
			return err
		}
		if _, err := tx.Stmt(w.insertCall).Exec(append([]any{w.seq, m.encode()}, callFields(&call)...)...); err != nil {
			return err
		}
		_, err = tx.Stmt(w.updateTotals).Exec(t.Calls, t.InputTokens, t.CachedTokens, t.OutputTokens, t.KnownCost, t.Priced, t.Unpriced, w.seq)
		return err
	})
	if err != nil {
		clear(w.chunks.ids) // some were rolled back
		clear(w.chunks.ready)
		w.turns, w.answers = primer{}, primer{}
		return err
	}
	if w.totals = t; t.Calls%checkpointEvery == 0 {
		w.checkpointAside()
	}
	return nil
}

const checkpointEvery = 48 // calls

// checkpointAside spares the commit that an agent is waiting for the wait for the disk.
func (w *Writer) checkpointAside() {
	if w.checkpointing.TryLock() {
		go func() {
			defer w.checkpointing.Unlock()
			w.store.checkpoint()
		}()
	}
}

func (w *Writer) putCall(request chunk.Request, response chunk.Response) (m manifest, err error) {
	m.lists = make([]listRef, len(request.Body.Lists))
	for i, list := range request.Body.Lists {
		if m.lists[i], err = w.putList(list); err != nil {
			return m, err
		}
	}
	for _, part := range []struct {
		id     *int64
		chunk  *chunk.Chunk
		primer *primer
	}{
		{&m.requestHeader, headerChunk(request.Header), nil},
		{&m.outline, request.Body.Outline, nil},
		{&m.responseHeader, headerChunk(response.Header), nil},
		{&m.response, chunk.Of(response.Body), &w.answers},
	} {
		if *part.id, err = w.chunks.put(part.chunk, part.primer); err != nil {
			break
		}
	}
	return m, err
}

func (w *Writer) putList(list chunk.List) (listRef, error) {
	p := w.primerFor(list)
	ref := listRef{field: list.Field, at: int64(list.At), bare: list.Bare}
	for _, item := range list.Items {
		id, err := w.chunks.put(item, p)
		if err != nil {
			return ref, err
		}
		if ref.items = append(ref.items, id); len(ref.items) == groupSize {
			if id, err = w.chunks.putGroup(ref.items); err != nil {
				return ref, err
			}
			ref.groups, ref.items = append(ref.groups, id), ref.items[:0]
		}
	}
	for _, cut := range list.Cuts {
		id, err := w.chunks.put(cut.Text, nil)
		if err != nil {
			return ref, err
		}
		ref.cuts = append(ref.cuts, cutRef{int64(cut.Item), int64(cut.At), id})
	}
	return ref, nil
}

func headerChunk(h http.Header) *chunk.Chunk {
	var text bytes.Buffer
	_ = h.Write(&text) // a buffer takes all
	return chunk.Of(text.Bytes())
}
