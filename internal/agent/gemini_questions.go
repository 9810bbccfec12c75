package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func geminiQuestions() *questions {
	logins := []string{"gemini-api-key", "oauth-personal", "vertex-ai"}
	files := func(l *Launch) []string {
		return under(filepath.Join(l.folder("GEMINI_CLI_HOME"), ".gemini"), "trustedFolders.json", "settings.json")
	}
	read := func(l *Launch) map[string]string {
		rules, settings := gjson.ParseBytes(readJSON(files(l)[0])).Map(), gjson.ParseBytes(readJSON(files(l)[1]))
		for dir, rule := range maps.Clone(rules) {
			if rule.Str == "TRUST_PARENT" {
				rules[filepath.Dir(dir)] = rule
			}
		}
		given := map[string]string{askFolder: "", askLogin: settings.Get("security.auth.selectedType").Str}
		for _, dir := range slices.Backward(upward(l.workDirs())) {
			if rule := rules[dir].Str; rule != "" {
				given[askFolder] = cmp.Or(answerIf(strings.HasPrefix(rule, "TRUST_")), no)
			}
		}
		if l.Own["GEMINI_CLI_TRUST_WORKSPACE"] == "true" || settings.Get("security.folderTrust.enabled").Type == gjson.False {
			given[askFolder] = yes
		}
		return given
	}
	write := func(file, text string, a answers) string {
		return editJSON(text, func(object map[string]any) {
			if file == "settings.json" {
				if login := a.given[askLogin]; slices.Contains(logins, login) {
					put(object, login, "security", "auth", "selectedType")
				}
				return
			}
			clear(object)
			for _, dir := range a.dirs {
				if rule := map[string]string{yes: "TRUST_FOLDER", no: "DO_NOT_TRUST"}[a.given[askFolder]]; rule != "" {
					object[dir] = rule
				}
			}
		})
	}
	return &questions{files, read, write}
}
