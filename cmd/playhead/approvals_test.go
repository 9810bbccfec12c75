//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// askAboutLastRun asks as a run's host would, and returns once the question waits.
func askAboutLastRun(t *testing.T, p *testkit.Project, text string) (id string, approved func() bool) {
	t.Helper()
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	t.Cleanup(func() { st.Close() })
	asked, decided := make(chan string, 1), make(chan bool, 1)
	question := approval.Question{
		Run: must(st.Find("last"))(t).ID, Kind: "call", Text: text, Detail: "DELETE https://git.example/repos/a/b", Wait: time.Hour,
		Asked: func(a approval.Approval) { asked <- a.ID },
	}
	go func() {
		defer close(asked)
		decision, _ := approval.Ask(t.Context(), st, question) // a failure is a no
		decided <- decision.Approved()
	}()
	return <-asked, func() bool { return <-decided }
}

func TestOnlyAPersonsFirstAnswerCountsAndItStaysWithTheRun(t *testing.T) {
	p := withGarden(t)
	id, approved := askAboutLastRun(t, p, "Delete the repository of ann@mail.example? \x1b[2J")
	if listed := p.MustRun("approvals").Stdout; !strings.Contains(listed, id+`  Delete the repository of ann@mail.example? \x1b[2J`) {
		t.Errorf("approvals lists:\n%s", listed)
	}
	if got := p.Run("record", "--", "playhead", "approve", id); got.Code != 2 || !strings.Contains(got.Stderr, "for a person") {
		t.Errorf("an agent's answer: %s", got)
	}
	p.MustRun("deny", id)
	if got := p.Run("approve", id); got.Code != 2 || !strings.Contains(got.Stderr, "has denied "+id+" already") || approved() {
		t.Errorf("a second answer: %s", got)
	}
	if got := p.MustRun("approvals", "--json").Stdout; got != "[]\n" {
		t.Errorf("still waiting: %s", got)
	}
	if events := shownRun(t, p, "garden").Events; len(events) != 1 || !strings.HasPrefix(events[0].Result(), "denied by ") || events[0].AfterCall != 2 {
		t.Errorf("the timeline has %+v", events)
	}

	p.MustRun("redact", "add", "--pattern", "email")
	p.MustRun("pack", "garden", "-o", "packed")
	p.MustRun("unpack", "packed", "--name", "copy")
	p.MustRun("export", "html", "garden", "-o", "garden.html")
	if events := shownRun(t, p, "copy").Events; len(events) != 1 || events[0].Result() != "denied" || events[0].AfterCall != 2 {
		t.Errorf("the pack's timeline has %+v", events)
	}
	for _, name := range []string{"packed/run.json", "garden.html"} {
		text := p.ReadFile(name)
		if !strings.Contains(text, "Delete the repository of") || strings.Contains(text, "ann@") || strings.Contains(text, "denied by") || strings.Contains(text, id) {
			t.Errorf("%s lacks the approval, or has the address or who answered", name)
		}
	}
}

func TestTUIAnswersApprovals(t *testing.T) {
	p := withGarden(t)
	c := openTUI(t, p, "garden")
	_, approved := askAboutLastRun(t, p, "Delete the repository a/b?")
	c.see(`Waits for you \(A answers\): Delete the repository a/b\?`)
	c.press("A", "DELETE https://git.example/repos/a/b", "means no")
	if c.press("y", "You have approved it"); !approved() {
		t.Error("the asker heard no")
	}
	c.press("i", `approval +Delete the repository a/b\? · approved by`)
}

func TestBrowserShowsApprovalsOnEveryPage(t *testing.T) {
	p := withGarden(t)
	d := startDashboard(t, p, "--no-open")
	tab := openBrowser(t)
	tab.open(d, "/terminals")
	tab.see(".empty", "No terminals yet")
	_, first := askAboutLastRun(t, p, "Delete the repository <b>a/b</b>?")
	_, second := askAboutLastRun(t, p, "Delete the branch main?")
	tab.see(".approval", "<b>a/b</b>")
	tab.await(`document.title.startsWith("(2 waiting)")`)

	tab.click(".approval a")
	tab.see("#step-title", "Step 1")
	tab.click(".approval:first-child [value=deny]")
	tab.see("#events", "denied by")
	tab.see(".approval:only-child [value=approve]:enabled", "Approve")
	tab.audit("approvals")
	tab.click(".approval [value=approve]")
	if first() || !second() {
		t.Error("the askers heard the wrong answers")
	}
	tab.see("#events", "approved by")
	tab.await(`!document.querySelector(".approval") && document.querySelector(".happenings").getAttribute("d")`)
	tab.click("#events [data-time]")
	tab.see("#step-title", "Step 2")
}
