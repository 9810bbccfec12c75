// Package worker does a store's background work: queues, schedules and retries.
//
// Any number of processes may call [Start], and a file lock makes one of them the
// worker. When that one ends, however it does, another takes over. So a job keeps
// its state in the store, and must be able to begin again at any point. jobs.go
// lists the jobs.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/store"
)

const (
	electionInterval = 200 * time.Millisecond
	firstPause       = time.Second // before a job that failed begins again
	longestPause     = time.Minute
)

// A Site is where a worker works.
type Site struct {
	Store *store.Store
	Root  string      // the project's
	Warn  func(error) // hears of what went wrong, from any goroutine
}

func lockPath(st *store.Store) string { return filepath.Join(st.Dir(), "worker.lock") }

// IsRunning reports whether some process is the store's worker.
func IsRunning(st *store.Store) bool { return filelock.Held(lockPath(st)) }

// Start has this process be the store's worker whenever no other is, until stop
// is called, which returns once the jobs have ended.
func Start(site Site) (stop func()) { return start(site, jobs()) }

func start(site Site, jobs []job) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		lock, err := awaitElection(ctx, lockPath(site.Store))
		if err != nil {
			if ctx.Err() == nil {
				site.Warn(fmt.Errorf("this process cannot be the worker: %w", err))
			}
			return
		}
		defer lock.Close()
		var working sync.WaitGroup
		for _, job := range jobs {
			working.Go(func() { job.keepRunning(ctx, site) })
		}
		working.Wait()
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

// awaitElection polls, since nothing can interrupt a wait for the lock.
func awaitElection(ctx context.Context, path string) (*os.File, error) {
	for {
		lock, err := filelock.Try(path)
		if !errors.Is(err, filelock.ErrHeld) {
			return lock, err
		}
		if !pause(ctx, electionInterval) {
			return nil, ctx.Err()
		}
	}
}

// keepRunning begins a job again whenever it returns, so one's failure stops no other.
func (j job) keepRunning(ctx context.Context, site Site) {
	warn := site.Warn
	site.Warn = func(err error) { warn(fmt.Errorf("%s: %w", j.name, err)) }
	told := ""
	for wait := firstPause; ; wait = min(2*wait, longestPause) {
		if err := j.run(ctx, site); err != nil && ctx.Err() == nil && err.Error() != told {
			told = err.Error()
			site.Warn(err)
		}
		if !pause(ctx, wait) {
			return
		}
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
