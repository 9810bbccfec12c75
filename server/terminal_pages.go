package server

import (
	"fmt"
	"net/http"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/ui"
)

func (s *Server) terminalRoutes(r router) {
	r.page("/terminals", s.terminalPage)
	r.page("/terminals/{terminal}", s.terminalPage)
	r.api.Handle("GET /api/terminals", handler(s.listTerminals))
	r.api.Handle("POST /api/terminals", handler(s.openShell))
	r.api.Handle("GET /api/terminals/{terminal}", handler(s.streamTerminal))
	r.api.Handle("DELETE /api/terminals/{terminal}", handler(s.closeTerminal))
	s.reachRoutes(r)
}

func (s *Server) terminalPage(w http.ResponseWriter, r *http.Request) error {
	described, err := sealing.Describe(board.AsWorker(s.store), s.terminals.List())
	if err != nil {
		return err
	}
	reach, err := s.reach()
	if err != nil {
		return err
	}
	var terminals []ui.Terminal
	for _, t := range described {
		terminals = append(terminals, ui.Terminal{Terminal: t, Made: s.runIfAny(t.Run), About: s.runIfAny(t.Subject)})
	}
	agents, problem := action.Agents()
	return writeHTML(w, r, ui.TerminalPage(terminals, r.PathValue("terminal"), reach, agents, problem))
}

// runIfAny lets a terminal be shown whatever has become of its run.
func (s *Server) runIfAny(id string) *trace.Run {
	if id == "" {
		return nil
	}
	run, err := s.store.Find(id)
	if err != nil {
		return nil
	}
	return &run
}

// terminalOf returns the id of the terminal in which a run began, if that is still open.
func (s *Server) terminalOf(runID string) string {
	for _, info := range s.terminals.List() {
		if info.Run == runID {
			return info.ID
		}
	}
	return ""
}

func (s *Server) listTerminals(w http.ResponseWriter, _ *http.Request) error {
	described, err := sealing.Describe(board.AsWorker(s.store), s.terminals.List())
	if err != nil {
		return err
	}
	return writeJSON(w, described)
}

// openShell takes no fields: nothing in a request chooses the program.
func (s *Server) openShell(w http.ResponseWriter, _ *http.Request) error {
	id, err := s.terminals.Start(terminal.LoginShell(s.dir))
	if err != nil {
		return fmt.Errorf("open a terminal: %w", err)
	}
	return writeJSON(w, started{&id})
}

func (s *Server) closeTerminal(w http.ResponseWriter, r *http.Request) error {
	if err := s.terminals.Close(r.PathValue("terminal")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
