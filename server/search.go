package server

import (
	"context"
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/ui"
)

const (
	hitsOnAPage, hitsInARun, hitsInOneRun = 40, 4, 300
	// The page shows what there is after this long, and says that there is more.
	indexPatience, searchPatience = time.Second, 3 * time.Second
)

func (s *Server) searchPage(w http.ResponseWriter, r *http.Request) error {
	before, err := optionalNumber(r, "before")
	if err != nil {
		return err
	}
	query := search.Query{Text: r.URL.Query().Get("q"), Before: int64(before), Limit: hitsOnAPage, PerRun: hitsInARun}
	if ref := r.URL.Query().Get("run"); ref != "" {
		run, err := s.store.Find(ref)
		if err != nil {
			return err
		}
		query.RunID, query.PerRun = run.ID, hitsInOneRun
	}
	indexing, stop := context.WithTimeout(r.Context(), indexPatience)
	defer stop()
	behind, err := search.Update(indexing, s.store)
	if err != nil {
		return err
	}
	searching, stop := context.WithTimeout(r.Context(), searchPatience)
	defer stop()
	result, err := search.Search(searching, s.store, query)
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.SearchPage(query, result, behind))
}
