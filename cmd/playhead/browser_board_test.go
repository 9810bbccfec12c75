//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// callBoard is a shell function that uses one of the board's tools, as the run that it is in.
const callBoard = `tool() { curl -sS "$PLAYHEAD_URL/_playhead/board/$1" -d "$2"; }; `

// withShellAgents gives the project's user agents that are shell scripts.
func withShellAgents(t *testing.T) *testkit.Project {
	testkit.Need(t, "curl", "install curl")
	project, settings := testkit.NewProject(t), ""
	for name, script := range map[string]string{
		"scribe":  `echo "$PLAYHEAD_TASK" >>work.txt`,
		"sleeper": `echo half >half.txt; exec sleep 600`,
		"critic":  callBoard + `tool verify_task '{"task": "'$PLAYHEAD_TASK'", "passed": false, "text": "There is **no test**. <img src=x>"}'`,
	} {
		settings += fmt.Sprintf("[[agent]]\nname = %q\ncommand = %s\n", name, must(json.Marshal([]string{"sh", "-c", script, "{prompt}"}))(t))
	}
	greetingJob{Project: project}.writeHome(map[string]string{".config/playhead/config.toml": settings})
	return project
}

func TestBrowserThreadTakesTasksThroughReviewAndCleanUp(t *testing.T) {
	s := openBoardSite(t, withShellAgents(t))
	tab := s.tab
	tab.press("t")
	tab.write("Resumable <b>exports</b>")
	tab.fill("#thread-dialog [name=objective]", "An export that was cut off goes on from where it was.")
	s.choose("[name=agent]", "scribe")
	s.choose("[name=reviewer]", "critic")
	tab.fill("#thread-dialog [name=limit]", "2")
	tab.audit("board-new-thread")
	s.submit()
	tab.see("#thread-facts", "Reviewed by critic")
	thread := must(s.reader.Threads())(t)[0]

	s.MustRun("thread", "edit", thread.ID, "--plan", "1. Store the cursor\n2. Resume\n")
	tab.see("#plan li", "Resume")
	tab.press("p")
	tab.fill("#plan-editor textarea", "1. Store the cursor first\n2. Resume\n")
	s.MustRun("thread", "edit", thread.ID, "--plan", "1. Store the cursor\n2. Resume\n3. Document it\n")
	tab.click("#plan-editor .primary")
	tab.see("#plan li", "cursor first")
	tab.see("#plan li", "Document it")
	tab.click("#thread-notes button")
	tab.write("Formats")
	s.submit()
	tab.see("#note-text", "empty")
	tab.press("u")
	tab.see("#thread-notes", "Formats")

	s.draftTask("Store the cursor", "Keep it in `export.json`. <script>alert(1)</script>", "")
	s.submit()
	tab.see("#tasks", "Store the cursor")
	s.draftTask("Resume from it", "Read it at the start.", "sleeper")
	tab.click("#task-dialog [name=after]")
	tab.audit("board-new-task")
	s.submit()
	tab.see("[data-state=queued]", "after 1 task")
	tab.see("[data-state=awaiting_acceptance]", "faults found")
	tab.audit("board-thread")

	tab.click("#attention")
	tab.see("#review strong", "no test")
	tab.press("c")
	tab.write("A test can follow.")
	tab.click("#comment button")
	tab.see("#history .said", "A test can follow.")
	tab.seeOnlyOwnMarkup()
	tab.audit("board-reviewed")
	tab.press("a")
	s.submit()
	tab.see("#accepted", "Its work is on the branch")

	tab.tolerate("status of 409")
	tab.click("#clean-task")
	tab.click("#clean-dialog .primary")
	tab.see("#clean-dialog [data-refusal]", "1 commit neither merged nor pushed")
	tab.seeNo("#clean-dialog [data-refusal]", "playhead:")
	tab.audit("board-clean")
	tab.click("#clean-dialog [data-closes]")
	tab.press("g")
	tab.see("#unpushed li", "Store the cursor")
	tab.click("#unpushed .push")
	s.submit()
	tab.see("#unpushed", "No commits wait")
	tab.audit("board-task-git")
	tab.press("d")
	tab.see("#task-diff ins", s.task("Store the cursor").ID)
	tab.click("#clean-task")
	s.submit()
	tab.await(`!document.querySelector("#clean-task")`)
	tab.see("#task-diff ins", s.task("Store the cursor").ID)

	tab.click("#before a")
	tab.see("#task-diff ins", "half")
	worktree := s.task("Resume from it").Worktree
	tab.click("#cancel-task")
	s.submit()
	tab.see("#problem", "Cancelled by")
	tab.click("#delete-task")
	tab.click("#delete-dialog .primary")
	tab.see("#delete-dialog [data-refusal]", "half.txt")
	tab.click("#delete-dialog [name=force]")
	tab.tolerate("status of 404") // the page may hear of the deletion before it has left
	tab.click("#delete-dialog .primary")
	tab.see("#thread-facts", "2 at once")
	tab.seeNo("#tasks", "Resume from it")
	if _, err := os.Stat(worktree); !os.IsNotExist(err) {
		t.Errorf("the worktree is still there: %v", err)
	}
	tab.click("#delete-thread")
	tab.click("#delete-dialog .primary")
	tab.see("#delete-dialog [data-refusal]", "still has tasks")
}

