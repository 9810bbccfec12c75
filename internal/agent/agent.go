// Package agent knows the coding agents: how to point each at the sidecar, and
// how to read what it sends.
//
// [ByCommand] recognises one, and [Agent.Wire] prepares its launch without
// editing any of its files. Any other program gets the zero Agent, which sets
// the base URL variables and takes every call for a main call. A new agent is
// one file, others for its sessions and MCP servers, and one line in [known].
package agent

import (
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

// An Agent is what is known about one program. Each function but files may be nil.
type Agent struct {
	Name string // and the name of its executable

	npmPackage string
	userAgent  string // how its User-Agent header starts
	missStatus int    // an answer that it does not retry, if 400 is none

	// Patterns and paths for match.Rules. They are compiled only when wanted.
	masks, injected    []string
	listings           [][2]string
	fields, turnFields []string

	settings      func(*Launch) environ.Env
	wire          func(*Launch) error
	servers       func(*Launch, *serverPlan) error
	brief         func(l *Launch, text string) error
	files         func(*Launch) Files
	keys          func(*Launch) []string // nil for those of every provider
	login         func(Past) string
	firstSettings func(Past) string
	role          func(http.Header, match.Request) trace.Role
	housekeeping  func(request *sidecar.Request, signed bool) bool
	sessions      *sessions
	questions     *questions
	permits       []permit
}

func known() []Agent { return []Agent{claude(), codex(), gemini(), opencode()} }

func find(is func(Agent) bool) Agent {
	all := known()
	if i := slices.IndexFunc(all, is); i >= 0 {
		return all[i]
	}
	return Agent{}
}

// ByName returns the agent that a run names.
func ByName(name string) Agent {
	return find(func(a Agent) bool { return a.Name == name })
}

// ByUserAgent returns the agent that sent a request, however it was started.
func ByUserAgent(header http.Header) Agent {
	sender := header.Get("User-Agent")
	return find(func(a Agent) bool { return strings.HasPrefix(sender, a.userAgent) })
}

// ByCommand returns the agent that a command line starts, directly or through
// a launcher such as npx, and the index of the word that names it.
func ByCommand(args []string) (Agent, int) {
	launchers := []string{"env", "npx", "pnpx", "bunx", "node", "bun", "nice", "nohup", "timeout"}
	for i, word := range args {
		if a := find(func(a Agent) bool { return a.isNamedBy(word) }); a.Name != "" {
			return a, i
		}
		isOption := strings.HasPrefix(word, "-") || strings.Contains(word, "=") || strings.Trim(word, "0123456789.smh") == ""
		if !slices.Contains(launchers, filepath.Base(word)) && (i == 0 || !isOption) {
			break
		}
	}
	return Agent{}, 0
}

func (a Agent) isNamedBy(word string) bool {
	return strings.TrimSuffix(filepath.Base(word), ".exe") == a.Name ||
		strings.HasPrefix(word+"@", a.npmPackage+"@") ||
		strings.Contains(word, "node_modules/"+a.npmPackage+"/")
}

// Rules returns what to overlook when comparing the agent's requests.
func (a Agent) Rules() match.Rules {
	rules := match.Rules{Masks: compile(a.masks), Injected: compile(a.injected), Fields: a.fields, TurnFields: a.turnFields}
	for _, listing := range a.listings {
		rules.Listings = append(rules.Listings, match.Listing{Whole: regexp.MustCompile(listing[0]), Entry: regexp.MustCompile(listing[1])})
	}
	return rules
}

// Injections returns rules that tell a person's words from those that any
// known agent adds. They serve for reading a run, but not for matching.
func Injections() match.Rules {
	var patterns []string
	for _, a := range known() {
		patterns = append(patterns, a.injected...)
	}
	slices.Sort(patterns)
	return match.Rules{Injected: compile(slices.Compact(patterns))}
}

func compile(patterns []string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	return compiled
}

// tagged matches an XML-like element with all that it holds.
func tagged(name string) string { return `<` + name + `>(?s:.*?)</` + name + `>` }

// Role says which of the agent's conversations a request belongs to.
func (a Agent) Role(header http.Header, request match.Request) trace.Role {
	switch {
	case a.role == nil:
		return trace.Main
	case !request.Generates:
		return trace.Side
	}
	return a.role(header, request)
}

// RefusalStatus returns the status that makes the agent give up at once.
func (a Agent) RefusalStatus() int {
	if a.missStatus != 0 {
		return a.missStatus
	}
	return http.StatusBadRequest
}
