package agent

import (
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/project"
)

// dotenv returns what the .env files of the project around dir set.
func dotenv(dir string) environ.Env {
	env := environ.Env{}
	for _, dir := range []string{project.Root(dir), dir} {
		for _, name := range []string{".env", ".env.local", ".gemini/.env"} {
			for variable, value := range readDotenv(filepath.Join(dir, name)) {
				if value != "" {
					env[variable] = value
				}
			}
		}
	}
	return env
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
