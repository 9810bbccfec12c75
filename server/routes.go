package server

import (
	"net/http"

	"github.com/playhead/playhead/csp"
	"github.com/playhead/playhead/static"
	"github.com/playhead/playhead/ui"
)

func (s *Server) routes() http.Handler {
	public := http.NewServeMux()
	public.Handle("GET /static/", http.StripPrefix("/static", static.Handler()))

	api := http.NewServeMux()
	api.Handle("GET /api/runs", handler(s.listRuns))
	api.Handle("GET /api/runs/{run}", handler(s.describeRun))
	api.Handle("POST /api/actions/{name}", handler(s.startAction))
	api.Handle("GET /api/changes", handler(s.streamChanges))
	api.Handle("GET /api/terminals/{terminal}", handler(s.streamTerminal))
	api.Handle("GET /api/fragments/runs/{run}/steps/{section}", s.section(ui.Section.Steps))
	api.Handle("GET /api/fragments/runs/{run}/conversation/{section}", s.section(ui.Section.Conversation))

	// A page's own address gives the empty shell, which then asks for the page.
	for path, page := range map[string]handler{
		"/{$}":                  s.runListPage,
		"/runs/{run}":           s.runPage,
		"/terminals/{terminal}": s.terminalPage,
	} {
		public.Handle("GET "+path, handler(shell))
		api.Handle("GET /api/fragments"+path, page)
	}

	return csp.Protect(guard{address: s.listener.Addr().String(), token: s.token, public: public, api: api})
}
