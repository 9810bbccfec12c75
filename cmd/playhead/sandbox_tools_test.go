//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// need makes sure that the user can run a program. If it is in a folder of root's,
// the user becomes root under an ordinary id, in a user namespace.
func (b *boxedProject) need(program string) {
	b.t.Helper()
	testkit.Need(b.t, program, "install it, or run `make tools`")
	if b.try(`test -x "$(command -v $1)"`, program).Code != 0 {
		b.t.Logf("an ordinary user cannot reach %s, so root plays one", program)
		b.reclaim()
		b.user, b.disguised = nil, true
	}
}

func TestSandboxRunsNpmTest(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.need("npm")
		b.WriteFile("package.json", `{"scripts": {"test": "node test.js"}}`)
		b.WriteFile("test.js", `const server = require("http").createServer((_, answer) => answer.end("served " + require("os").userInfo().homedir.length));
			server.listen(80, "localhost", async () => { console.log(await (await fetch("http://localhost")).text()); process.exit() })`)
		wantText(t, b.inside("npm --no-update-notifier test").Stdout, "served")
	})
}

func TestSandboxAllowsANestedOneThatKeepsItsMasks(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.need("bwrap")
		b.outside("echo dummy >.env")
		nested := "bwrap --unshare-all --ro-bind / / --bind $PWD $PWD --dev /dev "
		if !b.isRoot {
			nested += "--proc /proc "
		}
		b.inside(nested + "touch made")
		b.wantDenied(nested+"grep dummy .env", nested+`--cap-add ALL sh -c 'umount .env; grep dummy .env'`)
	})
}

const replaceFromANestedSandbox = `cp .git/config .git/new
	bwrap --unshare-user --dev /dev --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 /usr/bin/perl -e '
		open(DIR, "<&=7"); chdir(DIR); rename(".git/new", ".git/config"); rename(".env", "moved")' 7<.`

func TestSandboxWithoutNestingKeepsItsCovers(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.need("bwrap")
		b.need("perl")
		b.outside("git init -q; echo dummy >.env")
		b.configure("nested = false")
		b.inside(replaceFromANestedSandbox + " || true; test -e .git/new; test ! -e moved; git status")
	})
}

// This is a limit of mounts, and the reason why covered files are watched too.
func TestSandboxNamesACoveredFileThatANestedOneReplaced(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.need("bwrap")
		b.need("perl")
		b.outside("git init -q; echo dummy >.env")
		result := b.inside(replaceFromANestedSandbox + "; test ! -s moved")
		wantText(t, result.Stderr, b.Dir+"/.git/config was made or changed", b.Dir+"/.env was moved")
	})
}

func TestRealAgentsWorkInTheSandbox(t *testing.T) {
	users := testUsers()
	if !testkit.Full() {
		users = users[len(users)-1:]
	}
	forEachRealAgent(t, func(t *testing.T, agent realAgent) {
		if !testkit.Full() && agent.host == "" && agent.program != "claude" {
			return // the others are tried through the proxy, which is their usual way
		}
		for _, user := range users {
			t.Run(user, func(t *testing.T) {
				job := newGreetingJob(t, agent)
				job.Unsetenv("IS_SANDBOX") // inside, root is not uid 0
				b := newBoxedProject(t, job.Project, user)
				b.need(agent.program)
				result := b.outside(`playhead record --sandbox --name job -- "$@"`, slices.Concat([]string{agent.program}, agent.headless)...)
				if strings.Contains(result.Stderr, "playhead: warning") {
					t.Error(result)
				}
				if testkit.Full() {
					b.outside("rm hello.txt; playhead replay --strict job")
				}
				b.reclaim()
				job.checkRecording(t)
				job.checkConfig(t)
			})
		}
	})
}

