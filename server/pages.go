package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/playhead/playhead/ui"
)

func shell(w http.ResponseWriter, r *http.Request) error {
	return writeHTML(w, r, ui.Shell())
}

func (s *Server) runListPage(w http.ResponseWriter, r *http.Request) error {
	limit, err := wholeNumber("limit", cmp.Or(r.URL.Query().Get("limit"), "100"), 1)
	if err != nil {
		return err
	}
	runs, err := s.store.Runs(limit + 1) // one more tells whether there are older ones
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.RunList(runs, limit))
}

func wholeNumber(name, text string, least int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("%w: %s must be a whole number from %d", errBadRequest, name, least)
	}
	return int(n), nil
}
