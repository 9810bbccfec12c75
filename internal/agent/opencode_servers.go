package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// opencodeServers overrides each server's command in the inline config, which is merged over the files.
func opencodeServers(l *Launch, plan *serverPlan) error {
	inline := plainJSON(l.Env[opencodeInline])
	merged := map[string]any{}
	for _, layer := range append(opencodeFiles(l), layer{json: inline}) {
		if servers, isObject := gjson.GetBytes(layer.json, "mcp").Value().(map[string]any); isObject &&
			(!layer.project || l.Own["OPENCODE_DISABLE_PROJECT_CONFIG"] == "") {
			merge(merged, servers)
		}
	}
	text, _ := json.Marshal(merged) // it has just been decoded
	for name, entry := range gjson.ParseBytes(text).Map() {
		s := Server{Name: name}
		if entry.Get("enabled").Type != gjson.False {
			s.Command, s.URL = words(entry.Get("command")), entry.Get("url").Str
		}
		if slices.ContainsFunc(s.Command, namesRelativeFile) {
			s.Fault = "its command has a {file:…} that is relative to its config"
		}
		plan.note(s)
	}
	changed := append(plan.wrapped(), plan.added()...)
	if len(changed) == 0 {
		return nil
	}
	config := map[string]any{}
	_ = json.Unmarshal(inline, &config) // most often there is none
	for _, s := range changed {
		put(config, "local", "mcp", s.Name, "type")
		put(config, s.Command, "mcp", s.Name, "command")
	}
	text, err := json.Marshal(config)
	l.Env[opencodeInline] = string(text)
	return err
}

func namesRelativeFile(word string) bool {
	_, path, found := strings.Cut(word, "{file:")
	return found && !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "~/")
}
