package agent

import (
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/project"
)

// dotenvSets reports whether a .env file of the project's sets a variable.
func (l *Launch) dotenvSets(variable string) bool {
	for _, dir := range []string{l.Dir, project.Root(l.Dir)} {
		for _, name := range []string{".env", ".env.local", ".gemini/.env"} {
			if readDotenv(filepath.Join(dir, name))[variable] != "" {
				return true
			}
		}
	}
	return false
}

// readDotenv reads the one-word values of a .env file, which is enough for URLs.
func readDotenv(path string) environ.Env {
	env := environ.Env{}
	for line := range strings.Lines(readSettings(path)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if words := strings.Fields(value); len(words) > 0 {
			env[strings.TrimSpace(name)] = strings.Trim(words[0], `"'`)
		}
	}
	return env
}
