//go:build linux

package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

const signingSecret = "hunter2-signs-the-webhook"

func connect(t *testing.T, p *testkit.Project, secrets string, args ...string) {
	t.Helper()
	cmd := p.Command(append([]string{"integration", "add"}, args...)...)
	cmd.Stdin = strings.NewReader(secrets)
	if said, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(said), "hunter2") {
		t.Fatalf("integration add %v: %v\n%s", args, err, said)
	}
}

// connectAll sends a project's messages to paths of a server that end in the kinds' names.
func connectAll(t *testing.T, p *testkit.Project, server *teamServer, args ...string) {
	t.Helper()
	connect(t, p, server.URL+"/hunter2-in-a-path/webhook\n"+signingSecret, append([]string{"webhook"}, args...)...)
	for _, kind := range []string{"slack", "discord"} {
		connect(t, p, server.URL+"/hunter2-in-a-path/"+kind, append([]string{kind}, args...)...)
	}
}

// awaitIntegration waits until a field of the first integration's status has a text.
func awaitIntegration(t *testing.T, p *testkit.Project, field, want string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		listed := p.MustRun("integration", "list", "--json").Stdout
		if strings.Contains(gjson.Get(listed, "0."+field).String(), want) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("want %s to be %q in %s", field, want, listed)
		}
	}
}

func TestIntegrationsHearOfANoticeAnApprovalAndTheEndWithNoDashboard(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), newTeamServer(t)
	p.MustRun("record", "--name", "earlier", "--", "true")
	connectAll(t, p, server)
	notice := `<!channel> @everyone **look** [here](https://a.example)\nproject: all is well ` + teamToken
	p.WriteFile("calls", `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"notify","arguments":{"text":"`+notice+`"}}}
`)
	agent := p.Command("record", "--name", "busy", "--", "sh", "-c", `"$0" mcp board <calls; "$0" vault ask DEPLOY_KEY --reason zeppelin; exit 3`, testkit.Binary(t))
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	kinds := []string{"/webhook", "/slack", "/discord"}
	for _, kind := range kinds {
		server.await(kind, 2)
	}
	p.MustRun("deny", gjson.Get(server.received("/webhook")[1].body, "approval.id").Str)
	_ = agent.Wait()
	for _, kind := range kinds {
		server.await(kind, 3)
	}

	wantEqual(t, "the events", gjson.Get(server.text("/webhook"), "..#.event").Raw, `["notice","approval","run"]`)
	wantEqual(t, "the run", gjson.Get(server.text("/webhook"), "..2.run.[name,status,exit_code]").Raw, `["busy","finished",3]`)
	for _, request := range server.received("/webhook") {
		mac := hmac.New(sha256.New, []byte(signingSecret))
		mac.Write([]byte(request.body))
		wantEqual(t, "the signature", request.header.Get("X-Playhead-Signature"), fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		wantEqual(t, "the delivery", request.header.Get("X-Playhead-Delivery"), gjson.Get(request.body, "id").Str)
	}
	slack, discord := gjson.Get(server.text("/slack"), "..#.text|@tostr").Str, gjson.Get(server.text("/discord"), "..0.content").Str
	wantText(t, gjson.Get(slack, "0").Str, "│ &lt;!channel&gt; @\u200beveryone", "\n│ project: all is well")
	wantText(t, slack, "waits for your approval", "DEPLOY_KEY", "playhead approve ", "run busy of sh has ended: exit 3, ")
	wantText(t, discord, `\*\*look\*\* \[here\]\(https\:`)
	wantText(t, server.received("/discord")[0].header.Get("User-Agent"), "DiscordBot (")
	wantNoneOf(t, "what was sent", server.text(""), teamToken, "earlier", "vault ask", p.Dir)
	wantNoneOf(t, "what can be read", storedText(t, p)+p.MustRun("integration", "list", "--json").Stdout+p.ReadFile(p.Home+"/.config/playhead/integrations.toml"), "hunter2")
}

func TestIntegrationsLoseNothingAndHoldUpNoRunWhileOneIsDown(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), newTeamServer(t)
	connect(t, p, server.URL+"/hunter2-in-a-path\n"+signingSecret, "webhook")
	release := make(chan struct{})
	server.answerWith(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		w.Header().Set("Retry-After", "3000")
		http.Error(w, "upgrading "+r.URL.Path, http.StatusServiceUnavailable)
	})
	// These return while no request has been answered, so they have waited for none.
	p.MustRun("record", "--name", "one", "--", "true")
	killed := startPuppet(t, p, "record", "--name", "killed", "--", "sh", "-c", puppetScript)
	_ = killed.cmd.Process.Kill()
	_ = killed.cmd.Wait()
	p.MustRun("record", "--name", "two", "--", "true")
	close(release)
	awaitIntegration(t, p, "waiting", "3")
	awaitIntegration(t, p, "problem", "503")
	failed := p.Run("integration", "test", "webhook")
	wantEqual(t, "the exit code of a test that fails", failed.Code, 1)
	wantText(t, failed.Stderr, "503", "upgrading")
	wantNoneOf(t, "the errors", failed.Stderr+storedText(t, p), "hunter2")

	server.answerWith(nil)
	wantText(t, p.MustRun("integration", "test", "webhook").Stderr, "a test message has arrived", "the 3 that waited")
	wantEqual(t, "what has arrived", len(server.received("")), 4)
	wantText(t, gjson.Get(server.text(""), "..#.run.[name,status]").Raw, `["one","finished"]`, `["killed","interrupted"]`, `["two","finished"]`)
}

