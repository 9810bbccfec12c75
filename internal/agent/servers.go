package agent

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Server is one that speaks MCP.
type Server struct {
	Name    string
	Command []string // empty for one that is reached by URL
	URL     string
	Fault   string // why it cannot be wrapped, if so
}

// Servers says what becomes of an agent's MCP servers.
type Servers struct {
	// Wrapper returns the words that go before the command of a configured server.
	Wrapper func(name string) []string
	// Own are added as they are, unless the agent is configured with a server of that name.
	Own []Server
}

// WireServers wraps the MCP servers that an agent is configured with, and adds
// playhead's own, without editing a file of the agent's. It comes after
// [Agent.Wire], and returns the servers that it found or failed to add.
func (a Agent) WireServers(l *Launch, servers Servers) ([]Server, error) {
	if a.servers == nil {
		return nil, nil
	}
	plan := &serverPlan{Servers: servers, found: map[string]Server{}}
	err := a.servers(l, plan)
	return plan.sorted(), err
}

// A serverPlan gathers an agent's servers by name. The one found last counts.
type serverPlan struct {
	Servers
	found map[string]Server
}

func (p *serverPlan) note(s Server) { p.found[s.Name] = s }

func (p *serverPlan) sorted() (all []Server) {
	for _, name := range slices.Sorted(maps.Keys(p.found)) {
		all = append(all, p.found[name])
	}
	return all
}

// wrapped returns the servers that can be wrapped, each with its new command.
func (p *serverPlan) wrapped() (all []Server) {
	for _, s := range p.sorted() {
		if s.IsWrapped() {
			all = append(all, Server{Name: s.Name, Command: slices.Concat(p.Wrapper(s.Name), s.Command)})
		}
	}
	return all
}

// added returns those of playhead's own whose names are free.
func (p *serverPlan) added() []Server {
	return slices.DeleteFunc(slices.Clone(p.Own), func(s Server) bool { return p.found[s.Name].Name != "" })
}

// giveUp leaves every server as it is, and adds none.
func (p *serverPlan) giveUp(fault string) {
	for _, s := range append(p.added(), p.sorted()...) {
		if s.URL == "" {
			s.Fault = fault
		}
		p.note(s)
	}
}

// IsWrapped reports whether a server that was found gets the wrapper. One that is `playhead mcp` already does not.
func (s Server) IsWrapped() bool {
	isPlayhead := len(s.Command) > 1 && filepath.Base(s.Command[0]) == "playhead" && s.Command[1] == "mcp"
	return s.Fault == "" && len(s.Command) > 0 && !isPlayhead
}

// IsPlainServerName reports whether a name, which may be a stranger's, means only itself in every agent's settings.
func IsPlainServerName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// serverIn reads an entry of the shape that Claude Code and Gemini CLI share.
func serverIn(name string, entry gjson.Result) Server {
	s := Server{Name: name}
	if program := entry.Get("command").Str; program != "" {
		s.Command = append([]string{program}, words(entry.Get("args"))...)
	} else if s.URL = entry.Get("httpUrl").Str; s.URL == "" {
		s.URL = entry.Get("url").Str
	}
	if kind := entry.Get("type").Str; kind == "sse" || kind == "ws" {
		s.Fault = "its transport, " + kind + ", is neither stdio nor streamable HTTP"
	}
	return s
}

func words(list gjson.Result) (all []string) {
	for _, word := range list.Array() {
		all = append(all, word.String())
	}
	return all
}

// projectDir returns where this process finds the folder that the agent starts in.
func (l *Launch) projectDir() string { return l.OnDisk(l.workDirs()[1]) }
