package agent

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trace"
)

// opencodeInline is the variable for a config that beats its files.
const opencodeInline = "OPENCODE_CONFIG_CONTENT"

func opencode() Agent {
	return Agent{
		Name:       "opencode",
		npmPackage: "opencode-ai",
		userAgent:  "opencode/",
		masks: []string{
			`Today's date: .*`,
			`Workspace root folder: .*`,
			`Is directory a git repo: \w+`,
			"Use `[^`\n]*/opencode` for temporary work",
			`ses_[0-9a-f]{12}\w{14}`,
		},
		listings:      [][2]string{{tagged("available_skills"), tagged("skill")}},
		injected:      []string{tagged("system-reminder")},
		wire:          wireOpencode,
		servers:       opencodeServers,
		files:         opencodeState,
		login:         opencodeLogin,
		brief:         briefOpencode,
		firstSettings: opencodeFirstSettings,
		role:          opencodeRole,
		sessions:      opencodeSessions(),
		permits:       []permit{{"--auto", ""}},
	}
}

// opencodeState leaves out its cache, which holds programs: it follows
// XDG_CACHE_HOME to the project's own.
func opencodeState(l *Launch) Files {
	config := filepath.Join(l.folder("XDG_CONFIG_HOME", ".config"), "opencode")
	data := filepath.Join(l.folder("XDG_DATA_HOME", ".local", "share"), "opencode")
	state := filepath.Join(l.folder("XDG_STATE_HOME", ".local", "state"), "opencode")
	hooks := []string{"opencode.json", "opencode.jsonc", "plugin", "plugins", "tool", "tools", "command", "commands"}
	return Files{
		Folders:  []string{data, state},
		Login:    filepath.Join(data, "auth.json"),
		Settings: filepath.Join(state, "model.json"),
		Moves:    []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"},
		History:  []string{"opencode*.db*", "storage", "snapshot", "log", "tool-output", "worktree"},
		Private:  []string{config},
		Read:     append(under(config, "*"), l.Own["OPENCODE_CONFIG"], l.Own["OPENCODE_CONFIG_DIR"]),
		Hooks:    slices.Concat(under(config, hooks...), under(data, "bin"), under(".opencode", hooks...), hooks[:2]),
	}
}

// wireOpencode uses the proxy where it can, as its logins go by the providers'
// real names. It overrules each baseURL in opencode's config, since those beat
// the variables, and names no other provider there: that would switch it on.
func wireOpencode(l *Launch) error {
	for _, base := range []baseURL{anthropicURL(), openAIURL()} {
		l.preferProxy(base, l.Own[base.variable] != "")
	}
	upstreams := map[string]string{}
	for _, layer := range append(opencodeFiles(l), layer{json: plainJSON(l.Own[opencodeInline])}) {
		for id, settings := range gjson.GetBytes(layer.json, "provider").Map() {
			if upstream := settings.Get("options.baseURL").Str; upstream != "" {
				if upstreams[id] = expandOpencode(l, upstream); layer.project {
					l.projectURLs = append(l.projectURLs, upstreams[id])
				}
			}
		}
	}
	config := map[string]any{}
	_ = json.Unmarshal(plainJSON(l.Own[opencodeInline]), &config) // most often there is none
	changed := false
	for _, id := range slices.Sorted(maps.Keys(upstreams)) {
		upstream := upstreams[id]
		for name, value := range l.Own {
			if _, has := l.Env[name]; has { // a sandbox may have taken it away
				upstream = strings.ReplaceAll(upstream, "{env:"+name+"}", value)
			}
		}
		if upstream == "" || strings.Contains(upstream, "{") {
			continue // left to the base URL variables and the proxy
		}
		if slices.Contains(l.projectURLs, upstreams[id]) {
			l.projectURLs = append(l.projectURLs, upstream)
		}
		address, err := l.route(opencodeBase(id), upstream, "opencode's baseURL for "+id)
		if err != nil {
			return err
		}
		put(config, address, "provider", id, "options", "baseURL")
		changed = true
	}
	if !changed {
		return nil
	}
	text, err := json.Marshal(config)
	l.Env[opencodeInline] = string(text)
	return err
}

// expandOpencode fills in only the variables that the agent has as they were. One
// that the sandbox took away must not leave in a URL that the agent wrote.
func expandOpencode(l *Launch, text string) string {
	for name, value := range l.Env {
		if value == l.Own[name] {
			text = strings.ReplaceAll(text, "{env:"+name+"}", value)
		}
	}
	return text
}

// opencodeBase describes one of its providers. Most speak OpenAI's format.
func opencodeBase(id string) baseURL {
	base := openAIURL()
	switch id {
	case "anthropic":
		base = anthropicURL()
		base.version = "/v1"
	case "google":
		base = geminiURL()
		base.version = "/v1beta"
	}
	base.name = "opencode/" + url.PathEscape(id)
	return base
}

// opencodeFiles returns its config files, weakest first.
func opencodeFiles(l *Launch) []layer {
	global := filepath.Join(l.folder("XDG_CONFIG_HOME", ".config"), "opencode")
	var local []string
	for _, dir := range downTo(project.Root(l.Dir), l.Dir) {
		local = append(local, dir, filepath.Join(dir, ".opencode"))
	}
	layers := []layer{{json: readJSON(filepath.Join(global, "config.json"))}}
	for i, dir := range slices.Concat([]string{global}, local, []string{l.Own["OPENCODE_CONFIG_DIR"]}) {
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			if dir != "" {
				layers = append(layers, layer{readJSON(filepath.Join(dir, name)), slices.Contains(local, dir)})
			}
		}
		if i == 0 {
			layers = append(layers, layer{json: readJSON(l.Own["OPENCODE_CONFIG"])})
		}
	}
	return layers
}

func opencodeRole(header http.Header, request match.Request) trace.Role {
	switch {
	case len(request.Tools()) == 0:
		return trace.Side
	case header.Get("X-Parent-Session-Id") != "" || header.Get("X-Opencode-Parent-Session-Id") != "":
		return trace.Subagent
	}
	return trace.Main
}
