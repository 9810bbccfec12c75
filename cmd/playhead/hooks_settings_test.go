package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

const crowdedSettings = `// Kept in my dotfiles.
{
	"model":   "opus",
	"permissions": {"allow": ["Bash(go test:*)", "Read(//tmp/**)"], "deny": []},
	"hooks": {
		"Stop": [
			{"hooks": [{"type": "command", "command": "say \"done\" && playhead runs"}]} // loud
		],
		"PreToolUse": [],
		/* "SessionEnd": [], */
		"AfterAgent": [
			{"matcher": "*", "hooks": [{"type": "command", "command": "caf\u00e9 <é>", "timeout": 1.50e3}]},
		]
	},

	"zebra": 12345678901234567890, "apple": null
}`

func hookStates(t *testing.T, result testkit.Result) (states string) {
	t.Helper()
	var statuses []struct{ Agent, State string }
	if err := json.Unmarshal([]byte(result.Stdout), &statuses); err != nil {
		t.Fatal(result)
	}
	for _, status := range statuses {
		states += " " + status.Agent + "=" + status.State
	}
	return strings.TrimSpace(states)
}

func TestHooksComeAndGoInCrowdedSettings(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	claude, codex, gemini := p.Home+"/.claude/settings.json", p.Home+"/elsewhere/hooks.json", p.Home+"/.gemini/settings.json"
	linked, twin := p.Home+"/dotfiles/claude.json", p.Home+"/dotfiles/gemini.json"
	originals := map[string]string{
		linked: crowdedSettings, twin: "\ufeff" + strings.ReplaceAll(crowdedSettings, "\n", "\r\n"),
		".claude/settings.json": "{}", // the project's
	}
	for path, text := range originals {
		p.WriteFile(path, text)
	}
	p.Setenv("CODEX_HOME", filepath.Dir(codex))
	for _, err := range []error{
		os.Mkdir(filepath.Dir(claude), 0o700), os.Mkdir(filepath.Dir(codex), 0o700), os.Mkdir(filepath.Dir(gemini), 0o700),
		os.Symlink("../dotfiles/claude.json", claude), os.Link(twin, gemini), os.Chmod(linked, 0o664),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := hookStates(t, p.MustRun("hooks", "--json")); got != "claude=off codex=off gemini=off" {
		t.Errorf("at first: %s", got)
	}

	if result := p.MustRun("hooks", "install"); !strings.Contains(result.Stderr, "only once you have trusted it") {
		t.Errorf("nothing is said of Codex's question: %v", result)
	}
	const afterTheirs = `playhead runs"}]}, // loud
			{
				"hooks": [
					{
						"type": "command",
						"command": "test -z \"$PLAYHEAD_BINARY\" || \"$PLAYHEAD_BINARY\" hooks fire claude # added by playhead",
						"timeout": 30
					}
				]
			}
		],`
	if got := p.ReadFile(linked); !strings.Contains(got, afterTheirs) {
		t.Errorf("the entry is not laid out as its neighbours are:\n%s", got)
	}
	if got := p.ReadFile(twin); !strings.Contains(got, "fire gemini") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("the file's other name has:\n%q", got)
	}
	if again := p.MustRun("hooks", "install", "--json"); hookStates(t, again) != "claude=on codex=on gemini=on" || strings.Contains(again.Stdout, "true") {
		t.Errorf("a second time: %v", again)
	}
	if got := hookStates(t, p.MustRun("hooks", "remove", "gemini", "--json")); got != "gemini=off" || !strings.Contains(p.ReadFile(codex), "fire codex") {
		t.Errorf("after removing one agent's: %s", got)
	}

	p.MustRun("hooks", "remove")
	for path, text := range originals {
		if got := p.ReadFile(path); got != text {
			t.Errorf("%s has become:\n%s", path, got)
		}
	}
	if left := must(os.ReadDir(filepath.Dir(codex)))(t); len(left) > 0 {
		t.Errorf("the file that was made for the hooks is left: %v", left)
	}
	if must(os.Readlink(claude))(t) != "../dotfiles/claude.json" || must(os.Stat(linked))(t).Mode() != 0o664 ||
		!os.SameFile(must(os.Stat(twin))(t), must(os.Stat(gemini))(t)) {
		t.Error("a link or a mode has changed")
	}
}

func TestHooksLeaveAloneWhatTheyCannotEdit(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	file := p.Home + "/.claude/settings.json"
	refused := func(cause string) {
		t.Helper()
		result := p.Run("hooks", "install", "claude", "gemini")
		if result.Code != 2 || !strings.Contains(result.Stderr, cause) || !strings.Contains(p.ReadFile(p.Home+"/.gemini/settings.json"), "fire gemini") {
			t.Errorf("want %q, and the other agent's installed: %v", cause, result)
		}
	}
	for text, cause := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":  "it is not JSON: line 3",
		`[]`:                      "not a JSON object",
		`{"hooks": null}`:         `"hooks" is not an object`,
		`{"hooks": {"Stop": {}}}`: `"Stop" is not a list`,
		"\xff\xfe{\x00}\x00\x00":  "broken UTF-16",
	} {
		p.WriteFile(file, text)
		if refused(cause); p.Run("hooks", "remove", "claude").Code != 2 || p.ReadFile(file) != text {
			t.Errorf("%q has become %q", text, p.ReadFile(file))
		}
	}
	p.WriteFile(file, "{}")
	_ = os.Chmod(file, 0o444)
	refused("read-only")
	_, _ = os.Remove(file), os.Symlink("gone.json", file)
	refused("a link that leads nowhere")
	p.Setenv("CLAUDE_CONFIG_DIR", ".claude")
	refused("could be a project's")

	if result := p.Run("hooks", "install", "opencode"); result.Code != 2 || !strings.Contains(result.Stderr, "claude, codex and gemini") {
		t.Errorf("an agent without hooks: %v", result)
	}
	if result := p.Run("record", "--", testkit.Binary(t), "hooks", "remove", "gemini"); result.Code != 2 || hookStates(t, p.MustRun("hooks", "gemini", "--json")) != "gemini=on" {
		t.Errorf("an agent has removed the hooks: %v", result)
	}
}
