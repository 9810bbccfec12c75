package runner

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/boardtools"
	"github.com/playhead/playhead/internal/mcp"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
)

// ownServers returns the MCP servers of playhead's that a known agent gets. Each
// is this binary, which finds the run with active.Around.
func (r *run) ownServers() (servers []agent.Server) {
	if r.record.Wiring.Board {
		servers = append(servers, agent.Server{Name: boardtools.Name, Command: []string{ownBinary(), "mcp", boardtools.Name}})
	}
	return servers
}

// wireServers wraps a known agent's MCP servers, adds playhead's, and names those that go unrecorded.
func (r *run) wireServers() error {
	absent := r.recordedServers()
	found, err := r.agent.WireServers(&r.launch, agent.Servers{Wrapper: wrapper, Own: append(r.ownServers(), absent...)})
	if err != nil {
		return fmt.Errorf("wire the MCP servers: %w", err)
	}
	wrapped := &r.record.Wiring.Servers
	for _, server := range found {
		if server.IsWrapped() {
			*wrapped = append(*wrapped, server.Name)
		} else if fault := cmp.Or(server.Fault, r.faultOfURL(server.URL)); fault != "" {
			sayNow(fmt.Sprintf("warning: the MCP server %q is not wrapped, so its calls are neither recorded nor fenced: %s", server.Name, fault))
		}
	}
	for _, server := range absent {
		if !slices.Contains(*wrapped, server.Name) {
			*wrapped = append(*wrapped, server.Name)
		}
	}
	return nil
}

// wrapper returns the words that go before a server's command.
func wrapper(name string) []string { return []string{ownBinary(), "mcp", "--name=" + name, "--"} }

// recordedServers returns stand-ins with no command, for a machine where the recording's servers are not configured.
func (r *run) recordedServers() (servers []agent.Server) {
	if r.Recording == nil {
		return nil
	}
	for _, name := range r.Recording.Wiring.Servers {
		if agent.IsPlainServerName(name) && r.playback.HasServer(name) {
			servers = append(servers, agent.Server{Name: name, Command: wrapper(name)})
		}
	}
	return servers
}

// faultOfURL says why a server at an address is not recorded, or nothing. The rest of the URL may hold a key.
func (r *run) faultOfURL(address string) string {
	target, err := url.Parse(address)
	if address == "" {
		return ""
	} else if err != nil || target.Host == "" || strings.ContainsAny(target.Host, "${") {
		return "its URL has variables, so it is recorded only if [[http]] in playhead.toml declares what they come to"
	}
	if slices.ContainsFunc(r.hosts(), func(h sidecar.Host) bool { return h.Matches(target) }) {
		return ""
	}
	return fmt.Sprintf("declare it in playhead.toml, with [[http]] host = %q", target.Host)
}

// withMCPHosts takes the MCP requests out of those to declared hosts, before the recorder sees them as plain HTTP.
func (r *run) withMCPHosts(recorder *tape.Recorder) sidecar.Source {
	return &mcp.Hosts{Source: recorder, Tools: recorder, Seen: recorder.LearnCredentials, Reaches: r.reachesInReplay, Warn: r.control.warn}
}

// ownBinary returns the path by which a program in the run starts playhead.
func ownBinary() string {
	path, err := os.Executable()
	if err != nil {
		return "playhead"
	}
	return path
}
