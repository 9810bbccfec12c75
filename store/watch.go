package store

import (
	"context"
	"time"
)

const watchInterval = 150 * time.Millisecond

// Watch returns a channel that receives whenever the store has changed since
// Watch was called or the channel last received: some process wrote to it, or
// a run lost its process. The channel is closed when ctx is done, or when the
// store can no longer be read.
func (s *Store) Watch(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	// data_version counts other connections' commits, so this one is kept apart.
	conn, err := s.db.Conn(ctx)
	if err != nil {
		close(changed)
		return changed
	}
	type state struct{ version, live int }
	look := func() (state, error) {
		now := state{live: s.liveCount()}
		err := conn.QueryRowContext(ctx, `PRAGMA data_version`).Scan(&now.version)
		return now, err
	}
	seen, err := look()
	go func() {
		defer close(changed)
		defer conn.Close()
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for err == nil {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			var now state
			if now, err = look(); err == nil && now != seen {
				seen = now
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		}
	}()
	return changed
}

func (s *Store) liveCount() int { return len(s.liveIDs()) }