func TestCodexKeepsItsOwnSandboxInsideOurs(t *testing.T) {
	testkit.Need(t, "codex", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	job := newGreetingJob(t, realAgents()["codex"])
	b := newBoxedProject(t, job.Project, "user")
	b.need("codex")
	b.outside(`playhead record --sandbox -- codex exec --skip-git-repo-check --sandbox workspace-write "$1"; grep hello hello.txt`, greetingPrompt)
}

// reclaim gives the files back to the test's own user.
func (b *boxedProject) reclaim() {
	b.user = nil
	b.outside("chown -R $(id -u) $BASE")
}

// A rotatingLogin is a provider whose refresh token works once. As real ones
// may, it takes a second use for theft, and ends the login.
type rotatingLogin struct {
	model http.Handler

	mu         sync.Mutex
	generation int
	revoked    bool
}

func (l *rotatingLogin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasSuffix(r.URL.Path, "/oauth/token"):
		l.refresh(w, r)
	case !strings.HasPrefix(r.URL.Path, "/v1/messages"):
		http.NotFound(w, r)
	case !l.accepts(r.Header.Get("Authorization")):
		http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"expired"}}`, http.StatusUnauthorized)
	default:
		l.model.ServeHTTP(w, r)
	}
}

func (l *rotatingLogin) accepts(authorization string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.revoked && l.generation > 0 && authorization == fmt.Sprint("Bearer made-up-access-token-", l.generation)
}

func (l *rotatingLogin) refresh(w http.ResponseWriter, r *http.Request) {
	var grant struct {
		Token string `json:"refresh_token"`
	}
	_ = json.NewDecoder(r.Body).Decode(&grant) // then the token is wrong
	time.Sleep(2 * time.Second)                // a slow provider, so that the runs meet at the agent's lock
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.revoked = l.revoked || grant.Token != fmt.Sprint("made-up-refresh-token-", l.generation); l.revoked {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	l.generation++
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":"made-up-access-token-%d","refresh_token":"made-up-refresh-token-%[1]d",`+
		`"expires_in":28800,"token_type":"Bearer","scope":"user:inference user:profile"}`, l.generation)
}

func TestSandboxedRunsShareALoginThatIsRefreshed(t *testing.T) {
	testkit.Need(t, "claude", "run `make tools`")
	if !testkit.Isolate(t) {
		return
	}
	login := &rotatingLogin{model: &scripted.Provider{Script: scripted.Greeting()}}
	b := newBoxedProject(t, testkit.NewProject(t), testUsers()[0])
	testkit.NewStandIn(t, login).Use(b.Project)
	b.Setenv("NODE_EXTRA_CA_CERTS", b.outside("echo -n $SSL_CERT_FILE").Stdout)
	b.Setenv("IS_SANDBOX", "1")
	b.WriteFile("README.md", greetingReadme)
	b.WriteFile(b.Home+"/.claude/settings.json", "{}")
	file := filepath.Join(b.Home, ".claude", ".credentials.json")
	b.WriteFile(file, `{"claudeAiOauth": {"accessToken": "made-up-access-token-0", "refreshToken": "made-up-refresh-token-0",
		"expiresAt": 1, "scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}}`)
	const job = `claude --dangerously-skip-permissions -p "$1" </dev/null`

	var runs sync.WaitGroup
	const sandboxed = "playhead record --sandbox -- "
	for _, prefix := range []string{sandboxed, sandboxed, sandboxed, ""} {
		runs.Go(func() {
			if result := b.try(prefix+job, greetingPrompt); result.Code != 0 || !strings.Contains(result.Stdout, "DONE") {
				t.Error(result)
			}
		})
	}
	runs.Wait()

	// Outside, the token that was written inside must be good for another refresh.
	var saved map[string]map[string]any
	if err := json.Unmarshal(must(os.ReadFile(file))(t), &saved); err != nil {
		t.Fatal(err)
	}
	saved["claudeAiOauth"]["expiresAt"] = time.Now().Add(-time.Hour).UnixMilli()
	b.WriteFile(file, jsonText(saved))
	wantText(t, b.outside(job, greetingPrompt).Stdout, "DONE")
	wantText(t, b.ReadFile(file), "made-up-refresh-token-2")
}
