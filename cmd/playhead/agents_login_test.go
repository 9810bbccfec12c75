package main

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
)

// A subscription login has no key variable, and for Codex leads to another host.
func TestRealAgentsRecordAndReplayWithASubscription(t *testing.T) {
	claims := `{"exp":4102444800,"email":"a@example.com","https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"acct"}}`
	jwt := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".signature"
	for name, login := range map[string]struct{ host, token, file, text string }{
		"claude-proxy": {"api.anthropic.com", "sk-ant-oat01-" + greetingKey, ".claude/.credentials.json",
			`{"claudeAiOauth":{"accessToken":%q,"refreshToken":"r","expiresAt":4102444800000,"scopes":["user:inference"],"subscriptionType":"max"}}`},
		"codex-websocket-proxy": {"chatgpt.com", jwt, ".codex/auth.json",
			`{"auth_mode":"chatgpt","tokens":{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"r","account_id":"acct"},` +
				`"last_refresh":"` + time.Now().UTC().Format(time.RFC3339) + `"}`},
	} {
		t.Run(name, func(t *testing.T) {
			agent := realAgents()[name]
			testkit.Need(t, agent.program, "run `make tools`")
			if !testkit.Isolate(t) {
				return
			}
			job := newGreetingJob(t, agent)
			job.Unsetenv(agent.keyVar)
			job.writeHome(map[string]string{login.file: fmt.Sprintf(login.text, login.token)})
			job.MustRun(slices.Concat([]string{"record", "--name", "job", "--", agent.program}, agent.headless)...)
			recorded := job.show(t, "job")
			job.checkCalls(t, recorded, "live", "")
			for _, call := range shownRun(t, job.Project, "job").Calls {
				wantText(t, call.Origin, login.host)
			}
			if strings.Contains(storedText(t, job.Project), login.token) {
				t.Error("the login was stored")
			}

			job.stopProvider()
			wantText(t, job.MustRun("replay", "--strict", "job").Stdout, recorded.lastText())
			if err := os.Remove(filepath.Join(job.Home, login.file)); err != nil { // as for a person who has logged out
				t.Fatal(err)
			}
			wantText(t, job.MustRun("replay", "--strict", "job").Stdout, recorded.lastText())
		})
	}
}

// withChatGPTAccount answers the question that Codex asks first with such a login.
func withChatGPTAccount(model http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/accounts/check") {
			model.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, `{"accounts":[{"id":"acct","plan_type":"plus","structure":"personal",`+
			`"workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`)
	})
}
