package server

import (
	"fmt"
	"net/http"

	"github.com/playhead/playhead/internal/action"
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
}

func (s *Server) terminalPage(w http.ResponseWriter, r *http.Request) error {
	var terminals []ui.Terminal
	for _, info := range s.terminals.List() {
		terminals = append(terminals, ui.Terminal{Info: info, Made: s.runIfAny(info.Run), About: s.runIfAny(info.Subject)})
	}
	agents, problem := action.Agents()
	return writeHTML(w, r, ui.TerminalPage(terminals, r.PathValue("terminal"), agents, problem))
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
	return writeJSON(w, s.terminals.List())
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
