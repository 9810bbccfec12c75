package store

import (
	"database/sql"
	"encoding/json"
	"math"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// refresh relies on a run's row never changing once its process has gone,
// except when its parent is deleted.
func (c *Catalog) refresh() error {
	live := c.store.LiveIDs() // before the rows, which are final only if read after their run's end
	newest := c.last()
	var total, added int
	var id string
	err := c.store.db.QueryRow(`SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM runs WHERE seq > ?1),
		coalesce((SELECT id FROM runs WHERE seq = ?1), '')`, newest.seq).Scan(&total, &added, &id)
	if err != nil {
		return err
	}
	if total-added != len(c.entries) || newest.run != nil && newest.run.ID != id {
		if err := c.dropDeleted(); err != nil {
			return err
		}
	} else if added == 0 && len(c.unsettled) == 0 {
		return nil
	}
	return c.read(live, `WHERE seq IN (SELECT seq FROM runs WHERE seq > ?
		UNION ALL SELECT seq FROM runs WHERE id IN (SELECT value FROM json_each(?))) ORDER BY seq`, c.last().seq, jsonList(c.unsettled))
}

func (c *Catalog) last() entry {
	if len(c.entries) == 0 {
		return entry{}
	}
	return c.entries[len(c.entries)-1]
}

// dropDeleted keeps the entries that are still stored and older than any new run.
// A new run can have a deleted one's number, and an unpacked one its id too.
func (c *Catalog) dropDeleted() error {
	stored, firstNew := make([]bool, len(c.entries)), int64(math.MaxInt64)
	err := c.store.eachSeq(func(id string, seq int64) {
		if place, known := c.places[id]; known && c.entries[place].seq == seq {
			stored[place] = true
		} else {
			firstNew = min(firstNew, seq)
		}
	}, "")
	if err != nil {
		return err
	}
	old := c.entries
	c.entries, c.places, c.agents = make([]entry, 0, len(old)), make(map[string]int, len(old)), nil
	for place, e := range old {
		if !stored[place] || e.seq > firstNew {
			continue
		}
		if _, kept := c.places[e.run.Parent]; !kept {
			e.run.Parent = "" // as the database has it now
		}
		c.put(e)
	}
	return nil
}

func (c *Catalog) read(live []string, clause string, args ...any) error {
	runs, err := c.store.selectRuns(clause, args...)
	if err != nil {
		return err
	}
	seqs := make(map[string]int64, len(runs))
	if err := c.store.eachSeq(func(id string, seq int64) { seqs[id] = seq }, clause, args...); err != nil {
		return err
	}
	c.unsettled = nil
	for _, run := range runs {
		if seq, exists := seqs[run.ID]; exists {
			c.put(newEntry(seq, run))
			if run.Status == trace.Running || slices.Contains(live, run.ID) {
				c.unsettled = append(c.unsettled, run.ID)
			}
		}
	}
	return nil
}

// put adds an entry after the others, or replaces that of the same run.
func (c *Catalog) put(e entry) {
	if place, known := c.places[e.run.ID]; known {
		e.parent, e.children = c.entries[place].parent, c.entries[place].children
		c.entries[place] = e
	} else {
		e.parent, e.children = -1, 0
		if parent, found := c.places[e.run.Parent]; found && e.run.Kind != trace.Saved {
			e.parent = parent
			c.entries[parent].children++
		}
		c.places[e.run.ID], c.entries = len(c.entries), append(c.entries, e)
	}
	if e.run.Kind != trace.Saved {
		c.agents = withAgent(c.agents, e.agent)
	}
}

func withAgent(sorted []string, agent string) []string {
	if at, listed := slices.BinarySearch(sorted, agent); !listed && agent != "" {
		return slices.Insert(sorted, at, agent)
	}
	return sorted
}

func (s *Store) eachSeq(visit func(id string, seq int64), clause string, args ...any) error {
	return eachRow(s.db, func(rows *sql.Rows) error {
		var id string
		var seq int64
		if err := rows.Scan(&id, &seq); err != nil {
			return err
		}
		visit(id, seq)
		return nil
	}, `SELECT id, seq FROM runs `+clause, args...)
}

// jsonList is for json_each.
func jsonList(ids []string) string {
	text, _ := json.Marshal(append([]string{}, ids...)) // strings always encode
	return string(text)
}
