package tape

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/store"
)

// Files says where a run's snapshots come from.
type Files struct {
	Camera *snapshot.Camera // nil to do without
	// Recorded says that its folder began as the recording's did, and is to be
	// kept in step with it. Otherwise it gets only what recorded tools changed.
	Recorded bool
	// Untouchable says that not even a recorded tool's changes are to be made there.
	Untouchable bool
}

// A film is a run's snapshots. After one failure it takes no more.
type film struct {
	Files
	writer *store.Writer
	failed func(why string)

	newest atomic.Int64 // the highest call that has asked for a snapshot

	mu      sync.Mutex
	covered int // the calls up to this one have theirs
	first   snapshot.Snapshot
	latest  snapshot.Snapshot
	gitPair [2]snapshot.Entry         // this run's git folder and the recording's, when they last agreed
	applied map[string]snapshot.Entry // what recorded tools have last put at each path
}

// Start takes the first snapshot. It returns why the run has none, if it has none.
func (r *Recorder) Start() (missing string) {
	f := r.film
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.take(snapshot.Start); f.Camera != nil {
		f.first = f.latest
		f.Camera.Remember()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.run.Files.Missing
}

func (r *Recorder) filesFailed(why string) {
	r.mu.Lock()
	r.run.Files.Missing = why
	r.mu.Unlock()
	r.config.Warn("the files are no longer recorded: " + why)
}

// shoot starts the snapshot for call n. The answer must wait for it, or the
// agent could act on it first.
func (f *film) shoot(n int) (wait func()) {
	for newest := f.newest.Load(); newest < int64(n) && !f.newest.CompareAndSwap(newest, int64(n)); {
		newest = f.newest.Load()
	}
	var done sync.WaitGroup
	done.Go(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if n > f.covered { // else a walk has begun since it arrived
			first := f.covered + 1
			f.covered = int(f.newest.Load())
			f.take(first)
		}
	})
	return done.Wait
}

// take needs mu.
func (f *film) take(moment int) {
	if f.Camera == nil {
		return
	}
	var err error
	if f.latest, err = f.Camera.Take(f.writer, moment); err != nil {
		f.giveUp(moment, err)
	}
}

func (f *film) giveUp(moment int, cause error) {
	f.Camera = nil
	if moment == snapshot.Start {
		f.failed(cause.Error())
		return
	}
	_ = f.writer.Snapshots().Stop(moment) // if the store is the cause, the scribe says so
	f.failed(fmt.Sprintf("%v, since call %d", cause, min(moment, f.covered)))
}

// finish takes the last snapshot, and reports whether the run has them all.
func (f *film) finish() (whole bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.take(snapshot.End); f.Camera != nil {
		f.Camera.Remember()
	}
	return f.Camera != nil
}
