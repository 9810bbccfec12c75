package agent

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

func claude() Agent {
	return Agent{
		Name:       "claude",
		npmPackage: "@anthropic-ai/claude-code",
		userAgent:  "claude-cli/",
		missStatus: http.StatusConflict, // after a 400 it tries three other ways
		masks: []string{
			`x-anthropic-billing-header:.*`,
			`<system-reminder>\nAs you answer the user's questions, you can use the following context:\n# gitStatus\n(?s:.*?)</system-reminder>`,
			`# gitStatus\n(?s:.*?)</system-reminder>`,
			`Today's date is [\d/-]+`,
			`Is a git repository: \w+`,
			`OS Version: .*`,
			`\.claude/projects/[^/\s]+(/[0-9a-f-]{36})?`,
			`/claude-\d+/[^/\s]+/[0-9a-f-]{36}(/tasks/\w+)?`,
			`agentId: \w+`,
			`duration_ms(: |>)\d+`,
			`to: '\w{17}'`,
			`<task-id>\w+`,
			`<total_tokens>\d+`,
		},
		injected:     []string{tagged("system-reminder"), tagged("task-notification")},
		fields:       []string{"diagnostics"},
		settings:     claudeSettings,
		wire:         wireClaude,
		servers:      claudeServers,
		files:        claudeFiles,
		keys:         claudeKeys,
		login:        claudeLogin,
		brief:        briefClaude,
		role:         claudeRole,
		sessions:     claudeSessions(),
		questions:    claudeQuestions(),
		permits:      []permit{{"--dangerously-skip-permissions", "--permission-mode"}},
		housekeeping: claudeHousekeeping,
	}
}

func claudeFiles(l *Launch) Files {
	home := l.folder("CLAUDE_CONFIG_DIR", ".claude")
	hooks := []string{"settings.json", "settings.local.json", "hooks", "commands", "agents", "skills"}
	private := []string{"shell-snapshots", "session-env", "ide"}
	// It fills this folder by itself, which would be reported as a change.
	if installed, _ := os.ReadDir(filepath.Join(home, "plugins")); len(installed) == 0 {
		private = append(private, "plugins")
	}
	return Files{
		Folders: []string{home},
		Login:   filepath.Join(home, ".credentials.json"),
		Moves:   []string{"CLAUDE_CONFIG_DIR"},
		History: []string{"projects/*/????????-????-*", "history.jsonl", "file-history", "todos", "debug", "paste-cache", "backups", "sessions"},
		Copies:  under(l.folder("CLAUDE_CONFIG_DIR"), ".claude.json"), // has its MCP servers
		Private: under(home, private...),
		Hooks:   slices.Concat(under(home, hooks...), under(home, "plugins", "local", "*.sh"), under(".claude", hooks...), []string{".mcp.json"}),
	}
}

// claudeKeys has a cloud's credentials only if Claude Code is told to use that cloud.
// Its settings have no say, since it may have written them itself.
func claudeKeys(l *Launch) []string {
	env := l.Own
	names := append(keysOf("anthropic"), "ANTHROPIC_*")
	if env["CLAUDE_CODE_USE_BEDROCK"] != "" {
		names = append(names, "AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
	}
	if env["CLAUDE_CODE_USE_VERTEX"] != "" {
		names = append(names, keysOf("vertex")...)
	}
	return names
}

// claudeSettings returns the env blocks of its settings files, which beat the
// environment. A project's may have come with a clone, and Claude Code asks
// before it believes them, so no proxy or certificate is taken from there.
func claudeSettings(l *Launch) environ.Env {
	env := environ.Env{}
	for _, layer := range claudeLayers(l) {
		for name, value := range gjson.GetBytes(layer.json, "env").Map() {
			if !layer.project || strings.HasPrefix(name, "ANTHROPIC_") {
				env[name] = value.String()
			}
			if layer.project && value.String() != l.Own[name] {
				l.projectURLs = append(l.projectURLs, value.String())
			}
		}
	}
	return env
}

// claudeLayers returns its settings, weakest first. The last is that of --settings.
func claudeLayers(l *Launch) []layer {
	var given []byte
	if values, _ := l.flag(nil, "--settings"); len(values) > 0 {
		given = l.jsonOrFile(values[len(values)-1])
	}
	return []layer{
		{json: readJSON(filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"))},
		{json: readJSON(filepath.Join(l.Dir, ".claude", "settings.json")), project: true},
		{json: readJSON(filepath.Join(l.Dir, ".claude", "settings.local.json")), project: true},
		{json: given},
	}
}

// wireClaude uses the proxy where it can: behind a base URL, Claude Code turns
// off several features. Where its settings would undo the wiring, they are
// overruled with --settings.
func wireClaude(l *Launch) error {
	if l.Sandboxed && os.Geteuid() == 0 && l.Env["IS_SANDBOX"] == "" {
		l.Env["IS_SANDBOX"] = "1" // or root may not skip permissions
	}
	base := anthropicURL()
	l.preferProxy(base, l.Own[base.variable] != "")

	layers := claudeLayers(l)
	overrides := environ.Env{}
	for _, layer := range layers {
		for name := range gjson.GetBytes(layer.json, "env").Map() {
			if value, set := l.Env[name]; set && l.wired(name) {
				overrides[name] = value
			} else if name == base.variable {
				overrides[name] = base.origin
			}
		}
	}
	if len(overrides) == 0 {
		return nil
	}
	settings := map[string]any{}
	_ = json.Unmarshal(layers[len(layers)-1].json, &settings) // most often there are none
	for name, value := range overrides {
		put(settings, value, "env", name)
	}
	path, err := l.writeJSON("claude-settings.json", settings)
	_, l.Args = l.flag(func(string) bool { return true }, "--settings")
	l.insert("--settings", path)
	return err
}

// wired reports whether a variable of the agent's leads to the sidecar.
func (l *Launch) wired(name string) bool {
	token := l.Sidecar[strings.LastIndex(l.Sidecar, "/")+1:]
	return strings.Contains(l.Env[name], token) || strings.Contains(l.Env[name], l.Scratch) || strings.EqualFold(name, "no_proxy")
}

func claudeRole(header http.Header, request match.Request) trace.Role {
	history := request.History()
	switch {
	case len(request.Tools()) == 0 || holds(history[max(0, len(history)-1):], "[SUGGESTION MODE"):
		return trace.Side
	case header.Get("X-Claude-Code-Agent-Id") != "":
		return trace.Subagent
	}
	return trace.Main
}

func holds(elements []*chunk.Chunk, text string) bool {
	return slices.ContainsFunc(elements, func(c *chunk.Chunk) bool { return bytes.Contains(c.Data, []byte(text)) })
}

func claudeHousekeeping(request *sidecar.Request, signed bool) bool {
	isAPI := func(name string) bool { return strings.HasPrefix(request.Path, "/v1/"+name) }
	isPublic := isAPI("files") || isAPI("messages") || isAPI("models") || isAPI("skills")
	return request.Provider == "anthropic" && !isPublic || signed && !isAPI("files")
}
