package store

import (
	"database/sql"
	"encoding/json"
	"os"
	"slices"
	"sync"

	"github.com/playhead/playhead/internal/trace"
)

// A Catalog lists runs by filter, a page at a time. It reads every run once, and
// then only those that are new or live. So a list takes about as long in a large
// store as in a small one, with no index on disk. It is safe for concurrent use.
type Catalog struct {
	store *Store

	mu        sync.Mutex
	entries   []entry        // oldest first
	places    map[string]int // in entries, by id
	unsettled []string       // the ids of runs that may have changed since they were read
	agents    []string
}

// A Page is one part of a list of runs.
type Page struct {
	Runs     []trace.Run          // newest first
	Next     int64                // the [Filter.Before] of the next page; 0 on the last
	Parents  map[string]trace.Run // those of Runs, by their own ids
	Children map[string]int       // how many each of Runs has in the store

	Matched int      // runs that fit the filter, on any page
	Cost    float64  // what is known of their cost, in dollars
	Agents  []string // all that have run, whatever the filter
}

// Catalog returns a catalog that has read nothing yet. Keep it for the next list.
func (s *Store) Catalog() *Catalog { return &Catalog{store: s, places: map[string]int{}} }

// Children returns the replays and forks of a run, oldest first.
func (s *Store) Children(id string) ([]trace.Run, error) {
	return s.selectRuns(`WHERE parent = ? AND kind != ? ORDER BY seq`, id, trace.Saved)
}

// List returns the newest runs that fit a filter: at most limit, or all for 0.
func (c *Catalog) List(filter Filter, limit int) (Page, error) {
	if err := filter.Check(); err != nil {
		return Page{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(); err != nil {
		return Page{}, err
	}
	page := Page{Parents: map[string]trace.Run{}, Children: map[string]int{}, Agents: slices.Clone(c.agents)}
	imported := c.store.foreign != nil && c.store.foreign()
	runOf := func(e *entry) trace.Run {
		run := *e.run
		run.Imported = imported || run.External
		return run
	}
	fits := filter.test(c)
	var last int64
	for place := len(c.entries) - 1; place >= 0; place-- {
		if !fits(place) {
			continue
		}
		e := &c.entries[place]
		page.Matched++
		page.Cost += e.cost
		switch {
		case filter.Before > 0 && e.seq >= filter.Before:
		case limit > 0 && len(page.Runs) == limit:
			page.Next = last
		default:
			page.Runs, last = append(page.Runs, runOf(e)), e.seq
			page.Children[e.run.ID] = e.children
			if e.parent >= 0 {
				page.Parents[e.run.Parent] = runOf(&c.entries[e.parent])
			}
		}
	}
	return page, nil
}

// refresh relies on a run's row never changing once its process has gone,
// except when its parent is deleted. After any deletion it starts over.
func (c *Catalog) refresh() error {
	live := c.store.liveIDs() // before the rows, which are final only if read after their run's end
	var newest entry
	if len(c.entries) > 0 {
		newest = c.entries[len(c.entries)-1]
	}
	var total, added int
	var id string
	err := c.store.db.QueryRow(`SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM runs WHERE seq > ?1),
		coalesce((SELECT id FROM runs WHERE seq = ?1), '')`, newest.seq).Scan(&total, &added, &id)
	if err != nil {
		return err
	}
	if total-added != len(c.entries) || newest.run != nil && newest.run.ID != id {
		c.entries, c.places, c.unsettled, c.agents = nil, map[string]int{}, nil, nil
		newest, added = entry{}, total
	}
	if added == 0 && len(c.unsettled) == 0 {
		return nil
	}
	unsettled, err := json.Marshal(append([]string{}, c.unsettled...))
	if err != nil {
		return err
	}
	return c.read(live, `WHERE seq IN (SELECT seq FROM runs WHERE seq > ?
		UNION ALL SELECT seq FROM runs WHERE id IN (SELECT value FROM json_each(?))) ORDER BY seq`, newest.seq, string(unsettled))
}

func (c *Catalog) read(live []string, clause string, args ...any) error {
	runs, err := c.store.selectRuns(clause, args...)
	if err != nil {
		return err
	}
	seqs := make(map[string]int64, len(runs))
	err = eachRow(c.store.db, func(rows *sql.Rows) error {
		var id string
		var seq int64
		err := rows.Scan(&id, &seq)
		seqs[id] = seq
		return err
	}, `SELECT id, seq FROM runs `+clause, args...)
	if err != nil {
		return err
	}
	c.unsettled = nil
	for _, run := range runs {
		if seq, exists := seqs[run.ID]; exists {
			c.put(seq, run)
			if run.Status == trace.Running || slices.Contains(live, run.ID) {
				c.unsettled = append(c.unsettled, run.ID)
			}
		}
	}
	return nil
}

func (c *Catalog) put(seq int64, run trace.Run) {
	place, known := c.places[run.ID]
	if !known {
		added := entry{seq: seq, parent: -1}
		if parent, found := c.places[run.Parent]; found && run.Kind != trace.Saved {
			added.parent = parent
			c.entries[parent].children++
		}
		place = len(c.entries)
		c.entries, c.places[run.ID] = append(c.entries, added), place
	}
	e := &c.entries[place]
	e.set(run)
	if at, listed := slices.BinarySearch(c.agents, e.agent); !listed && e.agent != "" && run.Kind != trace.Saved {
		c.agents = slices.Insert(c.agents, at, e.agent)
	}
}

// liveIDs returns the ids of the runs whose processes live.
func (s *Store) liveIDs() []string {
	locks, _ := os.ReadDir(s.path(liveFolder)) // with no folder, nothing is live
	var ids []string
	for _, lock := range locks {
		if s.isLive(lock.Name()) {
			ids = append(ids, lock.Name())
		}
	}
	return ids
}
