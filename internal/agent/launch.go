package agent

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

// A Launch is a command on its way to being started behind the sidecar.
type Launch struct {
	Args    []string
	At      int // the index in Args of the word that names the agent
	Version string
	Dir     string
	// Own is the environment that the agent would have had without playhead,
	// and Env the one that it gets.
	Own, Env environ.Env
	Sidecar  string // the sidecar's URL, with the token
	Scratch  string // a private folder that lasts as long as the run
	// Sandboxed forbids running the agent here to ask it something: its program
	// may be one that an earlier run has written.
	Sandboxed bool
	Recorded  *trace.Wiring // set in a replay, which must be wired as its recording was
	// OnDisk returns where this process finds what the agent has at a path.
	OnDisk func(path string) string

	First []string // a command that must succeed before the agent starts

	// Wire fills these in.
	Routes  []sidecar.Route
	Proxied []string

	written     chan error // gets the outcome of writing its session
	projectURLs []string   // upstreams that a file of the project names
}

// A layer is one of an agent's settings files.
type layer struct {
	json    []byte
	project bool
}

// A baseURL is a variable that providers' SDKs take their address from.
type baseURL struct {
	provider, variable string
	origin             string
	version            string // the part of each path that is in the base URL
	name               string // of this way in: the provider's, unless it is one agent's own
}

// mount is unlike any real path: Azure has /openai/v1.
func (b baseURL) mount() string { return "/_" + b.name + b.version }

func anthropicURL() baseURL {
	return baseURL{"anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "", "anthropic"}
}

func openAIURL() baseURL {
	return baseURL{"openai", "OPENAI_BASE_URL", "https://api.openai.com", "/v1", "openai"}
}

func geminiURL() baseURL {
	return baseURL{"google", "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com", "", "google"}
}

// ApplySettings adds to l.Own the variables that the agent takes from its own
// settings, such as a company's gateway or proxy, or from a leading "env NAME=value",
// which would undo the wiring if it stayed in the command.
func (a Agent) ApplySettings(l *Launch) {
	for filepath.Base(l.Args[0]) == "env" && len(l.Args) > 2 && !strings.HasPrefix(l.Args[1], "-") && strings.Contains(l.Args[1], "=") {
		name, value, _ := strings.Cut(l.Args[1], "=")
		l.Own[name], l.Env[name] = value, value
		l.Args, l.At = slices.Delete(slices.Clone(l.Args), 1, 2), max(0, l.At-1)
	}
	if a.settings != nil {
		maps.Copy(l.Own, a.settings(l))
	}
}

// Wire points the launch at the sidecar. Its proxy variables must be set first.
func (a Agent) Wire(l *Launch) error {
	l.Env["PLAYHEAD_URL"] = l.Sidecar
	for _, base := range []baseURL{anthropicURL(), openAIURL(), geminiURL()} {
		address, err := l.route(base, l.Own[base.variable], base.variable)
		if err != nil {
			return err
		}
		l.Env[base.variable] = address
		l.preferProxy(base, l.Own[base.variable] != "" || !l.wouldShadow(base))
	}
	if a.wire == nil {
		return nil
	}
	return a.wire(l)
}

// wouldShadow reports whether the user may have named a gateway in a way that
// loses to the variable: in a .env file, or by the older name that LiteLLM and
// LangChain read. Setting it would send that gateway's key to the provider.
func (l *Launch) wouldShadow(base baseURL) bool {
	older := strings.Replace(base.variable, "_BASE_URL", "_API_BASE", 1)
	return l.Own[older] != "" || dotenv(l.Dir).First(base.variable, older) != ""
}

// route adds a base URL that leads to upstream, or else to the provider, and returns it.
func (l *Launch) route(base baseURL, upstream, source string) (string, error) {
	target, err := url.Parse(cmp.Or(strings.TrimSpace(upstream), base.origin+base.version))
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		// The value is left out, as it may hold a key.
		return "", fmt.Errorf("%s is not an http or https URL: correct it, or unset it to use %s", source, base.origin)
	}
	route := sidecar.Route{Mount: base.mount(), Version: base.version, Upstream: target, Provider: base.provider}
	if base.name == base.provider {
		route.NamedFor = base.provider
	}
	route.FromProject = slices.Contains(l.projectURLs, upstream)
	if owner, known := provider.ByHost(target.Hostname()); known {
		route.Provider = owner.Name
	}
	l.Routes = append(l.Routes, route)
	return l.Sidecar + route.Mount, nil
}

// preferProxy lets the agent reach a provider by its real name, through the
// proxy, unless its user gave it another address. It is for agents that act
// differently behind a base URL, and reports whether the proxy is used.
func (l *Launch) preferProxy(base baseURL, hasOwnAddress bool) bool {
	if l.Recorded != nil {
		hasOwnAddress = !slices.Contains(l.Recorded.Proxied, base.name)
	}
	if !hasOwnAddress && !slices.Contains(l.Proxied, base.name) {
		delete(l.Env, base.variable)
		l.Proxied = append(l.Proxied, base.name)
	}
	return !hasOwnAddress
}

// insert puts arguments straight after the agent's name.
func (l *Launch) insert(args ...string) {
	l.Args = slices.Insert(slices.Clone(l.Args), l.At+1, args...)
}

// flag returns the values given for a flag, as "--flag value" or "--flag=value",
// and the arguments without those that drop says yes to.
func (l *Launch) flag(drop func(value string) bool, names ...string) (values, rest []string) {
	rest = slices.Clone(l.Args[:l.At+1])
	for i := l.At + 1; i < len(l.Args); i++ {
		if l.Args[i] == "--" {
			return values, append(rest, l.Args[i:]...)
		}
		start := i
		name, value, joined := strings.Cut(l.Args[i], "=")
		if slices.Contains(names, name) && (joined || i+1 < len(l.Args)) {
			if !joined {
				i++
				value = l.Args[i]
			}
			if values = append(values, value); drop != nil && drop(value) {
				continue
			}
		}
		rest = append(rest, l.Args[start:i+1]...)
	}
	return values, rest
}

// folder returns the folder that a variable names, or else one under home.
func (l *Launch) folder(variable string, underHome ...string) string {
	if chosen := l.Own[variable]; chosen != "" {
		return chosen
	}
	return filepath.Join(append([]string{l.Own["HOME"]}, underHome...)...)
}

// workDirs returns the folder that the agent starts in, with its links resolved and then as it is.
func (l *Launch) workDirs() []string {
	dir := cmp.Or(l.Env["PWD"], l.Dir)
	resolved, _ := filepath.EvalSymlinks(dir) // in a sandbox it may not be this process's
	return []string{cmp.Or(resolved, dir), dir}
}

// has reports whether the agent is given one of these switches.
func (l *Launch) has(names ...string) bool {
	return slices.ContainsFunc(split(l.Args[l.At+1:], "", ""), func(a argument) bool { return slices.Contains(names, a.flag) })
}

// afterLast returns the index that follows the last use of a flag with a value, or else the agent's name.
func (l *Launch) afterLast(names ...string) int {
	end := l.At + 1
	for i := end; i < len(l.Args) && l.Args[i] != "--"; i++ {
		if name, _, joined := strings.Cut(l.Args[i], "="); slices.Contains(names, name) {
			if !joined && i+1 < len(l.Args) {
				i++
			}
			end = i + 1
		}
	}
	return end
}
