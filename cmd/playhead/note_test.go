//go:build linux

package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// A listener is a dashboard with an agent in one terminal, which repeats each prompt that it is sent.
type listener struct {
	*testkit.Project
	t         *testing.T
	dashboard *dashboard
	screen    *terminalViewer
	store     *store.Store
}

func startListener(t *testing.T) listener {
	project := newShellProject(t)
	addAgent(project, `echo listening; while read -r line; do line=${line#*200~}; echo "heard <${line%?'[201~'}>"; done`)
	d := startDashboard(t, project, "--no-open")
	screen := d.view(d.start("POST /api/actions/record", `{"agent": "scripted", "sandbox": "off"}`), 80, 24)
	screen.await("listening")
	st := must(store.Open(project.Dir + "/.playhead"))(t)
	t.Cleanup(func() { st.Close() })
	return listener{project, t, d, screen, st}
}

func (l listener) schedule(title string, flags ...string) schedule.Schedule {
	l.t.Helper()
	return l.scheduleText(title, "About "+title, flags...)
}

func (l listener) scheduleText(title, text string, flags ...string) (s schedule.Schedule) {
	l.t.Helper()
	l.MustRun("note", "add", title, "--text", text)
	result := l.MustRun(append([]string{"note", "schedule", title, "--json", "--terminal", l.screen.id}, flags...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &s); err != nil {
		l.t.Fatal(err)
	}
	return s
}

func (l listener) await(what string, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(dashboardPatience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.t.Fatalf("waiting for %s:\n%v", what, l.Run("note", "schedules"))
		}
	}
}

func (l listener) awaitState(id string, state schedule.State) {
	l.t.Helper()
	l.await(id+" to be "+string(state), func() bool {
		return slices.ContainsFunc(must(schedule.List(l.store))(l.t), func(s schedule.Schedule) bool { return s.ID == id && s.State == state })
	})
}

// question returns the approval that asks about a note, once there is one.
func (l listener) question(title string) (found approval.Approval) {
	l.t.Helper()
	l.await("a question about "+title, func() bool {
		for _, found = range must(approval.Waiting(l.store))(l.t) {
			if strings.Contains(found.Text, fmt.Sprintf("%q", title)) {
				return true
			}
		}
		return false
	})
	return found
}

// sleep stops the worker while the clock goes on, as a machine's sleep does.
func (l listener) sleep() (wake func()) {
	worker := l.dashboard.cmd.Process
	wake = func() { _ = worker.Signal(unix.SIGCONT) }
	l.t.Cleanup(wake)
	// It must not be stopped while it holds the store's write lock.
	tables := must(l.store.Tables("none", fstest.MapFS{}))(l.t)
	must(0, tables.Write(func(*sql.Tx) error {
		return errors.Join(worker.Signal(unix.SIGSTOP), unix.Waitid(unix.P_PID, worker.Pid, nil, unix.WSTOPPED, nil))
	}))(l.t)
	return wake
}

func TestScheduledNoteThatIsStaleHoldsAndAsks(t *testing.T) {
	t.Parallel()
	l := startListener(t)
	punctual := l.schedule("punctual", "--at", "now")
	l.screen.await(`heard <About punctual>`)
	l.awaitState(punctual.ID, schedule.Sent)

	wake := l.sleep()
	wanted := l.schedule("wanted", "--at", "now", "--grace", "1ms")
	unwanted := l.schedule("unwanted", "--at", "now", "--grace", "1ms")
	withdrawn := l.schedule("withdrawn", "--at", "now", "--grace", "1ms")
	altered := l.schedule("altered", "--at", "now", "--every", "1h")
	must(note.In(l.store).Edit(note.Agent("other", "run"), altered.Note, note.Edit{Text: "An agent's words"}))(t)
	wake()

	wantText(t, l.question("wanted").Text, "passed while the machine slept")
	wantText(t, l.question("altered").Text, "other (agent) changed it")
	wantText(t, l.MustRun("note", "schedules").Stdout, wanted.ID+"  held")
	l.MustRun("deny", l.question("unwanted").ID)
	l.awaitState(unwanted.ID, schedule.Dropped)
	l.MustRun("deny", l.question("altered").ID)
	l.awaitState(altered.ID, schedule.Waiting)
	l.question("withdrawn")
	l.MustRun("note", "unschedule", withdrawn.ID)
	l.await("one question to be left", func() bool { return len(must(approval.Waiting(l.store))(t)) == 1 })

	// The question outlives its worker, and the note is the first that the agent hears.
	l.dashboard.stop()
	l.dashboard = startDashboard(t, l.Project, "--no-open")
	l.screen = l.dashboard.view(l.screen.id, 80, 24)
	l.screen.await(`heard <About punctual>`)
	l.MustRun("approve", l.question("wanted").ID)
	wantEqual(t, "the next prompt", l.screen.await(`heard <(.*)>`)[1], "About wanted")
	l.awaitState(wanted.ID, schedule.Sent)
}

func TestScheduledNoteIsNeverTypedIntoAShell(t *testing.T) {
	t.Parallel()
	l := startListener(t)
	shell := l.dashboard.shell()
	l.MustRun("note", "add", "late", "--text", "touch typed")
	refused := l.Run("note", "schedule", "late", "--terminal", shell.id, "--at", "now")
	wantText(t, refused.Stderr, "is not recording an agent")

	// The agent ends while its note is held, and leaves the terminal to the shell.
	shell.enter("playhead record -- bash agent.sh")
	shell.await("listening")
	l.screen = shell
	l.await("the terminal to see its agent", func() bool { return len(schedule.Recipients(l.store, l.dashboard.terminals())) == 2 })
	held := l.schedule("held", "--at", "now", "--grace", "1ns")
	question := l.question("held")
	shell.send(websocket.MessageBinary, "\x04")
	shell.await("ready> ")
	l.MustRun("approve", question.ID)
	l.awaitState(held.ID, schedule.Failed)
	shell.enter("echo nothing-$((1+1))")
	if before := shell.await(`(?s)(.*)nothing-2`)[1]; strings.Contains(before, "About held") {
		t.Errorf("the shell was sent the note: %q", before)
	}
}

func TestNoteEditorKeepsWhatChangesMeanwhile(t *testing.T) {
	t.Parallel()
	project := testkit.NewProject(t)
	project.MustRun("note", "add", "Plan", "--text", "one\ntwo\nthree")
	project.WriteFile("editor.sh", `playhead note append plan four && sed -i s/one/ONE/ "$1"`)
	project.Setenv("EDITOR", "sh editor.sh")
	console := openConsole(t, project, 120, 24, "note", "edit", "plan")
	console.see("merged with what others changed")
	wantEqual(t, "the exit code", console.end(""), 0)
	wantEqual(t, "the note", project.MustRun("note", "show", "plan").Stdout, "ONE\ntwo\nthree\nfour\n")
}
