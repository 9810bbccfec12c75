//go:build linux

package main

import (
	"bufio"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// The secrets are those of the services' published examples.
const (
	inboundGitHubSecret = "It's a Secret to Everybody"
	inboundSlackSecret  = "8f742231b10e8888abcd99yyyzzz85a5"
	inboundDiscordKey   = "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29" // of a seed of zeros
)

// An inbound is a project whose dashboard takes commands. A stand-in plays the services' own hosts.
type inbound struct {
	*testkit.Project
	t         *testing.T
	dashboard *dashboard
	said      *bufio.Scanner // the dashboard's stderr
	origin    string
	letters   chan string // "METHOD host/path\nbody"
	github    pullsServer
}

func newInbound(t *testing.T, services ...string) *inbound {
	in := &inbound{Project: testkit.NewProject(t), t: t, letters: make(chan string, 100)}
	testkit.NewStandIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "api.github.com" {
			in.github.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		in.letters <- fmt.Sprintf("%s %s%s\n%s", r.Method, r.Host, r.URL.Path, body)
	})).Use(in.Project)
	in.WriteFile("playhead.toml", `listen = "127.0.0.1:0"`)
	for _, service := range services {
		in.setUp(service)
	}
	return in
}

func (in *inbound) setUp(service string) {
	in.t.Helper()
	secret := map[string]string{"github": inboundGitHubSecret, "slack": inboundSlackSecret, "discord": inboundDiscordKey}[service]
	flags := map[string]string{"github": "--allow=listed --repo=acme/shop", "slack": "--allow=ULISTED", "discord": "--allow=1001"}[service]
	connect(in.t, in.Project, secret, strings.Fields(service+" --on=none "+flags)...)
}

// start runs the dashboard, and waits for nothing but its link.
func (in *inbound) start() {
	in.t.Helper()
	cmd := in.Command("dashboard", "--no-open")
	stdout := must(cmd.StdoutPipe())(in.t)
	stderr, writer, err := os.Pipe()
	if err == nil {
		defer writer.Close()
		cmd.Stderr = writer
		err = cmd.Start()
	}
	if err != nil {
		in.t.Fatal(err)
	}
	in.t.Cleanup(func() { _ = cmd.Wait(); stderr.Close() })
	_ = stderr.SetReadDeadline(time.Now().Add(3 * dashboardPatience))
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	in.dashboard, in.said = dashboardAt(in.t, line), bufio.NewScanner(stderr)
	in.dashboard.cmd = cmd
}

func (in *inbound) listen() *inbound {
	in.t.Helper()
	in.start()
	in.awaitListener()
	return in
}

func (in *inbound) awaitListener() {
	in.t.Helper()
	_, route, _ := strings.Cut(in.hear("listening for "), " at ")
	in.origin = route[:strings.LastIndex(route, "/")]
}

// hear returns the dashboard's next line with some words.
func (in *inbound) hear(words string) string {
	in.t.Helper()
	for in.said.Scan() {
		if in.t.Log(in.said.Text()); strings.Contains(in.said.Text(), words) {
			return in.said.Text()
		}
	}
	in.t.Fatalf("the dashboard never said %q", words)
	return ""
}

func (in *inbound) letter() (to, body string) {
	in.t.Helper()
	select {
	case letter := <-in.letters:
		to, body, _ = strings.Cut(letter, "\n")
	case <-time.After(dashboardPatience):
		in.t.Fatal("nothing was sent to a service")
	}
	return to, body
}

// A posting is a delivery, as a service would make it.
type posting struct {
	service, body string
	header        map[string]string
}

func signedPosting(service, body string, at time.Time) posting {
	mac := func(secret, text string) string {
		h := hmac.New(sha256.New, []byte(secret))
		h.Write([]byte(text))
		return fmt.Sprintf("%x", h.Sum(nil))
	}
	timestamp := fmt.Sprint(at.Unix())
	return posting{service, body, map[string]map[string]string{
		"github": {"X-Hub-Signature-256": "sha256=" + mac(inboundGitHubSecret, body), "X-GitHub-Delivery": rand.Text(), "X-GitHub-Event": "issues"},
		"slack":  {"X-Slack-Signature": "v0=" + mac(inboundSlackSecret, "v0:"+timestamp+":"+body), "X-Slack-Request-Timestamp": timestamp},
		"discord": {
			"X-Signature-Ed25519":   fmt.Sprintf("%x", ed25519.Sign(ed25519.NewKeyFromSeed(make([]byte, 32)), []byte(timestamp+body))),
			"X-Signature-Timestamp": timestamp,
		},
	}[service]}
}

// githubPosting is an event that the listed sender has caused. fields are the rest of its JSON.
func githubPosting(event, fields string) posting {
	p := signedPosting("github", `{"sender":{"login":"listed"},"repository":{"full_name":"acme/shop"},`+fields+`}`, time.Now())
	p.header["X-GitHub-Event"] = event
	return p
}

// commandPosting is a listed sender's, or a stranger's. On GitHub it labels an issue that has the text for its title.
func commandPosting(service string, listed bool, text string) posting {
	sender := map[string]string{"github": "listed", "slack": "ULISTED", "discord": "1001"}[service]
	if !listed {
		sender += "2"
	}
	quoted, _ := json.Marshal(text)
	return signedPosting(service, map[string]string{
		"github": fmt.Sprintf(`{"action":"labeled","label":{"name":"playhead"},"sender":{"login":%q},"repository":{"full_name":"acme/shop"},`+
			`"issue":{"html_url":"https://github.com/acme/shop/issues/7","title":%s,"body":null}}`, sender, quoted),
		"slack": url.Values{"command": {"/playhead"}, "text": {text}, "user_id": {sender}, "trigger_id": {rand.Text()},
			"response_url": {"https://hooks.slack.com/commands/T1/2/3"}}.Encode(),
		"discord": fmt.Sprintf(`{"type":2,"id":%q,"application_id":"55","token":"TOKEN","member":{"user":{"id":%q}},`+
			`"data":{"name":"playhead","options":[{"type":3,"name":"command","value":%s}]}}`, rand.Text(), sender, quoted),
	}[service], time.Now())
}

func (in *inbound) request(line, body string, header map[string]string) (int, string) {
	in.t.Helper()
	response, answer := (&dashboard{t: in.t, origin: in.origin}).send(line, body, header)
	return response.StatusCode, answer
}

func (in *inbound) post(p posting) (int, string) {
	in.t.Helper()
	return in.request("POST /"+p.service, p.body, p.header)
}

// reply returns what a chat shows, whether that came in the answer or, on a busy machine, after it.
func (in *inbound) reply(p posting) string {
	in.t.Helper()
	status, answer := in.post(p)
	if status != http.StatusOK {
		in.t.Fatalf("%s got %d: %s", p.service, status, answer)
	}
	if gjson.Get(answer, "type").Int() == 5 || gjson.Get(answer, "text").Str == "Working on it." {
		_, answer = in.letter()
	}
	return gjson.Get(answer, "text").Str + strings.ReplaceAll(gjson.Get(answer, "data.content").Str+gjson.Get(answer, "content").Str, `\`, "")
}

func (in *inbound) openStore() *store.Store {
	st := must(store.Open(filepath.Join(in.Dir, ".playhead")))(in.t)
	in.t.Cleanup(func() { st.Close() })
	return st
}

func (in *inbound) tasks() []board.Task { return must(board.AsWorker(in.openStore()).Tasks())(in.t) }

// inboundUntil waits for what sends no word.
func inboundUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(dashboardPatience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}
