package outbox

import (
	"context"
	"sync"
	"time"

	"github.com/playhead/playhead/store"
)

// Serve sends deliveries as they fall due, until ctx is done. Each second it
// calls prepare, which adds what is new and returns the senders as the settings
// then have them. A slow destination holds up no other. warn hears of a failure
// of prepare or of the store, once for as long as that lasts.
func Serve(ctx context.Context, st *store.Store, prepare func() (Senders, error), warn func(error)) {
	var passes sync.WaitGroup
	defer passes.Wait()
	var mu sync.Mutex
	lastWarning := map[string]string{}
	report := func(source string, err error) {
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			delete(lastWarning, source)
		} else if lastWarning[source] != err.Error() {
			lastWarning[source] = err.Error()
			warn(err)
		}
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		senders, err := prepare()
		report("", err)
		for destination, sender := range senders {
			// While an earlier pass has the destination's lock, this one ends at once.
			passes.Go(func() { report(destination, Send(ctx, st, Senders{destination: sender})) })
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
