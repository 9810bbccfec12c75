package agent

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/environ"
)

func TestServersAreWrappedOnlyWhereTheAgentWouldStartThem(t *testing.T) {
	const (
		one       = `{"mcpServers": {"a": {"command": "srv", "args": ["${X}"], "env": {"K": "v"}}}}`
		wrapped   = `"a":{"args":["a","srv","${X}"],"command":"wrap","env":{"K":"v"}}`
		codexOne  = "[mcp_servers.a]\ncommand = 'srv'\nargs = ['\"é\"']\n"
		codexArgs = `-c mcp_servers.a.command="wrap" -c mcp_servers.a.args=["a","srv","\"é\""]`
		trusted   = `"projects": {"~/work": {"hasTrustDialogAccepted": true`
	)
	type files = map[string]string
	for name, c := range map[string]struct {
		command       string
		files         files
		want, wantNot string // parts of the launch, with | between them
	}{
		"claude keeps the rest of an entry, and gets ours": {"claude hi", files{".claude.json": one}, wrapped + `|"own":{"args":["x"],"command":"ours"}|servers.json hi`, ""},
		"claude's local scope beats the user's": {
			"claude", files{".claude.json": `{"mcpServers": {"a": {"command": "old"}}, "projects": {"~/work": ` + one + `}}`}, wrapped, "old",
		},
		"claude has not asked about the project's": {"claude", files{"work/.mcp.json": one, ".claude.json": `{` + trusted + `}}}`}, "a: it is in .mcp.json", "wrap\""},
		"a clone cannot approve its own": {
			"claude", files{"work/.mcp.json": one, "work/.claude/settings.json": `{"enableAllProjectMcpServers": true}`}, "a: it is in .mcp.json", "wrap\"",
		},
		"the project's is approved":          {"claude", files{"work/.mcp.json": one, ".claude.json": `{` + trusted + `, "enabledMcpjsonServers": ["a"]}}}`}, wrapped, ""},
		"headless claude does not ask":       {"claude -p hi", files{"work/.mcp.json": one}, wrapped, ""},
		"the project's was refused":          {"claude -p hi", files{"work/.mcp.json": one, ".claude/settings.json": `{"disabledMcpjsonServers": ["a"]}`}, "", "srv"},
		"claude is told to use only its own": {"claude --strict-mcp-config", files{".claude.json": one}, "", "srv"},
		"ours follows the user's flag":       {"claude --mcp-config m.json -p hi", files{"work/m.json": one}, wrapped + "|m.json --mcp-config=", ""},
		"a rule goes by commands": {
			"claude", files{".claude.json": one, ".claude/settings.json": `{"deniedMcpServers": [{"serverCommand": ["srv"]}]}`}, "a: Claude Code's deniedMcpServers|own: Claude", "--mcp-config",
		},
		"a plugin's is named": {"claude", files{
			".claude/settings.json": `{"enabledPlugins": {"p@m": true}}`, "p/.mcp.json": one,
			".claude/plugins/installed_plugins.json": `{"plugins": {"p@m": [{"installPath": "~/p"}]}}`,
		}, "plugin:p:a: it belongs to a plugin", "wrap\""},
		"one is wrapped already": {"claude", files{".claude.json": `{"mcpServers": {"a": {"command": "/bin/playhead", "args": ["mcp", "--", "srv"]}}}`}, "", "wrap\""},
		"the user has our name":  {"claude", files{".claude.json": `{"mcpServers": {"own": {"command": "theirs"}}}`}, "theirs", "ours"},

		"codex":                            {"codex exec hi", files{".codex/config.toml": codexOne}, "codex " + codexArgs + `|mcp_servers.own.command="ours"`, ""},
		"ours follows the user's setting":  {"codex exec -c mcp_servers.a.command=new hi", files{".codex/config.toml": codexOne}, `command=new -c|args=["a","new",`, ""},
		"codex's is off":                   {"codex", files{".codex/config.toml": codexOne + "enabled = false\n"}, "", "wrap"},
		"codex does not trust the project": {"codex", files{"work/.codex/config.toml": codexOne}, "", "wrap"},
		"codex trusts the project":         {"codex", files{"work/.codex/config.toml": codexOne, ".codex/config.toml": "[projects.'~/work']\ntrust_level = 'trusted'"}, codexArgs, ""},

		"gemini": {"gemini", files{"work/.gemini/settings.json": "// mine\n" + one}, `{"Command":["srv","${X}"],"Wrapper":["wrap","a"]}|--require|"own":{`, ""},
		"opencode": {
			"opencode", files{".config/opencode/opencode.json": `{"mcp": {"a": {"command": ["old"]}, "b": {"command": ["srv", "{file:./key}"]}}}`, "work/opencode.jsonc": `{"mcp": {"a": {"command": ["srv",]}}}`},
			`"a":{"command":["wrap","a","srv"],"type":"local"}|b: its command has a {file:|"own":{`, `"b"`,
		},
		"broken files": {"claude -p hi", files{".claude.json": `{"mcpServers": {"a": 7, "b": {"command": []}, "c": null}`, "work/.mcp.json": `{"mcpServers": [1]}`}, `"own"`, "wrap\""},
	} {
		t.Run(name, func(t *testing.T) {
			launch := wireServersIn(t, c.command, c.files)
			for part := range strings.SplitSeq(c.want, "|") {
				if !strings.Contains(launch, part) {
					t.Errorf("want %s in:\n%s", part, launch)
				}
			}
			if c.wantNot != "" && strings.Contains(launch, c.wantNot) {
				t.Errorf("want no %s in:\n%s", c.wantNot, launch)
			}
		})
	}
}

// wireServersIn returns a launch as text: its arguments, variables, the files made for it, and each fault.
func wireServersIn(t *testing.T, command string, files map[string]string) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files["work/README"] = ""
	for name, text := range files {
		path := filepath.Join(home, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "~", home)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	own := environ.Env{"HOME": home}
	l := &Launch{Args: strings.Fields(command), Dir: filepath.Join(home, "work"), Own: own, Env: maps.Clone(own), Scratch: t.TempDir(), OnDisk: filepath.Clean}
	found, err := ByName(l.Args[0]).WireServers(l, Servers{
		Wrapper: func(name string) []string { return []string{"wrap", name} }, Own: []Server{{Name: "own", Command: []string{"ours", "x"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var launch strings.Builder
	fmt.Fprintln(&launch, strings.Join(l.Args, " "), l.Env)
	for _, server := range found {
		fmt.Fprintln(&launch, server.Name+":", server.Fault)
	}
	for _, name := range []string{"claude-servers.json", "gemini/wraps.json", "gemini/playhead/gemini-extension.json"} {
		fmt.Fprintln(&launch, readSettings(filepath.Join(l.Scratch, name)))
	}
	return strings.NewReplacer(home, "~", l.Scratch, "SCRATCH").Replace(launch.String())
}
