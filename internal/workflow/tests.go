package workflow

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/smallfile"
)

// guessTests returns the command that most likely tests the project at top, or "".
// It is asked before the agent runs, which so cannot choose its own examiner.
func guessTests(top string) string {
	read := func(name string) string { return smallfile.Read(filepath.Join(top, name)) }
	script := gjson.Get(read("package.json"), "scripts.test").Str
	switch {
	case strings.Contains("\n"+read("Makefile"), "\ntest:"):
		return "make test"
	case read("go.mod") != "":
		return "go test ./..."
	case read("Cargo.toml") != "":
		return "cargo test"
	case script != "" && !strings.Contains(script, "no test specified"):
		return "npm test"
	case read("pytest.ini") != "" || strings.Contains(read("pyproject.toml"), "pytest"):
		return "python3 -m pytest"
	}
	return ""
}
