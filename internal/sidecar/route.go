package sidecar

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/playhead/playhead/internal/provider"
)

// upstreamHeader is where a capture module names the origin that a program asked for.
const upstreamHeader = "X-Playhead-Upstream"

// A Route is a base URL: what comes under /TOKEN/Mount goes under Upstream.
type Route struct {
	Mount    string // such as "/_openai/v1"
	Version  string // the part of the provider's own paths that Upstream holds, such as "/v1"
	Upstream *url.URL
	Provider string
	// FromProject says that a file of the project named the upstream, and so
	// perhaps a clone or an agent.
	FromProject bool
	// NamedFor is the provider whose variable led here. It is empty if an agent's own setting did.
	NamedFor string
}

// Address returns the host:port of the route's upstream.
func (r Route) Address() string { return address(r.Upstream) }

// A Host is a destination whose traffic the sidecar reads.
type Host struct {
	Scheme   string // "http" or "https"
	Pattern  string // for provider.MatchHost
	Port     string
	Provider string // empty when it is no model provider
}

// String returns the host as an origin, such as https://*.openai.azure.com:443.
func (h Host) String() string { return h.Scheme + "://" + net.JoinHostPort(h.Pattern, h.Port) }

// HostOf returns the host that a URL leads to.
func HostOf(u *url.URL) Host {
	name, port, _ := net.SplitHostPort(address(u))
	return Host{Scheme: u.Scheme, Pattern: name, Port: port}
}

// Matches reports whether a URL leads to the host.
func (h Host) Matches(u *url.URL) bool {
	other := HostOf(u)
	return h.Scheme == other.Scheme && h.Port == other.Port && provider.MatchHost(h.Pattern, other.Pattern)
}

// ProviderHosts returns the hosts that a sidecar reads without being told to.
func ProviderHosts() []Host {
	var hosts []Host
	for _, known := range provider.All() {
		for _, pattern := range known.Hosts {
			hosts = append(hosts, Host{"https", pattern, "443", known.Name})
		}
	}
	return hosts
}

// host returns what is known of an origin, and whether its traffic is read.
func (s *Sidecar) host(origin *url.URL) (Host, bool) {
	host, listed := s.listedHost(origin)
	return host, listed || s.Keeper != nil && s.Keeper.Reads(origin)
}

func (s *Sidecar) listedHost(origin *url.URL) (Host, bool) {
	name, port, _ := net.SplitHostPort(address(origin))
	if owner, known := provider.ByHost(name); known && origin.Scheme == "https" && port == "443" {
		return Host{origin.Scheme, name, port, owner.Name}, true
	}
	for _, host := range s.Hosts {
		if host.Matches(origin) {
			return host, true
		}
	}
	return Host{}, false
}

// address returns the host:port of a URL.
func address(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = "443"
		if u.Scheme == "http" {
			port = "80"
		}
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// route resolves a request that was sent to the sidecar's own address.
func (s *Sidecar) route(r *http.Request) (*Request, error) {
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	if !s.isToken(token) {
		return nil, refusef(http.StatusForbidden, "this URL lacks the run's token: use the base URLs in the environment")
	}
	path := r.URL.EscapedPath()[len("/"+token):]
	route, rest, mounted := s.mount(path)
	if origin := r.Header.Get(upstreamHeader); origin != "" {
		return s.captured(r, origin, route.Version+rest, route.Provider)
	}
	if !mounted {
		return nil, refusef(http.StatusNotFound, "nothing is served at %s", path)
	}
	request := newRequest(r, route.Upstream, route.Provider, rest)
	request.Path = route.Version + rest
	if route.Version == "" && strings.HasPrefix(rest+"/", "/messages/") {
		// The AI SDK reads ANTHROPIC_BASE_URL too, but expects /v1 to be in it.
		if strings.Trim(route.Upstream.Path, "/") == "" {
			request = newRequest(r, route.Upstream, route.Provider, "/v1"+rest)
		}
		request.Path = "/v1" + rest
	}
	return request, nil
}

func (s *Sidecar) mount(path string) (route Route, rest string, found bool) {
	for _, route := range s.Routes {
		if rest, under := strings.CutPrefix(path, route.Mount); under && (rest == "" || rest[0] == '/') {
			return route, rest, true
		}
	}
	return Route{}, path, false
}

// captured resolves a request that names its own upstream. Whoever has the
// token can write that header, so it gets no further than the listed hosts.
func (s *Sidecar) captured(r *http.Request, origin, path, wanted string) (*Request, error) {
	upstream, err := url.Parse(origin)
	if err == nil && strings.TrimSuffix(origin, "/") == upstream.Scheme+"://"+upstream.Host {
		if host, listed := s.host(upstream); listed && (wanted == "" || host.Provider == wanted || host.Provider == "") {
			return newRequest(r, upstream, host.Provider, path), nil
		}
	}
	return nil, refusef(http.StatusForbidden,
		"%s must name an https origin of the provider, or a host that playhead.toml declares", strings.ToLower(upstreamHeader))
}

// newRequest describes r going to the escaped path under base. Escapes stay as
// they are, since AWS signs them.
func newRequest(r *http.Request, base *url.URL, providerName, path string) *Request {
	target := *base
	target.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + path
	target.Path, _ = url.PathUnescape(target.RawPath) // both parts came from EscapedPath
	target.ForceQuery = r.URL.ForceQuery
	if target.RawQuery != "" && r.URL.RawQuery != "" {
		target.RawQuery += "&"
	}
	target.RawQuery += r.URL.RawQuery
	return &Request{
		Context:  r.Context(),
		Method:   r.Method,
		URL:      &target,
		Path:     path,
		Query:    r.URL.RawQuery,
		Header:   endToEnd(r.Header),
		Provider: providerName,
	}
}
