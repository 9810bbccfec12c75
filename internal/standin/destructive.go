package standin

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
)

// A rule knows one kind of call that destroys something.
type rule struct {
	methods string // apart by spaces; empty for all but those that only read
	path    string // * or {name} is one segment, and ** or {name...} all the rest
	body    string // a regular expression, whose named groups count as the path's do; empty for any
	does    string // the consequence, after "This will", with {name} filled in
}

// consequence says what a request would destroy, or returns "" if no rule knows of anything.
func consequence(request *sidecar.Request, own []config.Destructive) string {
	host, route := request.URL.Hostname(), path.Clean("/"+request.URL.Path)
	for _, r := range own {
		if provider.MatchHost(r.Host, host) {
			does := cmp.Or(r.Does, "make a call to "+host+route+" that your settings list as destructive")
			if said := (rule{methods: r.Method, path: cmp.Or(r.Path, "/**"), does: does}).apply(request, route); said != "" {
				return said
			}
		}
	}
	rules := gitRules()
	if inAPI, isGitHub := gitHubRoute(host, route); isGitHub {
		rules, route = gitHubRules(), inAPI
	}
	for _, r := range rules {
		if said := r.apply(request, route); said != "" {
			return said
		}
	}
	if slices.Contains(methods(request), http.MethodDelete) {
		return "delete " + host + path.Clean("/"+request.URL.Path)
	}
	return ""
}

// methods returns the request's own, and those that many servers let take its place.
func methods(request *sidecar.Request) []string {
	all := slices.Concat([]string{request.Method}, request.URL.Query()["_method"])
	for _, name := range []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"} {
		all = append(all, request.Header[name]...)
	}
	for i, method := range all {
		all[i] = strings.ToUpper(method)
	}
	return all
}

func (r rule) apply(request *sidecar.Request, route string) string {
	fits := func(method string) bool {
		if r.methods == "" {
			return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
		}
		return slices.Contains(strings.Fields(r.methods), method)
	}
	if !slices.ContainsFunc(methods(request), fits) {
		return ""
	}
	names, matches := matchPath(r.path, route)
	if !matches {
		return ""
	}
	if r.body != "" {
		if len(sidecar.Encodings(request.Header)) > 0 {
			return "send a compressed request to " + route + ", where some requests destroy things"
		}
		pattern := regexp.MustCompile(r.body)
		found := pattern.FindSubmatch(plainly(request.Body))
		if found == nil {
			return ""
		}
		for i, name := range pattern.SubexpNames() {
			names = append(names, "{"+name+"}", string(found[i]))
		}
	}
	return strings.NewReplacer(names...).Replace(r.does)
}

// matchPath returns each {name} of a pattern, followed by what it stands for.
func matchPath(pattern, route string) (names []string, matches bool) {
	wanted, segments := strings.Split(path.Clean(pattern), "/"), strings.Split(route, "/")
	for i, want := range wanted {
		if want == "**" || strings.HasSuffix(want, "...}") {
			return append(names, strings.Replace(want, "...", "", 1), strings.Join(segments[min(i, len(segments)):], "/")), true
		}
		if i >= len(segments) {
			return nil, false
		}
		if strings.HasPrefix(want, "{") {
			names = append(names, want, segments[i])
		} else if fits, _ := path.Match(strings.ToLower(want), strings.ToLower(segments[i])); !fits {
			return nil, false
		}
	}
	return names, len(wanted) == len(segments)
}

// plainly returns JSON without the spaces and escapes that could hide a word from a rule.
func plainly(body []byte) []byte {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return body
	}
	plain, _ := json.Marshal(value) // it has just been decoded
	return plain
}
