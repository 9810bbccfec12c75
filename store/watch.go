package store

import (
	"context"
	"io/fs"
	"os"
	"time"
)

const watchInterval = 150 * time.Millisecond

// Watch returns a channel that receives whenever the store has changed since
// Watch was called or the channel last received: some process wrote to it, or
// a run lost its process. The channel is closed when ctx is done, or when the
// store can no longer be read or has been removed, as by git clean.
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
		// SQLite would go on reading the removed file, and see nothing of its successor.
		if file, err := os.Stat(s.path(databaseFile)); err != nil || !os.SameFile(file, s.file) {
			return state{}, fs.ErrNotExist
		}
		now := state{live: len(s.LiveIDs())}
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

// LiveIDs returns the ids of the runs whose processes live.
func (s *Store) LiveIDs() []string {
	locks, _ := os.ReadDir(s.path(liveFolder)) // with no folder, nothing is live
	var ids []string
	for _, lock := range locks {
		if s.isLive(lock.Name()) {
			ids = append(ids, lock.Name())
		}
	}
	return ids
}
