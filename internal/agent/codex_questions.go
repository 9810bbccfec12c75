package agent

import (
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/playhead/playhead/internal/project"
)

func codexQuestions() *questions {
	levels := map[string]string{yes: "trusted", no: "untrusted"}
	files := func(l *Launch) []string { return under(l.folder("CODEX_HOME", ".codex"), "config.toml") }
	read := func(l *Launch) map[string]string {
		settings := codexSettings(l)
		for _, dir := range slices.Concat(l.workDirs(), []string{project.Root(l.Dir)}) {
			for answer, level := range levels {
				if settings["projects."+dir+".trust_level"] == level {
					return map[string]string{askFolder: answer}
				}
			}
		}
		return map[string]string{askFolder: ""}
	}
	write := func(_, text string, a answers) string {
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
