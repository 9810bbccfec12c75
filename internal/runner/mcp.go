package runner

import (
	"fmt"
	"os"

	"github.com/playhead/playhead/internal/agent"
)

// ownServers returns the MCP servers of playhead's that a known agent gets. Each
// is this binary, which finds the run with active.Find.
func (r *run) ownServers() (servers []agent.Server) {
	// One line for each: agent.Server{Name: NAME, Command: []string{ownBinary(), "mcp", NAME}}.
	return servers
}

// wireServers gives a known agent playhead's MCP servers.
func (r *run) wireServers() error {
	if _, err := r.agent.WireServers(&r.launch, agent.Servers{Own: r.ownServers()}); err != nil {
		return fmt.Errorf("wire the MCP servers: %w", err)
	}
	return nil
}

// ownBinary returns the path by which a program in the run starts playhead.
func ownBinary() string {
	path, err := os.Executable()
	if err != nil {
		return "playhead"
	}
	return path
}
