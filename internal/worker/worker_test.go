package worker

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/store"
)

func newSite(t *testing.T) Site {
	t.Helper()
	st, err := store.Open(filepath.Join(t.TempDir(), "store"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	return Site{Store: st, Warn: func(err error) { t.Error(err) }}
}

func TestOneWorksAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	var working atomic.Int32
	elected := make(chan int)
	var stops []func()
	for i := range 3 {
		stops = append(stops, start(site, []job{{"count", func(ctx context.Context, _ Site) error {
			if n := working.Add(1); n > 1 {
				t.Errorf("%d workers at once", n)
			}
			defer working.Add(-1)
			elected <- i
			<-ctx.Done()
			return nil
		}}}))
	}
	for range stops {
		i := <-elected
		if !IsRunning(site.Store) {
			t.Error("IsRunning does not see the worker")
		}
		stops[i]()
	}
	if IsRunning(site.Store) {
		t.Error("IsRunning sees a worker after all have stopped")
	}
}

func TestAFailedJobIsToldOfAndBegunAgain(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	warnings, again := make(chan error, 1), make(chan struct{})
	site.Warn = func(err error) { warnings <- err }
	failed := false
	defer start(site, []job{{"mail", func(ctx context.Context, _ Site) error {
		if !failed {
			failed = true
			return errors.New("no stamp")
		}
		close(again)
		<-ctx.Done()
		return ctx.Err()
	}}})()
	if got := (<-warnings).Error(); got != "mail: no stamp" {
		t.Errorf("the warning is %q", got)
	}
	<-again
}
