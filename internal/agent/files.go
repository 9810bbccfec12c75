package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/provider"
)

// Files says where an agent keeps things, for a sandbox. In Read and Hooks, a *
// in the last name is a wildcard.
type Files struct {
	Folders []string // it must write these, and its login is among them
	Copies  []string // it rewrites these, and they name programs too
	Private []string // other sessions run what is in these, and it needs none of theirs
	Read    []string
	Login   string // the file in one of Folders that holds its credentials
	// Settings is the file in one of Folders for which [Agent.SettingsFor] has a text.
	Settings string
	Moves    []string // the variables that put those somewhere else than in home
	// History is patterns for the past sessions and logs in Folders, which a replay does without.
	History []string
	// Hooks are the settings from which it runs programs unasked. A relative one
	// is in a project.
	Hooks []string
}

// Files returns the agent's own, and in Hooks those of every known agent: the
// person may open the project with another one tomorrow.
func (a Agent) Files(l *Launch) Files {
	var files Files
	if a.files != nil {
		files = a.files(l)
	}
	for _, other := range known() {
		if other.Name != a.Name {
			theirs := other.files(l)
			files.Hooks = slices.Concat(files.Hooks, theirs.Hooks, theirs.Copies)
		}
	}
	return files
}

// FilesOfAll is [Agent.Files] for a shell, which may start any known agent that has been used here.
func FilesOfAll(l *Launch) (all Files) {
	for _, a := range known() {
		files := a.files(l)
		all.Hooks = append(all.Hooks, files.Hooks...)
		if _, err := os.Stat(files.Folders[0]); err != nil {
			all.Hooks = append(all.Hooks, files.Copies...)
			continue
		}
		all.Folders, all.Copies = append(all.Folders, files.Folders...), append(all.Copies, files.Copies...)
		all.Private, all.Read = append(all.Private, files.Private...), append(all.Read, files.Read...)
	}
	return all
}

// KeyVariables names the variables that hold the agent's own model key. An
// unknown program may use any provider.
func (a Agent) KeyVariables(l *Launch) []string {
	if a.keys != nil {
		return a.keys(l)
	}
	return append(keysOf("anthropic", "openai", "google", "azure", "vertex", "bedrock"),
		"OPENROUTER_API_KEY", "OPENCODE_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY", "DEEPSEEK_API_KEY", "XAI_API_KEY")
}

// keysOf leaves out AWS's general credentials, which open far more than a model.
func keysOf(providers ...string) (names []string) {
	for _, known := range provider.All() {
		if slices.Contains(providers, known.Name) {
			names = append(names, known.KeyVars...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "AWS_") && name != "AWS_BEARER_TOKEN_BEDROCK"
	})
}

func under(folder string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}
