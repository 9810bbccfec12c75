package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/gitpanel"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/internal/workflow"
	"github.com/playhead/playhead/ui"
)

const maxFormBytes = 4 * note.MaxText // the longest note, with every byte escaped

// boardRoutes act as the person, since only a person has the dashboard's token.
func (s *Server) boardRoutes(r router) {
	s.taskRoutes(r)
	s.threadRoutes(r)
	s.noteRoutes(r)
	s.gitRoutes(r)
}

// board is for reading. Changes are the person's: see [Server.personForm].
func (s *Server) board() board.Board { return board.AsWorker(s.store) }

// A boardDrawer draws a page that has the board's column beside it.
type boardDrawer func(*http.Request, ui.BoardSide) (templ.Component, error)

func (s *Server) boardPage(draw boardDrawer) handler {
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
	if side.Threads, err = s.board().Threads(); err != nil {
		return side, err
	}
	if side.Tasks, err = s.board().Tasks(); err != nil {
		return side, err
	}
	// Running a task says what is wrong with the settings.
	side.Agents, _ = action.Agents()
	recipes, _ := config.ReadRecipes(project.Root(s.dir))
	side.Workflows = workflow.NewCatalog(recipes).List()
	notes, err := note.In(s.store).List()
	side.Notes = len(notes)
	return side, err
}

// errAdded means that a form failed after it had made something, and must not be sent again.
var errAdded = errors.New("it was added")

// A formHandler carries out one of the board's forms, and may name the page to show next.
type formHandler func(*http.Request) (next string, err error)

func (s *Server) form(r router, path string, carryOut formHandler) {
	r.api.Handle("POST /api/board"+path, handler(func(w http.ResponseWriter, r *http.Request) error {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := r.ParseForm(); err != nil {
			return fmt.Errorf("%w: %w", errBadRequest, err)
		}
		next, err := carryOut(r)
		if errors.Is(err, errAdded) {
			return writeJSON(w, map[string]string{"problem": err.Error()})
		} else if err != nil {
			return err
		}
		return writeJSON(w, map[string]string{"next": next})
	}))
}

func (s *Server) personForm(r router, path string, carryOut func(board.Board, *http.Request) (next string, err error)) {
	s.form(r, path, func(r *http.Request) (string, error) {
		b, err := board.AsPerson(s.store)
		if err != nil {
			return "", err
		}
		return carryOut(b, r)
	})
}

// boardStatusOf is [statusOf] for the board's errors.
func boardStatusOf(err error) int {
	switch {
	case errors.Is(err, note.ErrNotFound), errors.Is(err, schedule.ErrNotFound), errors.Is(err, board.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, note.ErrInvalid), errors.Is(err, schedule.ErrInvalid), errors.Is(err, board.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, gitpanel.ErrRefused), errors.Is(err, board.ErrState), errors.Is(err, action.ErrFailed):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
