package agent

import (
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/playhead/playhead/internal/project"
)

func codexQuestions() *questions {
	levels := map[string]string{yes: "trusted", no: "untrusted"}
	files := func(l *Launch) []string { return under(l.folder("CODEX_HOME", ".codex"), "config.toml", "auth.json") }
	read := func(l *Launch) map[string]string {
		settings := codexSettings(l)
		given := map[string]string{askFolder: "", askLogin: answerIf(readSettings(files(l)[1]) != "")}
		for _, dir := range slices.Concat(l.workDirs(), []string{project.Root(l.Dir)}) {
			for answer, level := range levels {
				if given[askFolder] == "" && settings["projects."+dir+".trust_level"] == level {
					given[askFolder] = answer
				}
			}
		}
		return given
	}
	write := func(file, text string, a answers) string {
		if file == "auth.json" { // at a terminal, a key in the environment does not do
			if text == "" && a.given[askLogin] == yes {
				return DummyLogin(codexKeyLogin, a.keys[0])
			}
			return text
		}
		table := map[string]any{}
		if toml.Unmarshal([]byte(text), &table) != nil {
			return text // Codex will say what is wrong with it
		}
		projects, _ := table["projects"].(map[string]any)
		for _, dir := range upward(a.dirs) {
			delete(projects, dir)
		}
		for _, dir := range a.dirs {
			if level := levels[a.given[askFolder]]; level != "" {
				put(table, level, "projects", dir, "trust_level")
			}
		}
		edited, _ := toml.Marshal(table) // it has just been decoded
		return string(edited) + "\n"
	}
	return &questions{files, read, write}
}
