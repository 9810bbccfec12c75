package telemetry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/store"
)

// batchBytes is well below the 4 MB at which many receivers draw the line.
const batchBytes = 1 << 20

// itemBytes is about what the attributes of a span or a text take.
const itemBytes = 2 << 10

func (t *Team) send(ctx context.Context, st *store.Store, to Destination, d outbox.Delivery) error {
	var p parcel
	if err := json.Unmarshal(d.Body, &p); err != nil {
		return outbox.Refuse(err)
	}
	r, err := t.read(st, p)
	if errors.Is(err, store.ErrNoRun) {
		return nil // who deletes a run does not want it sent
	} else if err != nil {
		return err
	}
	if p.Texts {
		b := batch[span.Text]{send: func(texts []span.Text) error { return to.sink.SendTexts(ctx, r.trace, texts) }}
		return b.finish(r.texts(to.Content, func(text span.Text) error { return b.add(text, itemBytes+len(text.Body)) }))
	}
	b := batch[span.Span]{send: func(spans []span.Span) error { return to.sink.SendSpans(ctx, r.trace, spans) }}
	return b.finish(r.spans(func(s span.Span) error { return b.add(s, itemBytes) }))
}

// A batch gathers items into requests, so that no run is in memory whole.
type batch[T any] struct {
	send    func([]T) error
	items   []T
	size    int
	failure error              // of the destination's
	partial *span.PartialError // the first; it does not keep the rest from going
}

func (b *batch[T]) add(item T, size int) error {
	if b.items, b.size = append(b.items, item), b.size+size; b.size >= batchBytes {
		b.flush()
	}
	return b.failure
}

func (b *batch[T]) flush() {
	if len(b.items) > 0 {
		b.failure = b.send(b.items)
	}
	if partial, ok := errors.AsType[*span.PartialError](b.failure); ok {
		b.partial, b.failure = cmp.Or(b.partial, partial), nil
	}
	b.items, b.size = nil, 0
}

// finish takes the error of reading the run, and returns the delivery's.
func (b *batch[T]) finish(err error) error {
	if err == nil {
		b.flush()
	}
	switch {
	case b.failure != nil:
		return b.failure
	case err != nil:
		return outbox.Refuse(err) // a damaged run must not hold up the others
	case b.partial == nil:
		return nil
	case b.partial.Repeatable:
		return outbox.Refuse(b.partial)
	}
	return outbox.Final(b.partial)
}
