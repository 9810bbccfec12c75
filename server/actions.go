package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/playhead/playhead/internal/action"
)

const maxFieldBytes = 64 << 10

func (s *Server) startAction(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	if !action.Exists(name) {
		return action.ErrUnknown
	}
	var fields action.Fields
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxFieldBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fields); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: %w", errBadRequest, err)
	}
	planned, err := action.Plan(s.store, name, fields)
	if err != nil {
		return err
	}
	terminal, err := s.terminals.start(planned)
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	return writeJSON(w, map[string]string{"terminal": terminal.id})
}
