package agent

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

func codex() Agent {
	return Agent{
		Name:       "codex",
		npmPackage: "@openai/codex",
		userAgent:  "codex",
		masks: []string{
			tagged("environment_context"),
			`Wall time:? [\d.]+ seconds`,
			`Chunk ID: \w+`,
			`"chunk_id":"\w+",?`,
			`"wall_time_seconds":[\d.e-]+,?`,
			`"original_token_count":\d+,?`, `Original token count: \d+`, // the output's length, which a placeholder changes
			`"duration_seconds":[\d.e-]+`,
			`"session_id":\d+,?`,
			`Process running with session ID \d+`,
		},
		injected: []string{
			tagged("environment_context"), tagged("user_instructions"), tagged("subagent_notification"),
			`# AGENTS\.md instructions(?s:.*)</INSTRUCTIONS>`,
		},
		fields:        []string{"client_metadata"},
		turnFields:    []string{"internal_chat_message_metadata_passthrough"},
		wire:          wireCodex,
		servers:       codexServers,
		files:         codexFiles,
		keys:          func(*Launch) []string { return keysOf("openai", "azure") },
		login:         codexLogin,
		brief:         briefCodex,
		firstSettings: codexFirstSettings,
		role:          codexRole,
		sessions:      codexSessions(),
		questions:     codexQuestions(),
		permits:       []permit{{"--skip-git-repo-check", ""}, {"--dangerously-bypass-approvals-and-sandbox", "-s --sandbox --full-auto --yolo"}},
		housekeeping:  codexHousekeeping,
	}
}

func codexFiles(l *Launch) Files {
	home := l.folder("CODEX_HOME", ".codex")
	hooks := []string{"config.toml", "hooks.json", "hooks", "rules"}
	return Files{
		Folders:  []string{home},
		Login:    filepath.Join(home, "auth.json"),
		Settings: filepath.Join(home, "config.toml"),
		Moves:    []string{"CODEX_HOME"},
		History:  []string{"sessions", "archived_sessions", "history.jsonl", "session_index.jsonl", "*.sqlite*", "log", "worktrees"},
		Copies:   under(home, "config.toml"), // it does not start in a folder until it has saved its trust there
		Private:  under(home, "tmp", "shell_snapshots", "app-server-control", "app-server-daemon"),
		Hooks:    slices.Concat(under(home, hooks...), under(home, "*.config.toml", ".env", "plugins", "packages"), under(".codex", hooks...)),
	}
}

// wireCodex uses the proxy unless Codex has an address of its own: which host
// it calls depends on its login. It ignores OPENAI_BASE_URL, so an address
// goes in with -c.
func wireCodex(l *Launch) error {
	base := openAIURL()
	base.name = "codex" // its address is its own, and not that of the programs which it runs
	settings := codexSettings(l)
	key := "openai_base_url"
	if chosen := settings["model_provider"]; settings["model_providers."+chosen+".base_url"] != "" {
		key = "model_providers." + chosen + ".base_url"
	}
	upstream := cmp.Or(settings[key], l.Own[base.variable])
	if !l.preferProxy(base, upstream != "") {
		address, err := l.route(base, upstream, "Codex's "+key)
		if err != nil {
			return err
		}
		_, l.Args = l.flag(func(setting string) bool { return codexKey(setting) == key }, "-c", "--config")
		l.insert("-c", fmt.Sprintf("%s=%q", key, address))
	}
	// A shared background server would outlive the run, and has no sidecar.
	if !slices.Contains(l.Args, "--no-daemon") && codexHasDaemon(l) {
		l.insert("--no-daemon")
	}
	return nil
}

func codexHasDaemon(l *Launch) bool {
	var major, minor int
	if _, err := fmt.Sscanf(l.Version, "%d.%d", &major, &minor); err != nil || major > 0 || minor >= 177 {
		return true
	}
	return !l.Sandboxed && strings.Contains(ask(context.Background(), l.Args[l.At], "--help"), "--no-daemon")
}

// codexSettings returns its string settings by dotted key: the file's, then the
// chosen profile's, then those given with -c.
func codexSettings(l *Launch) map[string]string {
	home := l.folder("CODEX_HOME", ".codex")
	settings := map[string]string{}
	flattenTOML(readSettings(filepath.Join(home, "config.toml")), settings)
	profile := settings["profile"]
	if given, _ := l.flag(nil, "-p", "--profile"); len(given) > 0 {
		profile = given[len(given)-1]
	}
	if profile != "" {
		for key, value := range settings {
			if inner, found := strings.CutPrefix(key, "profiles."+profile+"."); found {
				settings[inner] = value
			}
		}
		flattenTOML(readSettings(filepath.Join(home, profile+".config.toml")), settings)
	}
	given, _ := l.flag(nil, "-c", "--config")
	for _, setting := range given {
		if !flattenTOML(setting, settings) {
			_, settings[codexKey(setting)], _ = strings.Cut(setting, "=") // Codex takes it as a bare string
		}
	}
	return settings
}

func codexKey(setting string) string {
	key, _, _ := strings.Cut(setting, "=")
	return strings.TrimSpace(key)
}

func flattenTOML(text string, into map[string]string) bool {
	var walk func(prefix string, table map[string]any)
	walk = func(prefix string, table map[string]any) {
		for key, value := range table {
			switch value := value.(type) {
			case string:
				into[prefix+key] = value
			case map[string]any:
				walk(prefix+key+".", value)
			}
		}
	}
	var table map[string]any
	err := toml.Unmarshal([]byte(text), &table)
	walk("", table)
	return err == nil
}

// codexMetadata prefers the body's: on a WebSocket the headers are those of the first turn.
func codexMetadata(header http.Header, request match.Request) string {
	if inBody := request.Body.Items([]string{"client_metadata.x-codex-turn-metadata"}); len(inBody) > 0 {
		return gjson.ParseBytes(inBody[0].Data).Str
	}
	return header.Get("X-Codex-Turn-Metadata")
}

func codexRole(header http.Header, request match.Request) trace.Role {
	switch source := gjson.Get(codexMetadata(header, request), "thread_source").Str; {
	case source == "subagent" || header.Get("X-Openai-Subagent") != "":
		return trace.Subagent
	case source != "" && source != "user":
		return trace.Side
	}
	return trace.Main
}

// codexHousekeeping spares what a replay needs: with a ChatGPT login, Codex does
// not start without its account's routing, and takes its prompts from /models.
func codexHousekeeping(request *sidecar.Request, signed bool) bool {
	path := request.Path
	return (signed || strings.HasPrefix(path, "/backend-api/")) &&
		!strings.HasSuffix(path, "/accounts/check") && !strings.HasSuffix(path, "/models") && !strings.Contains(path, "/images/")
}
