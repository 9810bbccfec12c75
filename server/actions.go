package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/terminal"
)

const (
	maxFieldBytes    = 64 << 10
	deletionPatience = 30 * time.Second
)

// started is the answer to a request that starts something.
type started struct {
	Terminal *string `json:"terminal"`
}

func (s *Server) startAction(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	if !action.Exists(name) {
		return action.ErrUnknown
	}
	var fields struct {
		action.Fields
		// These are about its terminal.
		InThread string `json:"in_thread"`
		Sealed   string `json:"sealed"`
	}
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxFieldBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fields); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: %w", errBadRequest, err)
	}
	planned, err := action.Plan(s.store, name, fields.Fields)
	if err != nil {
		return err
	}
	if planned.Brief {
		if err := planned.Do(r.Context(), s.dir); err != nil {
			return err
		}
		return writeJSON(w, started{})
	}
	spec, err := terminal.ForAction(planned, s.dir)
	if err != nil {
		return err
	}
	spec.Title = cmp.Or(fields.Agent, spec.Title)
	id, err := s.startTerminal(spec, board.Terminal{Thread: fields.InThread, Sealed: fields.Sealed != "" && fields.Sealed != "no"})
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	// A deletion that succeeds has nothing to show.
	if name == action.Delete && s.succeeds(r.Context(), id) && s.terminals.Close(id) == nil {
		return writeJSON(w, started{})
	}
	return writeJSON(w, started{&id})
}

// succeeds waits a while for a terminal's program to end.
func (s *Server) succeeds(ctx context.Context, id string) bool {
	ctx, cancel := context.WithTimeout(ctx, deletionPatience)
	defer cancel()
	for {
		changed := s.changes.next()
		if info, found := s.terminals.Get(id); !found || info.ExitCode != nil {
			return found && *info.ExitCode == 0
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
