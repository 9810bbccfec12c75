package agent

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

// keyTail is what Claude Code keeps of a key that it has asked about.
func keyTail(key string) string { return key[max(0, len(key)-20):] }

func claudeQuestions() *questions {
	files := func(l *Launch) []string {
		return []string{filepath.Join(l.folder("CLAUDE_CONFIG_DIR"), ".claude.json"), filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")}
	}
	read := func(l *Launch) map[string]string {
		state, settings := gjson.Parse(readSettings(files(l)[0])), gjson.ParseBytes(readJSON(files(l)[1]))
		projects := state.Get("projects").Map()
		trusts := func(dir string) bool { return projects[dir].Get("hasTrustDialogAccepted").Bool() }
		isKey := func(tail gjson.Result) bool { return tail.Str == keyTail(l.Own["ANTHROPIC_API_KEY"]) }
		return map[string]string{
			askFolder:  answerIf(slices.ContainsFunc(upward(l.workDirs()), trusts)),
			askWelcome: answerIf(state.Get("hasCompletedOnboarding").Bool()),
			askKey:     answerIf(slices.ContainsFunc(state.Get("customApiKeyResponses.approved").Array(), isKey)),
			askBypass:  answerIf(settings.Get("skipDangerousModePermissionPrompt").Bool() || state.Get("bypassPermissionsModeAccepted").Bool()),
		}
	}
	write := func(file, text string, a answers) string {
		return editJSON(text, func(object map[string]any) {
			if file == "settings.json" {
				object["skipDangerousModePermissionPrompt"] = a.given[askBypass] == yes
				return
			}
			delete(object, "bypassPermissionsModeAccepted")
			object["hasCompletedOnboarding"] = a.given[askWelcome] == yes
			for _, dir := range upward(a.dirs) {
				put(object, a.given[askFolder] == yes && slices.Contains(a.dirs, dir), "projects", dir, "hasTrustDialogAccepted")
			}
			approved := []string{}
			for _, key := range a.keys {
				if a.given[askKey] == yes && key != "" {
					approved = append(approved, keyTail(key))
				}
			}
			put(object, approved, "customApiKeyResponses", "approved")
		})
	}
	return &questions{files, read, write}
}
