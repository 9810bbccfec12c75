package server

import (
	"net/http"
	"sync"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
	"github.com/playhead/playhead/ui"
)

// A comparer serves the page that compares two runs. It keeps its last
// comparison, which read every call of both: the page asks again whenever any
// run changes.
type comparer struct {
	store *store.Store

	mu   sync.Mutex
	last diff.Comparison
}

func (s *Server) compareRoutes(r router) {
	r.page("/compare/{a}/{b}", (&comparer{store: s.store}).page)
}

func (c *comparer) page(w http.ResponseWriter, r *http.Request) error {
	skip, err := optionalNumber(r, "skip")
	if err != nil {
		return err
	}
	a, err := c.store.Find(r.PathValue("a"))
	if err != nil {
		return err
	}
	b, err := c.store.Find(r.PathValue("b"))
	if err != nil {
		return err
	}
	comparison, err := c.compare(a, b)
	if err != nil {
		return err
	}
	if r.URL.Query().Get("view") == "files" {
		return writeHTML(w, r, ui.CompareFiles(comparison))
	}
	return writeHTML(w, r, ui.CompareCalls(comparison, skip))
}

func (c *comparer) compare(a, b trace.Run) (diff.Comparison, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if hasMoved(c.last.A, a) || hasMoved(c.last.B, b) {
		fresh, err := diff.Runs(c.store, a, b)
		if err != nil {
			return diff.Comparison{}, err
		}
		c.last = fresh
	}
	c.last.A, c.last.B = a, b
	return c.last, nil
}

func hasMoved(then, now trace.Run) bool {
	return then.ID != now.ID || then.Parent != now.Parent || then.Status != now.Status || then.Totals.Calls != now.Totals.Calls
}
