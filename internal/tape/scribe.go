package tape

import (
	"fmt"
	"time"

	"github.com/playhead/playhead/store"
)

// A scribe does a run's writing, in order, away from the agent's streams. After
// one failure it writes no more: a recording with holes would pass for whole.
type scribe struct {
	jobs    chan job
	done    chan struct{}
	failure error
}

// A writeFunc applies a change to the store, unless recording has stopped.
type writeFunc func(change func(*store.Writer) error)

type job struct {
	work func(writeFunc)
	done chan struct{}
}

func newScribe(w *store.Writer, warn func(string)) *scribe {
	const backlog = 512 // 64 MiB of output; beyond that the agent waits
	s := &scribe{jobs: make(chan job, backlog), done: make(chan struct{})}
	write := func(change func(*store.Writer) error) {
		if s.failure != nil {
			return
		}
		if s.failure = change(w); s.failure != nil {
			warn(stoppedRecording(s.failure) + " The agent goes on.")
		}
	}
	go func() {
		defer close(s.done)
		for j := range s.jobs {
			j.work(write)
			close(j.done)
		}
	}()
	return s
}

// submit queues work, and returns a channel that is closed once it is over.
func (s *scribe) submit(work func(writeFunc)) <-chan struct{} {
	j := job{work, make(chan struct{})}
	s.jobs <- j
	return j.done
}

// close finishes the writes, and returns the first failure.
func (s *scribe) close() error {
	close(s.jobs)
	<-s.done
	return s.failure
}

// How long an answer waits for the scribe, which takes under a millisecond unless
// the disk is slow or another process holds the store. Then the agent goes first.
const (
	previewPatience = 2 * time.Millisecond
	storePatience   = 250 * time.Millisecond
)

func await(done <-chan struct{}, patience time.Duration) {
	select {
	case <-done:
	case <-time.After(patience):
	}
}

func stoppedRecording(cause error) string {
	return fmt.Sprintf("recording stopped: %v. What was stored before is kept; if the disk is full, `playhead gc` can make room.", cause)
}
