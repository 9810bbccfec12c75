package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/playhead/playhead/internal/environ"
)

// Hooks says how an agent is made to run a command at moments of its work. The
// agents that have hooks share one format, and differ in these names.
type Hooks struct {
	Agent string
	File  string // the user's own settings, and never a project's

	BeforeTool, TurnEnd string // events
	QuestionTools       string // a matcher for the tools that put a question or a plan to the person
	TimeUnit            time.Duration
	Consent             string // what the person must still do before the agent runs a new hook
}

// AllHooks describes the hooks of each agent that has any, for a user with this environment.
func AllHooks(env environ.Env) []Hooks {
	l := &Launch{Own: env}
	return []Hooks{{
		Agent: "claude", File: filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
		BeforeTool: "PreToolUse", TurnEnd: "Stop", QuestionTools: "AskUserQuestion|ExitPlanMode", TimeUnit: time.Second,
	}, {
		Agent: "codex", File: filepath.Join(l.folder("CODEX_HOME", ".codex"), "hooks.json"),
		BeforeTool: "PreToolUse", TurnEnd: "Stop", QuestionTools: "request_user_input", TimeUnit: time.Second,
		Consent: "Codex runs a hook only once you have trusted it: start `codex` by itself, and answer its question",
	}, {
		Agent: "gemini", File: filepath.Join(l.folder("GEMINI_CLI_HOME"), ".gemini", "settings.json"),
		BeforeTool: "BeforeTool", TurnEnd: "AfterAgent", QuestionTools: "^(ask_user|exit_plan_mode)$", TimeUnit: time.Millisecond,
	}}
}

// IsUnused reports whether the agent is neither on PATH nor has a folder of settings.
func (h Hooks) IsUnused() bool {
	_, noFolder := os.Stat(filepath.Dir(h.File))
	_, noProgram := exec.LookPath(h.Agent)
	return noFolder != nil && noProgram != nil
}
