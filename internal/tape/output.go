package tape

import (
	"bytes"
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

func (t *outputTape) add(stream trace.Stream, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batch = append(t.batch, trace.Output{At: time.Since(t.started), Stream: stream, Data: bytes.Clone(data)})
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
	batch := t.batch
	t.batch, t.size, t.timer = nil, 0, nil
	for i, event := range batch {
		if event.Stream == trace.Resize {
			continue
		}
		if t.maskers[event.Stream] == nil {
			t.maskers[event.Stream] = t.secrets.Stream()
		}
		batch[i].Data = t.maskers[event.Stream].Next(event.Data)
	}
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
