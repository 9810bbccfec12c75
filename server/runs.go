package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
	"github.com/playhead/playhead/ui"
)

const runsOnAPage = 50

// runList serves the list of runs, as a page and as JSON.
type runList struct {
	store   *store.Store
	catalog *store.Catalog
}

func (s *Server) runListRoutes(r router) {
	list := runList{s.store, s.store.Catalog()}
	go func() {
		// A filter needs every run read. The list that is shown meets any error again.
		_, _ = list.catalog.List(store.Filter{}, 1)
		s.changes.announce() // the menu of agents is now whole
	}()
	r.page("/{$}", list.page)
	r.api.Handle("GET /api/runs", handler(list.json))
	r.api.Handle("GET /api/runs/{run}", handler(s.describeRun))
}

func (l runList) page(w http.ResponseWriter, r *http.Request) error {
	page, err := l.find(r, runsOnAPage)
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.RunList(page, r.URL.Query()))
}

func (l runList) json(w http.ResponseWriter, r *http.Request) error {
	limit, err := optionalNumber(r, "limit")
	if err != nil {
		return err
	}
	page, err := l.find(r, limit)
	if err != nil {
		return err
	}
	return writeJSON(w, view.Summaries(page.Runs))
}

// find reads a filter whose names are those of `playhead runs`'s flags.
func (l runList) find(r *http.Request, limit int) (store.Page, error) {
	query := r.URL.Query()
	before, err := optionalNumber(r, "before")
	if err != nil {
		return store.Page{}, err
	}
	filter := store.Filter{
		Text: query.Get("text"), Kind: query.Get("kind"), Outcome: query.Get("outcome"), Agent: query.Get("agent"), Before: int64(before),
	}
	if since := query.Get("since"); since != "" {
		age, err := view.ParseAge(since)
		if err != nil {
			return store.Page{}, fmt.Errorf("%w: since: %w", errBadRequest, err)
		}
		filter.Since = time.Now().Add(-age)
	}
	if family := query.Get("family"); family != "" {
		run, err := l.store.Find(family)
		if err != nil {
			return store.Page{}, err
		}
		filter.Family = run.ID
	}
	if filter == (store.Filter{}) {
		return l.catalog.Newest(limit)
	}
	return l.catalog.List(filter, limit)
}

func (s *Server) describeRun(w http.ResponseWriter, r *http.Request) error {
	run, err := s.store.Find(r.PathValue("run"))
	if err != nil {
		return err
	}
	detail, err := view.Describe(s.store, run)
	if err != nil {
		return err
	}
	return writeJSON(w, detail)
}
