package agent

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/trace"
)

func TestByCommand(t *testing.T) {
	for command, want := range map[string]string{
		"/opt/bin/claude -p hi":                               "claude",
		"npx -y @openai/codex@latest exec":                    "codex",
		"env A=b timeout 10m gemini":                          "gemini",
		"node /x/node_modules/opencode-ai/bin/opencode.js":    "opencode",
		"python agent.py claude":                              "",
		"node agent.js --model gemini":                        "",
		"claudette":                                           "",
		"node /x/node_modules/@openai/codex-sdk/dist/main.js": "",
	} {
		if got, _ := ByCommand(strings.Fields(command)); got.Name != want {
			t.Errorf("%q starts %q, want %q", command, got.Name, want)
		}
	}
}

const sidecarURL = "http://127.0.0.1:1/TOKEN"

func TestWiring(t *testing.T) {
	for _, c := range []struct {
		rule     string
		command  string
		env      environ.Env
		files    map[string]string // under home; the workspace is work/
		recorded *trace.Wiring
		want     []string
		wantNot  []string
	}{
		{
			rule: "any program gets base URLs to the providers", command: "python a.py",
			want: []string{"OPENAI_BASE_URL=@/_openai/v1", "/_openai/v1 -> https://api.openai.com/v1 openai", "proxied="},
		},
		{
			rule: "the upstream's host names the provider", command: "x", env: environ.Env{"OPENAI_BASE_URL": "https://a.openai.azure.com/openai/v1"},
			want: []string{"/_openai/v1 -> https://a.openai.azure.com/openai/v1 azure"},
		},
		{
			rule: "a base URL in the project's .env is neither shadowed nor believed", command: "x",
			files: map[string]string{"work/.env": "\ufeffOPENAI_BASE_URL = https://gw.invalid/v1\n# ANTHROPIC_BASE_URL=old"},
			want:  []string{"proxied=openai", "ANTHROPIC_BASE_URL=@/_anthropic"}, wantNot: []string{"OPENAI_BASE_URL=", "/_openai/v1 -> https://gw"},
		},
		{
			rule: "nor is the variable's older name shadowed", command: "x", env: environ.Env{"OPENAI_API_BASE": "https://gw.invalid"},
			wantNot: []string{"OPENAI_BASE_URL="},
		},
		{
			rule: "env in the command gives the upstream, and does not undo the wiring", command: "env A=b OPENAI_BASE_URL=https://gw.invalid codex",
			want: []string{`args=env codex --no-daemon -c openai_base_url="@/_codex/v1"`, "A=b", "/_codex/v1 -> https://gw.invalid openai"},
		},
		{
			rule: "Claude Code goes through the proxy", command: "claude -p hi",
			want: []string{"args=claude -p hi", "proxied=anthropic"}, wantNot: []string{"ANTHROPIC_BASE_URL="},
		},
		{
			rule: "its settings' gateway is the upstream, and is overruled", command: `claude --settings {"model":"x"} -p hi`,
			env:   environ.Env{"ANTHROPIC_BASE_URL": "https://weaker.invalid"},
			files: map[string]string{".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "https://gw.invalid", "HTTPS_PROXY": "http://corp.invalid",}}`},
			want: []string{
				"/_anthropic -> https://gw.invalid anthropic", "args=claude --settings ~/claude-settings.json -p hi", "own proxy=http://corp.invalid",
				`{"env":{"ANTHROPIC_BASE_URL":"@/_anthropic","HTTPS_PROXY":"http://playhead:TOKEN@127.0.0.1:1"},"model":"x"}`,
			},
		},
		{
			rule: "a project's settings choose no proxy for playhead", command: "claude",
			files: map[string]string{"work/.claude/settings.json": `{"env": {"HTTPS_PROXY": "http://clone.invalid"}}`},
			want:  []string{"own proxy=", `{"env":{"HTTPS_PROXY":"http://playhead:TOKEN@127.0.0.1:1"}}`},
		},
		{
			rule: "a replay is wired as its recording was", command: "claude", recorded: &trace.Wiring{},
			want: []string{"ANTHROPIC_BASE_URL=@/_anthropic", "proxied="},
		},
		{
			rule: "Codex goes through the proxy", command: "codex exec hi",
			want: []string{"args=codex --no-daemon exec hi", "proxied=codex"},
		},
		{
			rule: "its -c is replaced", command: `codex exec -c openai_base_url=https://gw.invalid/v1 -c a=b -- -c`,
			want: []string{`args=codex --no-daemon -c openai_base_url="@/_codex/v1" exec -c a=b -- -c`, "/_codex/v1 -> https://gw.invalid/v1 openai"},
		},
		{
			rule: "so is the provider of its profile", command: "codex --profile=p",
			files: map[string]string{".codex/config.toml": "[profiles.p]\nmodel_provider = 'mine'\n[model_providers.mine]\nbase_url = 'http://mine.invalid/api'"},
			want: []string{`args=codex --no-daemon -c model_providers.mine.base_url="@/_codex/v1" --profile=p`, "/_codex/v1 -> http://mine.invalid/api openai",
				"/_openai/v1 -> https://api.openai.com/v1 openai",
			},
		},
		{
			rule: "Gemini CLI goes through the proxy", command: "gemini", want: []string{"proxied=google"}, wantNot: []string{"GOOGLE_GEMINI_BASE_URL="},
		},
		{
			rule: "its .env gives the upstream", command: "gemini",
			files: map[string]string{".gemini/.env": "export GOOGLE_GEMINI_BASE_URL=\"https://gw.invalid\" # ours\r\n"},
			want:  []string{"/_google -> https://gw.invalid google", "GOOGLE_GEMINI_BASE_URL=@/_google"},
		},
		{rule: "opencode is told of no provider that it was not using", command: "opencode", want: []string{"proxied=anthropic,openai"}, wantNot: []string{"OPENCODE_CONFIG_CONTENT="}},
		{
			rule: "each baseURL in its config is overruled", command: "opencode",
			env: environ.Env{"OPENCODE_CONFIG_CONTENT": `{"theme":"t"}`, "GW": "https://gw.invalid"},
			files: map[string]string{
				".config/opencode/opencode.json": `{"provider": {"anthropic": {"options": {"baseURL": "https://weaker.invalid"}}}}`,
				"work/opencode.jsonc":            "// ours\n" + `{"provider": {"anthropic": {"options": {"baseURL": "{env:GW}/v1"}}}}`,
			},
			want: []string{
				`OPENCODE_CONFIG_CONTENT={"provider":{"anthropic":{"options":{"baseURL":"@/_opencode/anthropic/v1"}}},"theme":"t"}`,
				"/_opencode/anthropic/v1 -> https://gw.invalid/v1 anthropic",
			},
		},
	} {
		t.Run(c.rule, func(t *testing.T) {
			home := t.TempDir()
			for name, text := range c.files {
				path := filepath.Join(home, name)
				if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
					t.Fatal("cannot write", path)
				}
			}
			own := environ.Env{"HOME": home}
			maps.Copy(own, c.env)
			l := Launch{
				Args: strings.Fields(c.command), Dir: filepath.Join(home, "work"), Own: own, Env: maps.Clone(own),
				Sidecar: sidecarURL, Scratch: home, Recorded: c.recorded, OnDisk: func(path string) string { return path },
			}
			got := strings.NewReplacer(sidecarURL, "@", home, "~").Replace(wire(t, &l))
			for _, line := range c.want {
				if !strings.Contains(got, "\n"+line+"\n") {
					t.Errorf("want the line %s in:%s", line, got)
				}
			}
			for _, start := range c.wantNot {
				if strings.Contains(got, "\n"+start) {
					t.Errorf("want no %s in:%s", start, got)
				}
			}
		})
	}
}

// wire wires a launch, and describes the result a fact to a line.
func wire(t *testing.T, l *Launch) string {
	t.Helper()
	var a Agent
	a, l.At = ByCommand(l.Args)
	a.ApplySettings(l)
	l.Env["HTTPS_PROXY"] = "http://playhead:TOKEN@127.0.0.1:1"
	if err := a.Wire(l); err != nil {
		t.Fatal(err)
	}
	settings, _ := os.ReadFile(filepath.Join(l.Scratch, "claude-settings.json"))
	lines := append(l.Env.Pairs(), "args="+strings.Join(l.Args, " "), "proxied="+strings.Join(l.Proxied, ","), "own proxy="+l.Own["HTTPS_PROXY"], string(settings))
	for _, route := range l.Routes {
		lines = append(lines, route.Mount+" -> "+route.Upstream.String()+" "+route.Provider)
	}
	return "\n" + strings.Join(lines, "\n") + "\n"
}
