package server

import (
	"net/http"

	"github.com/playhead/playhead/ui"
)

func (s *Server) terminalRoutes(r router) {
	r.page("/terminals/{terminal}", s.terminalPage)
	r.api.Handle("GET /api/terminals/{terminal}", handler(s.streamTerminal))
}

func (s *Server) terminalPage(w http.ResponseWriter, r *http.Request) error {
	terminal, err := s.terminals.find(r.PathValue("terminal"))
	if err != nil {
		return err
	}
	// The state comes first: an action that has ended has stored all of its run.
	state := terminal.state()
	made, err := terminal.madeRun(s.store)
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.TerminalPage(state, made))
}
