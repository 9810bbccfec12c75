package agent

import (
	"strings"
	"testing"
)

func TestUnattended(t *testing.T) {
	for command, want := range map[string]string{
		"claude":                        "claude --dangerously-skip-permissions -p -- -go",
		"claude --model opus old":       "claude --model opus --dangerously-skip-permissions -p -- -go",
		"claude --permission-mode=plan": "claude --permission-mode=plan -p -- -go",
		"npx @openai/codex -m o3":       "npx @openai/codex exec -m o3 --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox -- -go",
		"codex exec -s read-only":       "codex exec -s read-only --skip-git-repo-check -- -go",
		"gemini":                        "gemini --yolo --skip-trust --prompt=-go",
		"opencode":                      "opencode run --auto -- -go",
		"aider --message":               "aider --message -go",
		"aider -m {prompt} --yes":       "aider -m -go --yes",
	} {
		if got := strings.Join(Unattended(strings.Fields(command), "-go"), " "); got != want {
			t.Errorf("%s becomes %s, want %s", command, got, want)
		}
	}
}
