package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// Brief adds to the agent's instructions for this run, without editing a file of
// its own. It comes after [Agent.Wire], and does nothing for an unknown program.
func (a Agent) Brief(l *Launch, text string) error {
	if a.brief == nil || text == "" {
		return nil
	}
	return a.brief(l, text)
}

// briefClaude joins the person's own addition, since Claude Code takes only one.
func briefClaude(l *Launch, text string) error {
	const flag = "--append-system-prompt"
	var own []string
	always := func(string) bool { return true }
	if files, _ := l.flag(nil, flag+"-file"); len(files) > 0 {
		path := files[len(files)-1]
		if !filepath.IsAbs(path) {
			path = filepath.Join(l.workDirs()[1], path)
		}
		if _, err := os.Stat(l.OnDisk(path)); err != nil {
			return nil //nolint:nilerr // Claude Code will say what is wrong with it
		}
		own = []string{readSettings(l.OnDisk(path))}
		_, l.Args = l.flag(always, flag+"-file")
	} else {
		own, l.Args = l.flag(always, flag)
	}
	l.insert(flag, strings.Join(append(own[max(0, len(own)-1):], text), "\n\n"))
	return nil
}

func briefCodex(l *Launch, text string) error {
	const key = "developer_instructions"
	quoted, _ := json.Marshal(strings.TrimSpace(codexSettings(l)[key] + "\n\n" + text)) // as TOML quotes it
	_, l.Args = l.flag(func(setting string) bool { return codexKey(setting) == key }, "-c", "--config")
	l.insert("-c", key+"="+string(quoted))
	return nil
}

// briefGemini uses the context file of playhead's extension.
func briefGemini(l *Launch, text string) error {
	if err := extendGemini(l, []any{}, map[string]any{}, true); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(l.Scratch, "gemini", "playhead", "GEMINI.md"), []byte(text), 0o600)
}

// briefOpencode adds to a list that opencode joins with those of its other configs.
func briefOpencode(l *Launch, text string) error {
	path := filepath.Join(l.Scratch, "instructions.md")
	l.Env[opencodeInline] = editJSON(l.Env[opencodeInline], func(config map[string]any) {
		files, _ := config["instructions"].([]any)
		config["instructions"] = append(files, path)
	})
	return os.WriteFile(path, []byte(text), 0o600)
}
