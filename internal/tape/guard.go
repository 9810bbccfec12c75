package tape

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/trace"
)

// maxHosts bounds what a crawler can add to its run.
const maxHosts = 256

// Admit implements sidecar.Source. It notes the host in the run.
func (r *Recorder) Admit(address string) error {
	host, _, _ := net.SplitHostPort(address)
	blocked := r.config.Block && r.config.Playback.Offline() && (r.config.Run.Sandboxed || !isLoopback(host))
	r.NoteHost(address, blocked)
	if blocked {
		return fmt.Errorf("the recording has nothing for %s, and this is a replay: "+
			"declare the host under [[http]] in playhead.toml and record again, or replay with --guard warn", address)
	}
	return nil
}

// Blocked implements sidecar.Source. [Recorder.Admit] has counted the
// connection already, unless it was for a call.
func (r *Recorder) Blocked(address string) {
	r.editHost(address, func(h *trace.Host) { h.Blocked, h.Connections = true, max(h.Connections, 1) })
}

// NoteHost notes a connection whose traffic is not recorded.
func (r *Recorder) NoteHost(address string, blocked bool) {
	r.editHost(address, func(h *trace.Host) { h.Blocked, h.Connections = h.Blocked || blocked, h.Connections+1 })
}

func (r *Recorder) editHost(address string, edit func(*trace.Host)) {
	address = r.config.Secrets.MaskString(address)
	r.mu.Lock()
	defer r.mu.Unlock()
	hosts := slices.Clone(r.run.Hosts) // the scribe may be storing the old list
	if i := slices.IndexFunc(hosts, func(h trace.Host) bool { return h.Address == address }); i >= 0 {
		edit(&hosts[i])
	} else if len(hosts) < maxHosts {
		hosts = append(hosts, trace.Host{Address: address})
		edit(&hosts[len(hosts)-1])
	}
	r.run.Hosts = hosts
}

// isLoopback reports whether a host name or address means this machine.
func isLoopback(host string) bool {
	ip := net.ParseIP(host)
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+host, ".localhost")
}
