//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// A boardSite is a project with a dashboard, and a browser on that.
type boardSite struct {
	*testkit.Project
	t         *testing.T
	dashboard *dashboard
	tab       *browserTab
	reader    board.Board
}

func openBoardSite(t *testing.T, project *testkit.Project) boardSite {
	project.WriteFile("README.md", greetingReadme)
	inProject(t, project, firstCommit)
	d := startDashboard(t, project, "--no-open")
	st := must(store.Open(project.Dir + "/.playhead"))(t)
	t.Cleanup(func() { st.Close() })
	site := boardSite{project, t, d, openBrowser(t), board.AsWorker(st)}
	site.tab.open(d, "/board")
	site.tab.see("#no-tasks", "No tasks yet")
	return site
}

func (s boardSite) task(title string) board.Task { return must(s.reader.Task(title))(s.t) }

func (s boardSite) choose(field, value string) {
	s.tab.eval(fmt.Sprintf(`document.querySelector(%q).value = %q`, "dialog[open] "+field, value))
}

// submit presses the open dialog's main button, and waits until that has closed it.
func (s boardSite) submit() {
	s.t.Helper()
	s.tab.click("dialog[open] .primary")
	s.tab.await(`!document.querySelector("dialog[open]")`)
}

func (s boardSite) draftTask(title, description, agent string) {
	s.t.Helper()
	s.tab.press("n")
	s.tab.fill("#task-dialog [name=title]", title)
	s.tab.fill("#task-dialog [name=description]", description)
	s.choose("[name=agent]", agent)
}

func (s boardSite) openTask(title string) {
	s.t.Helper()
	s.tab.open(s.dashboard, "/board/tasks/"+s.task(title).ID)
	s.tab.see("h1", title)
}

// heldModel has each agent write a greeting, and keeps it from ending until release is closed.
func heldModel(release <-chan struct{}) http.Handler {
	model := &scripted.Provider{Script: scripted.Script{
		Steps: []scripted.Step{
			{Command: "cat README.md"},
			{Command: `echo "hello from $PWD" > hello.txt`},
			{Command: "echo 'See hello.txt.' >> README.md; echo written-$((6*7))"},
		},
		Last: "I wrote `hello.txt`, and the README points to it.",
		Cue:  "Say goodbye too",
		Detour: &scripted.Script{
			Steps: []scripted.Step{{Command: "echo goodbye > goodbye.txt"}},
			Last:  "I wrote `hello.txt`, and the README points to it.",
		},
	}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("written-42")) {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		model.ServeHTTP(w, r)
	})
}

func TestBrowserJudgesOneOfThreeTasksOfRealAgents(t *testing.T) {
	agents := []string{"codex", "codex", "codex"} // the lightest
	if testkit.Full() {
		agents = []string{"claude", "codex", "gemini"}
	}
	for _, name := range agents {
		testkit.Need(t, name, "run `make tools`")
	}
	if !testkit.Isolate(t) {
		return
	}
	release := make(chan struct{})
	provider := httptest.NewServer(heldModel(release))
	t.Cleanup(provider.Close)
	project := testkit.NewProject(t)
	for _, name := range agents {
		agent := realAgents()[name]
		greetingJob{Project: project}.writeHome(agent.config)
		for variable, value := range agent.env {
			project.Setenv(variable, value)
		}
		project.Setenv(agent.keyVar, greetingKey)
		project.Setenv(agent.baseURLVar, provider.URL+agent.baseURLPath)
	}
	s := openBoardSite(t, project)
	tab, titles := s.tab, []string{"Greet new users", "Greet returning users", "Greet the admins"}
	tab.audit("board-empty")
	for i, title := range titles {
		s.draftTask(title, "Write a greeting to `hello.txt`, and mention it in the README.", agents[i])
		s.submit()
	}

	// No agent can end yet, so each works while the others do.
	for _, title := range titles {
		s.openTask(title)
		tab.see("#task-diff ins", "See hello.txt.")
		tab.see("#task-diff ins", "hello from "+s.task(title).Worktree)
	}
	tab.audit("board-task-working")
	tab.click("#watch-task")
	tab.see(screenRows, "attempt 1")
	tab.click(`.bar a[href="/board"]`)
	tab.see("#group-working", "Working 3")
	close(release)
	tab.see("#attention", "3 wait for you")
	tab.see("#group-awaiting_acceptance", "3")

	tab.press("j" + kb.Enter)
	tab.see("#report", "the README points to it")
	tab.audit("board-task")
	first := s.task(titles[0])
	step := tab.eval(`document.querySelector('[id="work-hello.txt"] .file-tools a').textContent.slice("step ".length)`)
	tab.press("jjs")
	tab.await(fmt.Sprintf(`location.pathname == "/runs/%s" && document.querySelector("#step .call")?.dataset.call == %s`, first.Latest().Run(), step))
	tab.see("#step", "> hello.txt")
	tab.see("#files ins", "hello from")
	tab.see("button", "Fork from here")
	tab.eval(`history.back()`)

	tab.see("#send-back", "Send back")
	tab.press("b")
	tab.write("Say goodbye too.")
	tab.audit("board-send-back")
	s.submit()
	tab.see("#attempt-2", "awaiting acceptance")
	tab.see("#task-diff ins", "goodbye")
	tab.see(`[id="work-hello.txt"] .file-tools`, "attempt 1")
	tab.audit("board-second-attempt")
	tab.click("#since")
	tab.see("#changes", "1 file")
	status, refusal := s.dashboard.ask("POST /api/actions/task-accept", fmt.Sprintf(`{"task": %q, "attempt": 1, "confirm": "yes"}`, first.ID))
	if status != http.StatusConflict {
		t.Errorf("accepting the first attempt gave %d, %s", status, refusal)
	}
	tab.press("a")
	tab.see("dialog", "Accept attempt 2?")
	s.submit()
	tab.see("#task-state", "Done")
	tab.see("#attention", "2 wait for you")
	wantEqual(t, "the branch's files", inProject(t, project, "git diff --name-only main "+first.Branch), "README.md\ngoodbye.txt\nhello.txt")
	wantEqual(t, "changes in the person's checkout", inProject(t, project, "git status --short"), "")
}
