package server

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/playhead/playhead/ui"
)

func shell(w http.ResponseWriter, r *http.Request) error {
	return writeHTML(w, r, ui.Shell())
}

func wholeNumber(name, text string, least int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("%w: %s must be a whole number from %d", errBadRequest, name, least)
	}
	return int(n), nil
}

// optionalNumber reads a number from the query, or 0 if it has none.
func optionalNumber(r *http.Request, name string) (int, error) {
	if text := r.URL.Query().Get(name); text != "" {
		return wholeNumber(name, text, 0)
	}
	return 0, nil
}
