package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/project"
)

// codexServers overrides each server's command and arguments with -c. The rest of its table stays.
func codexServers(l *Launch, plan *serverPlan) error {
	merged := map[string]any{}
	for _, text := range codexServerLayers(l) {
		var table map[string]any
		_ = toml.Unmarshal([]byte(text), &table) // Codex will say what is wrong with it
		if servers, isTable := table["mcp_servers"].(map[string]any); isTable {
			merge(merged, servers)
		}
	}
	text, _ := json.Marshal(merged) // what JSON cannot hold, such as nan, Codex refuses too
	for name, entry := range gjson.ParseBytes(text).Map() {
		s := serverIn(name, entry)
		switch {
		case entry.Get("enabled").Type == gjson.False:
			s.Command, s.URL = nil, "" // its name is still taken
		case strings.ContainsAny(name, ".="):
			s.Fault = "Codex's -c cannot spell its name"
		}
		plan.note(s)
	}
	var settings []string
	for _, s := range append(plan.wrapped(), plan.added()...) {
		// JSON's strings and lists of them are TOML's too.
		program, _ := json.Marshal(s.Command[0])
		args, _ := json.Marshal(s.Command[1:])
		settings = append(settings,
			"-c", fmt.Sprintf("mcp_servers.%s.command=%s", s.Name, program), "-c", fmt.Sprintf("mcp_servers.%s.args=%s", s.Name, args))
	}
	l.Args = slices.Insert(slices.Clone(l.Args), l.afterLast("-c", "--config"), settings...)
	return nil
}

// codexServerLayers returns its settings as TOML, weakest first. A project's
// count only once Codex has been told to trust it.
func codexServerLayers(l *Launch) (layers []string) {
	home := l.folder("CODEX_HOME", ".codex")
	layers = append(layers, readSettings("/etc/codex/config.toml"))
	if !l.has("--ignore-user-config") {
		layers = append(layers, readSettings(filepath.Join(home, "config.toml")))
	}
	if given, _ := l.flag(nil, "-p", "--profile"); len(given) > 0 {
		layers = append(layers, readSettings(filepath.Join(home, given[len(given)-1]+".config.toml")))
	}
	if !l.has("--ignore-user-config") && codexQuestions().read(l)[askFolder] == yes {
		for _, dir := range downTo(project.Worktree(l.Dir), l.Dir) {
			layers = append(layers, readSettings(filepath.Join(dir, ".codex", "config.toml")))
		}
	}
	given, _ := l.flag(nil, "-c", "--config")
	for _, setting := range given {
		if key, value, _ := strings.Cut(setting, "="); toml.Unmarshal([]byte(setting), new(any)) != nil {
			setting = fmt.Sprintf("%s=%q", key, value) // Codex takes it as a bare string
		}
		layers = append(layers, setting)
	}
	return layers
}
