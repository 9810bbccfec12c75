package sandbox

import (
	"path"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
)

// Scrub takes out of env what looks like a secret, what leads to a service of
// the host's, and what an agent outside set for its own children. It spares the
// names in keep, where * is a wildcard. It goes by names and a few shapes, so a
// secret that looks like neither stays. It returns the names of the secrets, sorted.
func Scrub(env environ.Env, keep []string) (secrets []string) {
	for name, value := range env {
		switch {
		case matchesAny(keep, name):
		case isInternal(name):
			delete(env, name)
		case hasSecretName(name) && !isSwitch(value), hasSecretShape(value):
			delete(env, name)
			secrets = append(secrets, name)
		}
	}
	slices.Sort(secrets)
	return secrets
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// isSwitch spares a setting such as CLAUDE_CODE_SKIP_BEDROCK_AUTH=1.
func isSwitch(value string) bool { return slices.Contains([]string{"0", "1", "true", "false"}, value) }

func isInternal(name string) bool {
	return matchesAny([]string{
		"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_EXECPATH",
		"CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CODEX_SANDBOX*", "CODEX_THREAD_ID", "GEMINI_CLI", "GEMINI_CLI_IDE_*",
		"OPENCODE", "OPENCODE_PID", "PLAYHEAD_*",
		"SSH_*", "GPG_*", "GIT_ASKPASS", "SUDO_*", "KRB5CCNAME", "DOCKER_HOST", "CONTAINER_HOST", "DBUS_*", "XDG_RUNTIME_DIR",
		"TMUX", "TMUX_PANE", "STY", "ZELLIJ*", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "I3SOCK",
		"VSCODE_*", "NVIM", "KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET", "WSL_INTEROP",
		// These go in pairs, of which one would pass for a secret.
		"GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_*", "GIT_CONFIG_VALUE_*", "GIT_CONFIG_PARAMETERS",
		"NPM_CONFIG_CACHE", // would compete with the project's own
	}, name)
}

func hasSecretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r < 'A' || r > 'Z' })
	if strings.HasPrefix(name, "OTEL_") && strings.HasSuffix(name, "_HEADERS") {
		return true
	}
	if len(words) > 1 && words[len(words)-1] == "PWD" || name == "BW_SESSION" || strings.HasPrefix(name, "OP_SESSION") {
		return true
	}
	// TOKEN_LIMIT says something about tokens, and is none.
	if len(words) > 1 && slices.Contains([]string{
		"LIMIT", "BUDGET", "COUNT", "LENGTH", "SIZE", "PREFIX", "SUFFIX", "TTL", "TIMEOUT", "EXPIRY", "LIFETIME", "ALGORITHM", "TYPE", "MODE",
	}, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return matchesAny([]string{
			"KEY", "KEYS", "*APIKEY", "*ACCESSKEY", "*PRIVATEKEY", "*TOKEN", "*SECRET*", "*PASSWORD*", "*PASSWD", "PASS", "PASSPHRASE",
			"CREDENTIAL*", "CREDS", "AUTH", "AUTHORIZATION", "BEARER", "PAT", "JWT", "COOKIE", "DSN", "WEBHOOK",
		}, word)
	})
}

func hasSecretShape(value string) bool {
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		authority, _, _ := strings.Cut(rest, "/")
		if user, _, has := strings.Cut(authority, "@"); has && (strings.Contains(user, ":") || len(user) >= 20) {
			return true
		}
	}
	return strings.Contains(value, "PRIVATE KEY-----") || strings.Contains(strings.ToLower(value), "password=") ||
		len(value) >= 20 && slices.ContainsFunc([]string{
			"sk-", "sk_live_", "rk_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "AIza", "eyJ",
		}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
