package sandbox

import (
	"testing"

	"github.com/playhead/playhead/internal/environ"
)

func TestScrubTellsSecretsFromSettings(t *testing.T) {
	for pair, stays := range map[string]bool{
		"CLAUDECODE=1": false, "TMUX=/tmp/socket,1,0": false, "NPM_TOKEN=x": false, "MYSQL_PWD=x": false, "stripe_secret_key2=x": false,
		"npm_config__authToken=x": false, "REDIS=redis://:x@host": false, "DB=host=a password=x": false, "DEPLOY=ghp_000000000000000000000": false,

		"PWD=/a": true, "OLDPWD=/a": true, "GIT_AUTHOR_NAME=Ada": true, "MAX_THINKING_TOKENS=9000": true, "KEYMAP=us": true,
		"SKIP_AUTH=1": true, "REDIS=redis://host/a@b": true, "REMOTE=ssh://git@host/a": true, "LISTED_KEY=x": true,
		"TOKEN_LIMIT=4096": true, "CACHE_KEY_PREFIX=app": true, "LIMIT_TOKEN=x": false,
	} {
		env := environ.Parse([]string{pair})
		if Scrub(env, []string{"LISTED_*"}); len(env) == 1 != stays {
			t.Errorf("%s: want it to stay: %v", pair, stays)
		}
	}
}
