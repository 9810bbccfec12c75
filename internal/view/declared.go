package view

import (
	"net"
	"strings"

	"github.com/playhead/playhead/internal/trace"
)

// DeclaredHosts lists the hosts that a run's settings opened to it, or returns "".
func DeclaredHosts(run trace.Run) string {
	var hosts []string
	for _, host := range run.Wiring.Declared {
		hosts = append(hosts, host.Scheme+"://"+net.JoinHostPort(host.Pattern, host.Port))
	}
	return strings.Join(hosts, ", ")
}
