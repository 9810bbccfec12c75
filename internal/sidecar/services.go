package sidecar

import (
	"net/http"
	"strings"
)

// servicePrefix follows the token in the URL of one of playhead's own services.
const servicePrefix = "/_playhead/"

// ServiceURL returns where a program in a run reaches a service, given the
// run's PLAYHEAD_URL. The service's own paths follow it.
func ServiceURL(sidecar, name string) string { return sidecar + servicePrefix + name }

// service returns the handler for a request to one of [Config.Services], or nil
// if it is for none. The handler sees only the path after its name.
func (s *Sidecar) service(r *http.Request) http.Handler {
	token, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	rest, isOurs := strings.CutPrefix("/"+rest, servicePrefix)
	name, _, _ := strings.Cut(rest, "/")
	if !isOurs || !s.isToken(token) || s.Services[name] == nil {
		return nil
	}
	return http.StripPrefix(ServiceURL("/"+token, name), s.Services[name])
}
