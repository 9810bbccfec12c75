package store

import (
	"cmp"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
)

// Limits says which runs [Store.Collect] deletes. The zero value deletes none.
type Limits struct {
	Before  time.Time // runs that started before this, or came from outside before it
	MaxSize *int64    // the oldest runs, until the store fits in this many bytes
	Spare   []string  // the ids of runs that stay all the same
	DryRun  bool      // only report what would go
}

// A Collection reports what [Store.Collect] did, or in a dry run would do.
type Collection struct {
	Removed       []trace.Run // newest first
	Before, After int64       // the store's size in bytes; After is an estimate in a dry run
}

// Collect deletes the runs that exceed limits, and any leftovers of a crash. It
// spares live runs, named runs, and the parents of other runs.
func (s *Store) Collect(limits Limits) (Collection, error) {
	lock, err := filelock.Acquire(s.path(upkeepLock))
	if err != nil {
		return Collection{}, err
	}
	defer lock.Close()

	plan, err := s.planCollection(limits)
	if err != nil || limits.DryRun {
		return plan, err
	}
	ids := make([]string, len(plan.Removed))
	for i, run := range plan.Removed {
		ids[i] = run.ID
	}
	if err := s.remove(ids); err != nil {
		return Collection{}, err
	}
	if s.size() > plan.After && len(s.LiveIDs()) == 0 {
		s.compact()
	}
	// The index can be made again, so it gives way to the runs that are spared.
	if limits.MaxSize != nil && s.size() > *limits.MaxSize {
		if err := s.dropIndex(); err != nil {
			return Collection{}, err
		}
	}
	plan.After = s.size()
	return plan, nil
}

func (s *Store) planCollection(limits Limits) (Collection, error) {
	runs, err := s.selectRuns(`ORDER BY seq DESC`)
	if err != nil {
		return Collection{}, err
	}
	c, err := takeCensus(s.db)
	if err != nil {
		return Collection{}, err
	}
	spared, candidates := sortOut(runs, limits.Spare)
	var kept int64
	for _, run := range spared {
		size, err := c.markRun(s.db, run.ID)
		if err != nil {
			return Collection{}, err
		}
		kept += size
	}
	plan := Collection{Before: s.size()}
	// The index is taken to shrink in step with the runs.
	index, database := s.fileSize(indexFile), max(1, s.fileSize(databaseFile))
	withIndex := func(rows int64) int64 {
		return onDisk(rows) + int64(float64(index)*min(1, float64(onDisk(rows))/float64(database)))
	}
	fitsAlready := limits.MaxSize == nil || plan.Before <= *limits.MaxSize
	full := false
	for _, run := range candidates {
		if !full && !isHalfMade(run) && !cmp.Or(run.Received, run.Started).Before(limits.Before) {
			size, err := c.markRun(s.db, run.ID)
			if err != nil {
				return Collection{}, err
			}
			if full = !fitsAlready && withIndex(kept+size) > *limits.MaxSize; !full {
				kept += size
				continue
			}
		}
		plan.Removed = append(plan.Removed, run)
	}
	plan.After = min(plan.Before, withIndex(kept))
	return plan, nil
}

// onDisk estimates from above the size of a compact store with that much in its rows.
func onDisk(rows int64) int64 {
	const emptyStore = 64 << 10
	return emptyStore + rows + rows/50
}

// sortOut separates the runs that are never collected from the rest.
func sortOut(runs []trace.Run, spare []string) (spared, candidates []trace.Run) {
	isNeeded := map[string]bool{}
	for _, id := range spare {
		isNeeded[id] = true
	}
	for _, run := range runs {
		isNeeded[run.Parent] = true
	}
	for _, run := range runs {
		if run.Status == trace.Running || run.Name != "" || isNeeded[run.ID] {
			spared = append(spared, run)
		} else {
			candidates = append(candidates, run)
		}
	}
	return spared, candidates
}

// compact rewrites the database, for when deleted runs shared their pages with
// others. That needs room for a copy; without it the store stays as it is.
func (s *Store) compact() {
	_, _ = s.db.Exec(`VACUUM`)
	_ = s.emptyLog()
}
