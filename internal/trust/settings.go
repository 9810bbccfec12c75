package trust

import (
	"fmt"
	"net"
	"slices"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/fspath"
)

// settings are those of a project that need trust, as lines that a person can
// judge. Comments, spelling and the order of a list play no part in them.
type settings struct {
	Project string   `json:"project"` // for whoever reads the record
	Reach   []string `json:"reach"`   // what a sandboxed run may get at
	Prices  []string `json:"prices"`
	Agents  []string `json:"agents"`

	Workflows []string `json:"workflows"`
}

func describe(root string, part config.Part) settings {
	s := settings{Project: root, Reach: describeSandbox(part.Sandbox)}
	for _, host := range part.Hosts {
		origin := host.Scheme + "://" + net.JoinHostPort(host.Pattern, host.Port)
		if host.Provider == "" {
			s.Reach = append(s.Reach, fmt.Sprintf("[[http]] host %q", origin))
		} else {
			s.Reach = append(s.Reach, fmt.Sprintf("[[provider]] host %q, format %q", origin, host.Provider))
		}
	}
	for _, rule := range part.Destructive {
		s.Reach = append(s.Reach, fmt.Sprintf("[[destructive]] host %q, method %q, path %q, does %q", rule.Host, rule.Method, rule.Path, rule.Does))
	}
	for _, pattern := range slices.Sorted(slices.Values(part.Tools.Reads)) {
		s.Reach = append(s.Reach, fmt.Sprintf("[tools] reads %q, so it runs in a replay", pattern))
	}
	for _, pattern := range slices.Sorted(slices.Values(part.Tools.Writes)) {
		s.Reach = append(s.Reach, fmt.Sprintf("[tools] writes %q", pattern))
	}
	for _, price := range part.Prices {
		line := fmt.Sprintf("[[price]] model %q, input %v, output %v", price.Model, price.Input, price.Output)
		if price.CacheRead != nil {
			line += fmt.Sprintf(", cache_read %v", *price.CacheRead)
		}
		if price.CacheWrite != nil {
			line += fmt.Sprintf(", cache_write %v", *price.CacheWrite)
		}
		s.Prices = append(s.Prices, line)
	}
	for _, agent := range part.Agents {
		s.Agents = append(s.Agents, describeAgent(agent))
	}
	slices.Sort(s.Agents)
	s.Workflows = describeWorkflows(part)
	return s
}

func describeAgent(agent config.Agent) string {
	return fmt.Sprintf("[[agent]] name %q, command %q", agent.Name, agent.Command)
}

func describeSandbox(sandbox config.Sandbox) []string {
	var lines []string
	for key, paths := range map[string][]string{"read": sandbox.Read, "write": sandbox.Write} {
		for _, path := range paths {
			line := fmt.Sprintf("[sandbox] %s %q", key, path)
			// An agent could leave the setting alone, and put a link at its path.
			if target := fspath.Resolved(path); target != path {
				line += fmt.Sprintf(", which leads to %q", target)
			}
			lines = append(lines, line)
		}
	}
	for key, names := range map[string][]string{"unmask": sandbox.Unmask, "env": sandbox.Env, "hosts": sandbox.Hosts} {
		for _, name := range names {
			lines = append(lines, fmt.Sprintf("[sandbox] %s %q", key, name))
		}
	}
	for key, ports := range map[string][]int{"ports": sandbox.Ports, "services": sandbox.Services} {
		for _, port := range ports {
			lines = append(lines, fmt.Sprintf("[sandbox] %s %d", key, port))
		}
	}
	if slices.Contains(sandbox.Hosts, config.EveryPublicHost) {
		lines = append(lines, `[sandbox] hosts has "*", so every public host is open, besides those that it lists`)
	} else if sandbox.Hosts != nil {
		lines = append(lines, "[sandbox] hosts is set, so a host that it does not list is refused")
	}
	if sandbox.NoNesting {
		lines = append(lines, "[sandbox] nested is false, so the agent cannot start a sandbox of its own")
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
