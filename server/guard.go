package server

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
)

// A guard stands before every route. It is the only holder of the API's
// handler, so no spelling of a path leads there without the token.
type guard struct {
	address string // 127.0.0.1:PORT
	token   string
	public  http.Handler // assets and the shell
	api     http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !g.isOwnHost(r.Host):
		writeError(w, http.StatusForbidden, "The dashboard answers only at "+g.address+".")
	case hasForeignOrigin(r):
		writeError(w, http.StatusForbidden, "The dashboard answers only its own pages.")
	case !strings.HasPrefix(r.URL.Path, "/api/"):
		g.public.ServeHTTP(w, r)
	case !slices.ContainsFunc(offeredTokens(r), g.isToken):
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeError(w, http.StatusUnauthorized, "This needs the token from the link that playhead dashboard printed.")
	default:
		g.api.ServeHTTP(w, r)
	}
}

// isOwnHost stops a web site that has pointed its own name at 127.0.0.1.
func (g guard) isOwnHost(host string) bool {
	if !strings.Contains(host, ":") {
		host += ":80"
	}
	return host == g.address || host == strings.Replace(g.address, "127.0.0.1", "localhost", 1)
}

// hasForeignOrigin counts another port as foreign. A request with no Origin is
// not a page's change or WebSocket, since browsers always name those.
func hasForeignOrigin(r *http.Request) bool {
	return slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool { return origin != "http://"+r.Host })
}

func offeredTokens(r *http.Request) []string {
	var tokens []string
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		tokens = append(tokens, token)
	}
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		for protocol := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
			tokens = append(tokens, strings.TrimSpace(protocol))
		}
	}
	return tokens
}

func (g guard) isToken(offered string) bool {
	return subtle.ConstantTimeCompare([]byte(offered), []byte(g.token)) == 1
}