func TestBrowserShowsWhatARunningAgentDoesAtTheBoard(t *testing.T) {
	s := openBoardSite(t, withShellAgents(t))
	tab := s.tab
	s.MustRun("task", "add", "Mend the link")
	s.MustRun("task", "add", "Mend it again")
	agent := s.Command("record", "--", "sh", "-c", callBoard+`echo before >before.txt
		tool read_board {}
		tool claim_task '{"task": "Mend the link"}'; echo mended >link.txt
		tool report '{"task": "Mend the link", "text": "It is mended."}'
		tool propose_deletion '{"task": "Mend it again", "reason": "It is a <i>duplicate</i>."}'; echo after >after.txt
		tool notify '{"text": "The <b>docs</b> have more dead links."}'; read -r _`)
	keyboard := must(agent.StdinPipe())(t)
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_, _ = io.WriteString(keyboard, "\n")
		keyboard.Close()
		_ = agent.Wait()
	}()

	tab.see("#agent-notices", "The <b>docs</b> have more dead links.")
	tab.click("#seats button")
	tab.see("#seats .badge", "reviewer")
	wantEqual(t, "the seat is a reviewer's", must(s.reader.Seats())(t)[0].Reviewer, true)
	tab.audit("board-all")
	s.openTask("Mend the link")
	tab.see("#task-diff ins", "mended")
	tab.see("#changes", "1 file")
	s.openTask("Mend it again")
	tab.see("#proposal", "It is a <i>duplicate</i>.")
	tab.audit("board-proposal")
	tab.click("#proposal button")
	tab.see("#history", "kept it")
	tab.press("e")
	tab.fill("#edit-dialog [name=title]", "Mend the other links")
	s.submit()
	tab.see("h1", "Mend the other links")
}

func TestTUIReadsSendsBackAndAcceptsATask(t *testing.T) {
	project := withShellAgents(t)
	project.WriteFile("README.md", greetingReadme)
	inProject(t, project, firstCommit)
	project.MustRun("task", "add", "Keep a log", "--agent", "scribe")
	project.MustRun("task", "run", "Keep a log")
	c := openConsole(t, project, 100, 30, "tui")
	c.see(`A task awaits acceptance \(T shows it\): Keep a log`)
	c.press("T", `awaiting acceptance +Keep a log`)
	c.press("\r", `as attempt 1 left them`, `work.txt  added  \+1`)
	c.press("b", `what is to change`)
	c.press("-- twice\r", `queued +Keep a log`)
	project.MustRun("task", "run", "Keep a log")
	c.see(`awaiting acceptance +Keep a log`)
	c.press("\r", `as attempt 2 left them`, `work.txt  added  \+2`)
	c.press("a", `Nothing is merged`)
	c.press("y", `No task is unfinished`, `--attempt=2`)
	var task struct {
		State    string
		Attempts []struct {
			SentBack string `json:"sent_back"`
		}
	}
	if err := json.Unmarshal([]byte(project.MustRun("task", "show", "Keep a log", "--json").Stdout), &task); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the state and the comment", task.State+": "+task.Attempts[0].SentBack, "done: -- twice")
}
