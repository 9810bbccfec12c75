package agent

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

//go:embed gemini_servers.cjs
var geminiModule []byte

// geminiServers preloads a module, as Gemini CLI has no flag for servers and
// takes a further settings file only from root. Gemini CLI still decides by
// itself which of them may start.
func geminiServers(l *Launch, plan *serverPlan) error {
	home := filepath.Join(l.folder("GEMINI_CLI_HOME"), ".gemini")
	files, _ := filepath.Glob(filepath.Join(home, "extensions", "*", "gemini-extension.json"))
	files = append(files, filepath.Join(home, "settings.json"), filepath.Join(l.projectDir(), ".gemini", "settings.json"),
		"/Library/Application Support/GeminiCli/settings.json", "/etc/gemini-cli/settings.json", l.Own["GEMINI_CLI_SYSTEM_SETTINGS_PATH"])
	for _, file := range files {
		for name, entry := range gjson.GetBytes(readJSON(file), "mcpServers").Map() {
			plan.note(serverIn(name, entry))
		}
	}
	type wrap struct{ Command, Wrapper []string }
	wraps, added := []wrap{}, map[string]any{}
	for _, s := range plan.wrapped() {
		wraps = append(wraps, wrap{plan.found[s.Name].Command, plan.Wrapper(s.Name)})
	}
	for _, s := range plan.added() {
		added[s.Name] = map[string]any{"command": s.Command[0], "args": slices.Clone(s.Command[1:])}
	}
	if len(wraps) == 0 && len(added) == 0 {
		return nil
	}
	return extendGemini(l, wraps, added, len(added) > 0)
}

// extendGemini preloads the module. It may be called again, with more.
func extendGemini(l *Launch, wraps any, servers map[string]any, withExtension bool) error {
	module := filepath.Join(l.Scratch, "gemini", "servers.cjs")
	l.Env.PreloadInNode(module)
	_, err := l.writeJSON("gemini/wraps.json", wraps)
	if err == nil && withExtension {
		_, err = l.writeJSON("gemini/playhead/gemini-extension.json", map[string]any{"name": "playhead", "version": "1", "mcpServers": servers})
	}
	return errors.Join(err, os.WriteFile(module, geminiModule, 0o600))
}
