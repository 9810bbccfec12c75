package server

import (
	"net/http"

	"github.com/playhead/playhead/csp"
	"github.com/playhead/playhead/static"
)

// A router holds the routes that need no token, and those that do.
type router struct{ public, api *http.ServeMux }

// page adds a page. Its own address gives the empty shell, which then asks for it.
func (r router) page(path string, draw handler) {
	r.public.Handle("GET "+path, handler(shell))
	r.api.Handle("GET /api/fragments"+path, draw)
}

func (s *Server) routes() http.Handler {
	public := http.NewServeMux()
	public.Handle("GET /static/", http.StripPrefix("/static", static.Handler()))

	api := http.NewServeMux()
	api.Handle("POST /api/actions/{name}", handler(s.startAction))
	api.Handle("GET /api/changes", handler(s.streamChanges))

	r := router{public, api}
	s.runListRoutes(r)
	r.page("/search", s.searchPage)
	s.compareRoutes(r)
	s.runPageRoutes(r)
	s.terminalRoutes(r)
	s.boardRoutes(r)
	s.vaultRoutes(r)
	s.settingsRoutes(r)
	s.approvalRoutes(r)

	return csp.Protect(guard{address: s.listener.Addr().String(), token: s.token, public: public, api: withJSONErrors(api)})
}

// withJSONErrors answers a request that has no route as the API answers any other mistake.
func withJSONErrors(api *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, route := api.Handler(r); route == "" {
			w = noRoute{w, r}
		}
		api.ServeHTTP(w, r)
	})
}

// noRoute keeps the mux's status and Allow header, and replaces its plain text.
type noRoute struct {
	http.ResponseWriter
	request *http.Request
}

func (w noRoute) WriteHeader(status int) {
	writeError(w.ResponseWriter, status, "the API has no "+w.request.Method+" "+w.request.URL.Path)
}

func (noRoute) Write(text []byte) (int, error) { return len(text), nil }
