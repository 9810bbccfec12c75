package server

import (
	"net/http"

	"github.com/playhead/playhead/internal/view"
)

func (s *Server) listRuns(w http.ResponseWriter, _ *http.Request) error {
	runs, err := s.store.Runs(0)
	if err != nil {
		return err
	}
	return writeJSON(w, view.Summaries(runs))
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
