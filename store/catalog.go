package store

import (
	"database/sql"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/playhead/playhead/internal/trace"
)

// A Catalog lists runs by filter, a page at a time. It reads every run once, and
// then only those that are new or live. So a list takes about as long in a large
// store as in a small one, with no index on disk. It is safe for concurrent use.
type Catalog struct {
	store  *Store
	filled atomic.Bool // it has read every run once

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
	c.filled.Store(true)
	page := Page{Parents: map[string]trace.Run{}, Children: map[string]int{}, Agents: slices.Clone(c.agents)}
	imported := c.store.foreign != nil && c.store.foreign()
	runOf := func(e *entry) trace.Run {
		run := *e.run
		run.Imported = imported || run.External
		return run
	}
	fits := filter.test(c)
	var last int64
	for place := range slices.Backward(c.entries) {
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

// Newest is List with no filter, and does not wait for the catalog's first
// reading. Until that is done, Agents has only those that are on the page.
func (c *Catalog) Newest(limit int) (Page, error) {
	if c.filled.Load() || limit == 0 {
		return c.List(Filter{}, limit)
	}
	return c.store.firstPage(limit)
}

// firstPage asks the database for the page, and decodes no run but those on it and their parents.
func (s *Store) firstPage(limit int) (page Page, err error) {
	if page.Runs, err = s.Runs(limit); err != nil {
		return Page{}, err
	}
	var ids []string
	page.Parents, page.Children = map[string]trace.Run{}, map[string]int{}
	for _, run := range page.Runs {
		ids, page.Children[run.ID], page.Agents = append(ids, run.ID), 0, withAgent(page.Agents, run.AgentName())
	}
	const onPage = `(SELECT value FROM json_each(?1))`
	listed := jsonList(ids)
	parents, err := s.selectRuns(`WHERE id IN (SELECT parent FROM runs WHERE id IN `+onPage+`)`, listed)
	if err != nil {
		return Page{}, err
	}
	for _, parent := range parents {
		page.Parents[parent.ID] = parent
	}
	err = eachRow(s.db, func(rows *sql.Rows) error {
		var parent string
		var count int
		err := rows.Scan(&parent, &count)
		page.Children[parent] = count
		return err
	}, `SELECT parent, count(*) FROM runs WHERE parent IN `+onPage+` AND kind != ?2 GROUP BY parent`, listed, trace.Saved)
	if err != nil {
		return Page{}, err
	}
	err = s.db.QueryRow(`SELECT count(*), total(known_cost), (SELECT coalesce(min(seq), 0) FROM runs WHERE id IN `+onPage+`)
		FROM runs WHERE kind != ?2`, listed, trace.Saved).Scan(&page.Matched, &page.Cost, &page.Next)
	if page.Matched <= limit {
		page.Next = 0
	}
	return page, err
}
