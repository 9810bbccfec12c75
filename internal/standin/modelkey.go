package standin

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
)

// A modelKey is one that was found in the environment. Several variables may hold it.
type modelKey struct {
	value string
	names []string
	hosts []sidecar.Host
}

// mayGoTo leaves the providers' own hosts to the provider package, which knows their look-alikes.
func (key *modelKey) mayGoTo(target *url.URL) bool {
	return slices.ContainsFunc(key.hosts, func(h sidecar.Host) bool {
		if !h.Matches(target) {
			return false
		}
		_, isProviders := provider.ByHost(target.Hostname())
		return isProviders || h.Provider != "bedrock"
	})
}

// A service is where one kind of model key belongs.
type service struct {
	provider string   // empty if playhead does not know it as one
	hosts    []string // unless a variable names the person's own
	urlVars  []string // besides the base URLs, which are routes
}

// serviceOf knows the variables that hold a model key which travels. AWS's
// keys sign instead, and the sidecar cannot sign for the agent.
func serviceOf(name string) (service, bool) {
	if signs(name) {
		return service{}, false
	}
	urlVars := map[string][]string{
		"anthropic": {"ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"},
		"openai":    {"OPENAI_API_BASE", "AZURE_OPENAI_ENDPOINT"},
		"google":    {"GEMINI_API_BASE", "GOOGLE_VERTEX_BASE_URL"},
		"azure":     {"AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE", "ANTHROPIC_FOUNDRY_BASE_URL"},
		"vertex":    {"GOOGLE_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL"},
		"bedrock":   {"ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"},
	}
	for _, known := range provider.All() {
		if slices.Contains(known.KeyVars, name) {
			return service{known.Name, known.Hosts, urlVars[known.Name]}, true
		}
	}
	host, known := map[string]string{
		"OPENROUTER_API_KEY": "openrouter.ai", "OPENCODE_API_KEY": "opencode.ai", "GROQ_API_KEY": "api.groq.com",
		"MISTRAL_API_KEY": "api.mistral.ai", "DEEPSEEK_API_KEY": "api.deepseek.com", "XAI_API_KEY": "api.x.ai",
	}[name]
	vendor := strings.TrimSuffix(name, "_API_KEY")
	return service{hosts: []string{host}, urlVars: []string{vendor + "_BASE_URL", vendor + "_API_BASE"}}, known
}

// signs reports whether a variable is one of AWS's, which can have no stand-in.
func signs(name string) bool {
	return name == "AWS_ACCESS_KEY_ID" || name == "AWS_SECRET_ACCESS_KEY" || name == "AWS_SESSION_TOKEN"
}

// ForModelKey returns the stand-in for a variable's value, or the value if it is
// no model key. A short one is taken for a word that a local server wants.
func (k *Keeper) ForModelKey(name, value string) string {
	key := strings.TrimSpace(value)
	if _, known := serviceOf(name); !known || len(key) < secret.MinLength {
		return value
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range k.issued {
		if s.key != nil && (s.key.value == key || s.text == key) {
			if !slices.Contains(s.key.names, name) {
				s.key.names = append(s.key.names, name)
			}
			return s.text
		}
	}
	// Some clients tell a subscription's token from a key by how it starts.
	kind := regexp.MustCompile(`^(sk-ant-(api|oat)\d\d-|sk-)?`).FindString(key)
	s := &standIn{name: name, text: kind + mint(), key: &modelKey{value: key, names: []string{name}}}
	k.issued = append(k.issued, s)
	return s.text
}

// Disguise returns a text with stand-ins for the model keys in it. That goes for
// their ends too, by which Claude Code remembers the keys that it has asked about.
func (k *Keeper) Disguise(text string) string {
	const remembered = 20
	end := func(key string) string { return `"` + key[max(0, len(key)-remembered):] + `"` }
	for _, s := range k.all() {
		if s.key != nil {
			text = strings.NewReplacer(end(s.key.value), end(s.text), s.key.value, s.text).Replace(text)
		}
	}
	return text
}

// BindModelKeys says where each model key may go: to its provider, and to the
// upstreams that the person has named for it. It comes before the first request.
func (k *Keeper) BindModelKeys(env environ.Env, routes []sidecar.Route, declared []sidecar.Host) {
	for _, s := range k.all() {
		if s.key == nil {
			continue
		}
		for _, name := range s.key.names {
			home, _ := serviceOf(name)
			s.key.hosts = append(s.key.hosts, home.ownHosts(env)...)
			for _, route := range routes {
				if home.takes(route) {
					s.key.hosts = append(s.key.hosts, sidecar.HostOf(route.Upstream))
				}
			}
			for _, host := range declared {
				if host.Provider != "" && (host.Provider == home.provider || !home.hasBaseURL()) {
					s.key.hosts = append(s.key.hosts, host)
				}
			}
		}
	}
}

func (s service) ownHosts(env environ.Env) (hosts []sidecar.Host) {
	for _, variable := range s.urlVars {
		if named, err := url.Parse(env[variable]); err == nil && named.Host != "" {
			hosts = append(hosts, sidecar.HostOf(named))
		}
	}
	if s.provider == "azure" && len(hosts) > 0 {
		return hosts // anyone can have a name under Azure's
	}
	patterns := s.hosts
	if s.provider == "google" {
		vertex, _ := serviceOf("GOOGLE_VERTEX_API_KEY") // which takes the same keys
		patterns = slices.Concat(patterns, vertex.hosts)
	}
	for _, pattern := range patterns {
		hosts = append(hosts, sidecar.Host{Scheme: "https", Pattern: pattern, Port: "443", Provider: s.provider})
	}
	return hosts
}

func (s service) hasBaseURL() bool {
	return s.provider == "anthropic" || s.provider == "openai" || s.provider == "google"
}

// takes reports whether a route leads to an upstream that the person has configured for the service's key.
func (s service) takes(route sidecar.Route) bool {
	owner, isProviders := provider.ByHost(route.Upstream.Hostname())
	switch {
	case route.FromProject:
		return false
	case route.Provider == s.provider || route.NamedFor != "" && route.NamedFor == s.provider:
		return true
	case isProviders:
		return owner.Name == "azure" && route.NamedFor == "" // as Codex has it, with OPENAI_API_KEY
	}
	return route.NamedFor == "" || !s.hasBaseURL()
}
