package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/gitpanel"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/ui"
)

const maxFormBytes = 4 * note.MaxText // the longest note, with every byte escaped

// boardRoutes act as the person, since only a person has the dashboard's token.
func (s *Server) boardRoutes(r router) {
	r.page("/board", s.boardPage(s.noteList))
	s.noteRoutes(r)
	s.gitRoutes(r)
}

// boardPage draws a page that has the board's column beside it.
func (s *Server) boardPage(draw func(*http.Request, ui.BoardSide) (templ.Component, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		side, err := s.boardSide()
		if err != nil {
			return err
		}
		page, err := draw(r, side)
		if err != nil {
			return err
		}
		return writeHTML(w, r, page)
	}
}

func (s *Server) boardSide() (side ui.BoardSide, err error) {
	notes, err := note.In(s.store).List()
	side.Notes = len(notes)
	return side, err
}

// A formHandler carries out one of the board's forms, and may name the page to show next.
type formHandler func(*http.Request) (next string, err error)

func (s *Server) form(r router, path string, carryOut formHandler) {
	r.api.Handle("POST /api/board"+path, handler(func(w http.ResponseWriter, r *http.Request) error {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := r.ParseForm(); err != nil {
			return fmt.Errorf("%w: %w", errBadRequest, err)
		}
		next, err := carryOut(r)
		if err != nil {
			return err
		}
		return writeJSON(w, map[string]string{"next": next})
	}))
}

// boardStatusOf is [statusOf] for the board's errors.
func boardStatusOf(err error) int {
	switch {
	case errors.Is(err, note.ErrNotFound), errors.Is(err, schedule.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, note.ErrInvalid), errors.Is(err, schedule.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, gitpanel.ErrRefused):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