func TestIntegrationsAreToldOfTasksByTheWorkerWhichObeysRetryAfter(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), newTeamServer(t)
	startDashboard(t, p, "--no-open")
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	person := must(board.AsPerson(st))(t)
	must(person.AddTask(board.Draft{Title: "From before"}))(t)
	connect(t, p, server.URL, "slack", "--on", "task")
	var refused atomic.Pointer[time.Time]
	server.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		refused.Store(new(time.Now()))
		server.answerWith(nil)
		w.Header().Set("Retry-After", "2.5")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	p.MustRun("record", "--", "true")
	task, worker := must(person.AddTask(board.Draft{Title: "Ping <@U024BE7LH>"}))(t), board.AsWorker(st)
	must(person.Queue(task.ID, board.Recipe{}))(t)
	must(person.Cancel(task.ID))(t)
	must(worker.Comment(task.ID, "no news for a chat"))(t)
	server.await("", 2)
	if waited := time.Since(*refused.Load()); waited < 2500*time.Millisecond {
		t.Errorf("it came back after %v", waited)
	}
	wantText(t, gjson.Get(server.text(""), "..0.text").Str, board.ShortID(task.ID), "“Ping &lt;@\u200bU024BE7LH&gt;” was added by")
	wantNoneOf(t, "what was sent", server.text(""), "From before", "has ended", "no news")
}

func TestIntegrationsAreToldOfTasksWithNoWorker(t *testing.T) {
	t.Parallel()
	p, server := newTaskRepo(t), newTeamServer(t)
	connect(t, p.Project, server.URL+"/slack", "slack", "--on=task")
	p.add("Edit", atGate)
	server.awaitText("/slack", "“Edit” was added")

	waiting := p.start("task", "run", "Edit")
	task := p.awaitGate("Edit")
	_ = waiting.Process.Signal(os.Interrupt)
	p.wantExit(waiting, 130)
	p.release(task)
	server.awaitText("/slack", "“Edit” waits for you to accept it")

	p.wantFailure(2, "--update changes it", "integration", "add", "slack", "--allow=U024BE7LH")
}

func TestIntegrationsKeepMessagesForANewURLAndDropThemWhenRemoved(t *testing.T) {
	t.Parallel()
	p, gone, server := testkit.NewProject(t), newTeamServer(t), newTeamServer(t)
	gone.answerWith(http.NotFound)
	connect(t, p, gone.URL, "discord", "--on", "run")
	p.MustRun("record", "--name", "kept", "--", "true")
	awaitIntegration(t, p, "problem", "404")
	connect(t, p, server.URL, "discord", "--update")
	server.await("", 1)
	wantText(t, server.text(""), "run kept")
	awaitIntegration(t, p, "waiting", "0")
	wantText(t, p.MustRun("integration", "list").Stdout, " runs ")

	server.answerWith(http.NotFound)
	p.MustRun("record", "--", "true")
	awaitIntegration(t, p, "problem", "404")
	wantNoneOf(t, "the status of telemetry", p.MustRun("telemetry", "status", "--json").Stdout, "discord")
	wantEqual(t, "the exit code of dropping it as telemetry", p.Run("telemetry", "drop", "integration discord").Code, 2)
	wantText(t, p.MustRun("integration", "rm", "discord").Stderr, "1 message that waited")
	wantEqual(t, "the vault", strings.TrimSpace(p.MustRun("vault", "list", "--json").Stdout), "[]")
}

func TestIntegrationsAreAPersonsAndOneProjectsAlone(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	testkit.NewStandIn(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was called", r.Host) })).Use(p)
	elsewhere := *p
	elsewhere.Dir = t.TempDir()
	connect(t, &elsewhere, "https://hooks.example/a", "slack")

	byAgent := p.Run("record", "--", "sh", "-c", `echo https://hooks.example/b | "$0" integration add slack`, testkit.Binary(t))
	wantText(t, byAgent.Stderr, "for a person to do")
	inArguments := p.Run("integration", "add", "slack", "https://hooks.example/hunter2")
	wantEqual(t, "the exit codes", [3]int{byAgent.Code, inArguments.Code, p.Run("integration", "test", "slack").Code}, [3]int{2, 2, 2})
	wantNoneOf(t, "the refusal", inArguments.Stderr, "hunter2")
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	wantEqual(t, "whether anything was left to be sent", st.HasTables("outbox") || st.HasTables("announce"), false)
}

func TestIntegrationAsksForItsSecretsUnseen(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), newTeamServer(t)
	c := openConsole(t, p, 120, 30, "integration", "add", "webhook")
	c.see("The webhook URL")
	c.press(server.URL+"/hunter2\r", "The signing secret")
	c.press(signingSecret+"\r", "webhook is set up")
	wantNoneOf(t, "the screen", c.screen.Text(), "hunter2")
	wantEqual(t, "the exit code", c.end(""), 0)
	p.MustRun("integration", "test", "webhook")
	wantEqual(t, "the event", server.received("/hunter2")[0].header.Get("X-Playhead-Event"), "test")
}
