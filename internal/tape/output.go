package tape

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Output is stored in batches, which compress well. A crash loses at most one.
const (
	batchTime = 500 * time.Millisecond
	batchSize = 128 << 10
)

// An outputTape records the agent's terminal or pipes.
type outputTape struct {
	scribe  *scribe
	secrets *secret.Set
	started time.Time

	mu      sync.Mutex
	batch   []trace.Output
	size    int
	timer   *time.Timer
	maskers map[trace.Stream]*secret.Stream
}

func newOutputTape(s *scribe, secrets *secret.Set, started time.Time) *outputTape {
	return &outputTape{scribe: s, secrets: secrets, started: started, maskers: map[trace.Stream]*secret.Stream{}}
}

func (t *outputTape) add(at time.Time, stream trace.Stream, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batch = append(t.batch, trace.Output{At: at.Sub(t.started), Stream: stream, Data: bytes.Clone(data)})
	if t.size += len(data); t.size >= batchSize {
		t.flush(false)
	} else if t.timer == nil {
		t.timer = time.AfterFunc(batchTime, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.flush(false)
		})
	}
}

func (t *outputTape) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.flush(true)
}

// flush masks as late as it can, to know of as many credentials as it can.
func (t *outputTape) flush(last bool) {
	if t.timer != nil {
		t.timer.Stop()
	}
	var batch []trace.Output
	for _, event := range t.batch {
		batch = t.appendMasked(batch, event)
	}
	t.batch, t.size, t.timer = nil, 0, nil
	if last {
		for _, stream := range slices.Sorted(maps.Keys(t.maskers)) {
			batch = append(batch, trace.Output{At: time.Since(t.started), Stream: stream, Data: t.maskers[stream].Rest()})
		}
	}
	if batch = slices.DeleteFunc(batch, func(event trace.Output) bool { return len(event.Data) == 0 }); len(batch) > 0 {
		t.scribe.submit(func(write writeFunc) {
			write(func(w *store.Writer) error { return w.AddOutput(batch) })
		})
	}
}

func (t *outputTape) appendMasked(batch []trace.Output, event trace.Output) []trace.Output {
	if !event.Stream.IsText() {
		return append(batch, event)
	}
	if t.maskers[event.Stream] == nil {
		t.maskers[event.Stream] = t.secrets.Stream()
	}
	masker, size := t.maskers[event.Stream], len(event.Data)
	event.Data = masker.Next(event.Data)
	batch = append(batch, event)
	// A key that could begin a credential is stored late, and must still be typed in its turn.
	if held := min(masker.Held(), size); held > 0 && event.Stream == trace.Keys {
		batch = append(batch, trace.Output{At: event.At, Stream: trace.Note, Data: fmt.Appendf(nil, "%s %d", trace.NoteHeld, held)})
	}
	return batch
}
