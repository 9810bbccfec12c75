package agent

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

func gemini() Agent {
	return Agent{
		Name:       "gemini",
		npmPackage: "@google/gemini-cli",
		userAgent:  "GeminiCLI",
		masks: []string{
			`Today's date is .*`,
			`- \*\*Directory Structure:\*\*\n\nShowing up to (?s:.*?)\n\n\S.*/\n([├└│ ].*\n)*`,
			`Process Group PGID: \d+`,
			`Background PIDs: [\d, ]+`,
			`\.gemini/tmp/[^/\s]+`,
		},
		// It loads its skills in parallel, and lists them as they come.
		listings:      [][2]string{{tagged("available_skills"), tagged("skill")}, {`\(Available: '.*'\)`, `'[^']*'`}},
		injected:      []string{tagged("session_context")},
		fields:        []string{"user_prompt_id", "request.session_id"},
		settings:      geminiSettings,
		wire:          wireGemini,
		servers:       geminiServers,
		files:         geminiFiles,
		keys:          func(*Launch) []string { return keysOf("google", "vertex") },
		login:         geminiLogin,
		brief:         briefGemini,
		firstSettings: geminiFirstSettings,
		role:          geminiRole,
		sessions:      geminiSessions(),
		questions:     geminiQuestions(),
		permits:       []permit{{"--yolo", "-y --approval-mode"}, {"--skip-trust", ""}},
		// It cannot start without the answer to :loadCodeAssist, so that is recorded.
		housekeeping: func(request *sidecar.Request, _ bool) bool {
			return strings.HasSuffix(request.Path, ":recordCodeAssistMetrics") || strings.HasSuffix(request.Path, ":listExperiments")
		},
	}
}

func geminiFiles(l *Launch) Files {
	home := filepath.Join(l.folder("GEMINI_CLI_HOME"), ".gemini")
	hooks := []string{"settings.json", "hooks", "extensions", "commands", "policies", ".env"}
	return Files{
		Folders:  []string{home},
		Login:    filepath.Join(home, "oauth_creds.json"),
		Settings: filepath.Join(home, "settings.json"),
		Moves:    []string{"GEMINI_CLI_HOME"},
		History:  []string{"tmp/*/chats", "tmp/*/logs.json"},
		Private:  under(home, "tmp/bin"),
		Hooks:    slices.Concat(under(home, hooks...), under(home, "trustedFolders.json", "trusted_hooks.json"), under(".gemini", hooks...)),
	}
}

// geminiSettings finds a base URL in the user's .env files, which Gemini CLI
// reads when the environment has none.
func geminiSettings(l *Launch) environ.Env {
	variable := geminiURL().variable
	for _, name := range []string{".gemini/.env", ".env"} {
		file := readDotenv(filepath.Join(l.folder("GEMINI_CLI_HOME"), name))
		if file[variable] != "" && l.Own[variable] == "" {
			return environ.Env{variable: file[variable]}
		}
		if len(file) > 0 {
			break // it reads only the first
		}
	}
	return nil
}

// wireGemini uses the proxy where it can: with a base URL, Gemini CLI takes
// itself to be behind a gateway, and may refuse to start.
func wireGemini(l *Launch) error {
	base := geminiURL()
	l.preferProxy(base, l.Own[base.variable] != "")
	return nil
}

func geminiRole(_ http.Header, request match.Request) trace.Role {
	switch tools := request.Tools(); {
	case !holds(tools, `"name"`):
		return trace.Side
	case holds(tools, `"name":"complete_task"`): // how a sub-agent hands in its result
		return trace.Subagent
	}
	return trace.Main
}
