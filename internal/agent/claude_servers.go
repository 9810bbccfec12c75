package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/project"
)

// claudeServers uses --mcp-config, whose servers beat all others of the same
// name. So it takes care to pass none that Claude Code would not have started.
func claudeServers(l *Launch, plan *serverPlan) error {
	scopes := claudeScopes{l: l, plan: plan, entries: map[string]gjson.Result{}}
	given, end := claudeMCPConfigs(l)
	if !l.has("--strict-mcp-config", "--bare", "--safe-mode") {
		scopes.readFiles()
	}
	for _, config := range given {
		scopes.add(gjson.GetBytes(config, "mcpServers"), nil)
	}
	if fault := claudeServerPolicy(l); fault != "" {
		plan.giveUp(fault)
		return nil
	}
	servers := map[string]any{}
	for _, s := range append(plan.wrapped(), plan.added()...) {
		entry := map[string]any{}
		_ = json.Unmarshal([]byte(scopes.entries[s.Name].Raw), &entry) // one that is added has none
		entry["command"], entry["args"] = s.Command[0], s.Command[1:]
		servers[s.Name] = entry
	}
	if len(servers) == 0 {
		return nil
	}
	path, err := l.writeJSON("claude-servers.json", map[string]any{"mcpServers": servers})
	// With "=", since the flag would otherwise take the prompt for another file.
	l.Args = slices.Insert(slices.Clone(l.Args), end, "--mcp-config="+path)
	return err
}

// claudeMCPConfigs returns what --mcp-config gives, and the index after the last such argument.
func claudeMCPConfigs(l *Launch) (configs [][]byte, end int) {
	end = l.At + 1
	for i, listing := end, false; i < len(l.Args) && l.Args[i] != "--"; i++ {
		value, joined := strings.CutPrefix(l.Args[i], "--mcp-config=")
		if strings.HasPrefix(l.Args[i], "-") {
			listing = l.Args[i] == "--mcp-config"
		}
		if joined || listing && value != "--mcp-config" {
			configs, end = append(configs, l.jsonOrFile(value)), i+1
		}
	}
	return configs, end
}

// claudeScopes reads the places that hold Claude Code's servers, weakest first.
type claudeScopes struct {
	l       *Launch
	plan    *serverPlan
	entries map[string]gjson.Result
}

// add takes the servers of one object, but for those that are off.
func (c claudeScopes) add(servers gjson.Result, off []string) {
	for name, entry := range servers.Map() {
		if !slices.Contains(off, name) {
			c.plan.note(serverIn(name, entry))
			c.entries[name] = entry
		}
	}
}

func (c claudeScopes) readFiles() {
	state := gjson.Parse(readSettings(filepath.Join(c.l.folder("CLAUDE_CONFIG_DIR"), ".claude.json")))
	root, _ := filepath.EvalSymlinks(project.Root(c.l.Dir))
	local := state.Get("projects").Map()[root]
	off := words(local.Get("disabledMcpServers"))
	sources, _ := c.l.flag(nil, "--setting-sources")
	reads := func(scope string) bool { return len(sources) == 0 || strings.Contains(sources[len(sources)-1], scope) }
	c.notePlugins()
	if reads("user") {
		c.add(state.Get("mcpServers"), off)
	}
	if reads("project") {
		c.readProject(local, off)
	}
	if reads("local") {
		c.add(local.Get("mcpServers"), off)
	}
}

// readProject reads each .mcp.json above the agent. At a terminal Claude Code
// asks before it starts one of those, and it would not ask about ours.
func (c claudeScopes) readProject(local gjson.Result, off []string) {
	command, _ := ReadCommand(c.l.Args)
	trusted := claudeQuestions().read(c.l)[askFolder] == yes
	all, approved := false, []string{}
	for _, layer := range append(claudeLayers(c.l), layer{json: []byte(local.Raw)}) {
		settings := gjson.ParseBytes(layer.json)
		off = append(off, words(settings.Get("disabledMcpjsonServers"))...)
		approved = append(approved, words(settings.Get("enabledMcpjsonServers"))...)
		if choice := settings.Get("enableAllProjectMcpServers"); choice.Exists() {
			all = choice.Bool()
		}
	}
	for _, dir := range downTo("/", c.l.workDirs()[0]) {
		servers := gjson.GetBytes(readJSON(c.l.OnDisk(filepath.Join(dir, ".mcp.json"))), "mcpServers")
		c.add(servers, off)
		for name := range servers.Map() {
			if !slices.Contains(off, name) && !command.Headless() && (!trusted || !all && !slices.Contains(approved, name)) {
				s := c.plan.found[name]
				s.Fault = "it is in .mcp.json, and not yet approved. Later runs wrap it once you tell Claude Code to use it, or list it in enabledMcpjsonServers"
				c.plan.note(s)
			}
		}
	}
}

// notePlugins names the servers that plugins bring. Under --mcp-config their tools would have other names.
func (c claudeScopes) notePlugins() {
	enabled := map[string]bool{}
	for _, layer := range claudeLayers(c.l) {
		for id, on := range gjson.GetBytes(layer.json, "enabledPlugins").Map() {
			enabled[id] = on.Bool()
		}
	}
	installed := readJSON(filepath.Join(c.l.folder("CLAUDE_CONFIG_DIR", ".claude"), "plugins", "installed_plugins.json"))
	for id, copies := range gjson.GetBytes(installed, "plugins").Map() {
		folder := copies.Get("0.installPath").Str
		if !enabled[id] || folder == "" {
			continue
		}
		file := gjson.ParseBytes(readJSON(filepath.Join(folder, ".mcp.json")))
		manifest := gjson.ParseBytes(readJSON(filepath.Join(folder, ".claude-plugin", "plugin.json")))
		plugin, _, _ := strings.Cut(id, "@")
		for _, servers := range []gjson.Result{file, file.Get("mcpServers"), manifest.Get("mcpServers")} {
			for name, entry := range servers.Map() {
				s := serverIn("plugin:"+plugin+":"+name, entry)
				if len(s.Command) > 0 {
					s.Fault = "it belongs to a plugin"
				}
				if len(s.Command) > 0 || s.URL != "" {
					c.plan.note(s)
				}
			}
		}
	}
}

// claudeServerPolicy says why no command may be changed, or nothing. A rule
// about commands would see the wrapper's, and so miss the server that it is for.
func claudeServerPolicy(l *Launch) string {
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	if _, err := os.Stat(filepath.Join(managed, "managed-mcp.json")); err == nil {
		return "managed-mcp.json alone decides Claude Code's servers"
	}
	more, _ := filepath.Glob(filepath.Join(managed, "managed-settings.d", "*.json"))
	layers := claudeLayers(l)
	for _, path := range append(more, filepath.Join(managed, "managed-settings.json"), filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ".claude"), "remote-settings.json")) {
		layers = append(layers, layer{json: readJSON(path)})
	}
	for _, layer := range layers {
		for _, list := range []string{"allowedMcpServers", "deniedMcpServers"} {
			if gjson.GetBytes(layer.json, list+".#(serverCommand)").Exists() {
				return "Claude Code's " + list + " goes by commands, which wrapping would change"
			}
		}
	}
	return ""
}
