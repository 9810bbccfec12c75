//go:build linux

package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/testkit"
)

func TestBrowserNotesKeepBothOfTwoEdits(t *testing.T) {
	l := startListener(t)
	tab := openBrowser(t)
	tab.open(l.dashboard, "/board/notes")
	tab.see(".empty", "No notes yet")
	tab.press("n")
	tab.fill("#note-dialog [name=title]", "Release <b>checklist</b>")
	tab.fill("#note-dialog [name=text]", "# Before a release\n\n- Run `make lint`\n- Tag it\n\n<img src=x> stays text.")
	tab.click("#note-dialog .primary")
	tab.see("#note-text li code", "make lint")
	tab.see("#note-text", "<img src=x> stays text.")

	tab.press("e")
	tab.await(`document.activeElement.matches("#note-editor textarea")`)
	tab.fill("#note-editor textarea", "# Before every release\n\n- Run `make lint`\n- Tag it\n\n<img src=x> stays text.")
	shelf := note.In(l.store)
	written := must(shelf.Find("Release <b>checklist</b>"))(t)
	must(shelf.Append(note.Agent("claude", "run"), written.ID, "\nThe changelog is generated."))(t)
	tab.see("#history", "claude (agent)")
	tab.click("#note-editor .primary")
	tab.see("#note-text h1", "Before every release")
	tab.see("#note-text", "The changelog is generated.")

	tab.click("#schedule-note")
	tab.fill("#schedule-dialog [name=at]", "soon")
	tab.tolerate("status of 400")
	tab.click("#schedule-dialog .primary")
	tab.see("#schedule-dialog [data-refusal]", `"soon" is no time`)
	tab.fill("#schedule-dialog [name=at]", "now")
	tab.click("#schedule-dialog .primary")
	l.screen.await("heard <The changelog is generated.>")
	tab.see("#schedules", "sent")
	tab.audit("board-note")

	tab.click("#version-1 a")
	tab.see("#note-change ins", "Before a release")
	tab.click("#note-change button")
	tab.see("#note-text h1", "Before a release")
	tab.click("#delete-note")
	tab.click("#delete-dialog .primary")
	tab.tolerate("status of 404") // the page may hear of the deletion before it has left
	tab.see(".empty", "No notes yet")
}

// inProject runs a script where playhead is run, and returns what it printed.
func inProject(t *testing.T, project *testkit.Project, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = project.Dir, project.Env, t.Output()
	return strings.TrimSpace(string(must(cmd.Output())(t)))
}

const firstCommit = `git config --global user.name Person; git config --global user.email person@example.com
	git init -q -b main; git add .; git commit -qm 'Start the project'
	git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin main`

func TestBrowserGitPanelStagesCommitsAndPushes(t *testing.T) {
	project := testkit.NewProject(t)
	project.WriteFile("src/greet.go", "package greet\n\nconst Word = \"hello\"\n")
	inProject(t, project, firstCommit+`; sed -i s/hello/welcome/ src/greet.go; echo 'Ask about <b>it</b>' >TODO`)
	d := startDashboard(t, project, "--no-open")
	tab := openBrowser(t)
	tab.open(d, "/board/git")
	tab.see("#unstaged ins", "Ask about <b>it</b>")
	tab.press("jjs")
	tab.see("#staged ins", "welcome")
	tab.press("c")
	tab.write("Say welcome")
	tab.audit("board-git")
	tab.click("#commit-button")
	tab.see("#unpushed li", "Say welcome")
	tab.click("#unpushed .push")
	tab.see("#unpushed dialog pre", "remote.git")
	tab.click("#unpushed dialog .primary")
	tab.see("#unpushed", "No commits wait")
	wantEqual(t, "what was pushed", inProject(t, project, `git -C ~/remote.git show --format=%s --name-only main`), "Say welcome\n\nsrc/greet.go")
	wantEqual(t, "what is left", inProject(t, project, `git status --short`), "?? TODO")
}
