package runner

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
)

// wire sets the agent's arguments and environment so that all its roads lead
// to the sidecar, and returns what the sidecar is to serve.
func (r *run) wire() (road sidecar.Config, err error) {
	l := &r.launch
	l.Sidecar = "http://" + r.listener.Addr().String() + "/" + r.token
	r.agent.ApplySettings(l)
	r.disguiseLaunch()

	r.record.Wiring.Declared = r.declared()
	road = sidecar.Config{Token: r.token, Hosts: r.hosts(), Offline: r.playback.Offline}
	allHosts := slices.Concat(sidecar.ProviderHosts(), road.Hosts, r.keeper.Hosts())
	vouchedFor := allHosts
	if r.carries {
		vouchedFor = nil // a secret that is granted later may be for any host
	}
	if road.Authority, err = sidecar.NewAuthority(vouchedFor); err != nil {
		return road, err
	}
	if err := trustAuthority(l, road.Authority.PEM()); err != nil {
		return road, err
	}
	r.setProxy(allHosts)
	if err := r.preloadCapture(allHosts); err != nil {
		return road, err
	}
	if err := r.provideKeys(); err != nil {
		return road, err
	}
	if err := r.agent.Wire(l); err != nil {
		return road, SetupError{err}
	}
	r.record.Wiring.Proxied = l.Proxied
	if err := r.wireSecrets(&road); err != nil {
		return road, err
	}
	if err := r.wireServers(); err != nil {
		return road, err
	}

	road.Routes, road.Upstream = l.Routes, r.upstream()
	return road, nil
}

// upstream returns the sidecar's way out, once the routes are known.
func (r *run) upstream() *sidecar.Upstream {
	own := r.launch.Own
	outside := httpproxy.Config{
		HTTPProxy:  own.First("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"),
		HTTPSProxy: own.First("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"),
		NoProxy:    own.First("NO_PROXY", "no_proxy"),
	}
	upstream := sidecar.NewUpstream(outside.ProxyFunc(), ownRoots(own), r.Config.StallTimeout)
	upstream.Fence = r.fence()
	return upstream
}

// declared returns the settings' hosts. A replay has its recording's first: to
// lose one would be to send its calls again for real.
func (r *run) declared() (all []trace.Declared) {
	if r.Recording != nil {
		all = slices.Clone(r.Recording.Wiring.Declared)
	}
	for _, host := range r.Config.Hosts {
		if !slices.Contains(all, trace.Declared(host)) {
			all = append(all, trace.Declared(host))
		}
	}
	return all
}

// hosts returns the hosts whose traffic is read, besides the providers'.
func (r *run) hosts() []sidecar.Host {
	var hosts []sidecar.Host
	for _, declared := range r.record.Wiring.Declared {
		hosts = append(hosts, sidecar.Host(declared))
	}
	if r.playback != nil {
		hosts = append(hosts, tape.LoginHosts()...)
	}
	return hosts
}

// setProxy makes the sidecar the agent's proxy for all but this machine. The
// user's own proxy and its exceptions apply on the sidecar's way out.
func (r *run) setProxy(hosts []sidecar.Host) {
	proxy := url.URL{Scheme: "http", User: url.UserPassword("playhead", r.token), Host: r.listener.Addr().String()}
	direct := slices.DeleteFunc([]string{"127.0.0.1", "localhost", "::1"}, func(name string) bool {
		return slices.ContainsFunc(hosts, func(h sidecar.Host) bool { return h.Pattern == name })
	})
	env := r.launch.Env
	for name, value := range map[string]string{"HTTP_PROXY": proxy.String(), "HTTPS_PROXY": proxy.String(), "NO_PROXY": strings.Join(direct, ",")} {
		env[name], env[strings.ToLower(name)] = value, value
	}
	delete(env, "ALL_PROXY")
	delete(env, "all_proxy")
}
