//go:build linux

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/pty"
)

// A typed command spells its last word out in halves, as in fini"shed", so that
// its echo is not taken for its output.

func startShell(t *testing.T) (*testkit.Project, *dashboard, *terminalViewer) {
	t.Helper()
	t.Parallel()
	project := newShellProject(t)
	d := startDashboard(t, project, "--no-open")
	return project, d, d.shell()
}

func TestLiveShellIsTheUsersOwnAndIsShared(t *testing.T) {
	project, d, first := startShell(t)
	second := d.view(first.id, 90, 30)
	first.await(`"cols":90,"rows":30`)
	second.enter(`env >environment; shopt -q login_shell && echo "login in $PWD at $(stty size)."`)
	for _, viewer := range []*terminalViewer{first, second} {
		viewer.await("login in " + project.Dir + ` at 30 90\.`)
	}
	first.enter("stty size") // who types has the say
	second.await("24 80")
	if strings.Contains(project.ReadFile("environment"), d.token) {
		t.Error("the shell's environment holds the dashboard's token")
	}
	if info := d.awaitState(first.id, terminal.Idle); info.Recorded || info.Sandboxed {
		t.Errorf("the shell is described as %+v", info)
	}
	if _, runs := d.ask("GET /api/runs", ""); strings.TrimSpace(runs) != "[]" {
		t.Errorf("the shell was recorded: %s", runs)
	}
}

func TestLiveLongPasteArrivesWhole(t *testing.T) {
	_, _, viewer := startShell(t)
	viewer.enter(`stty raw -echo; echo pa"ste"; for n in {1..20}; do head -c 10000; sleep 0.01; done | sha256sum; stty sane`)
	viewer.await("paste")
	paste := make([]byte, 200_000)
	for i := range paste {
		paste[i] = byte(i % 251)
	}
	viewer.send(websocket.MessageBinary, string(paste))
	viewer.await(fmt.Sprintf("(?s)%x.*ready> ", sha256.Sum256(paste)))
}

func TestLiveSizeIsRightOnReconnecting(t *testing.T) {
	_, d, viewer := startShell(t)
	_ = viewer.socket.CloseNow()
	viewer = d.view(viewer.id, 132, 40)
	viewer.enter("stty size")
	viewer.await("40 132")
	viewer.send(websocket.MessageText, `{"cols": 133, "rows": 41}`)
	viewer.enter("stty size")
	viewer.await("41 133")
}

func TestLiveSlowViewerHoldsNothingUp(t *testing.T) {
	_, d, viewer := startShell(t)
	slow := d.view(viewer.id, 80, 24)
	slow.await("ready> ")
	slow.send(websocket.MessageText, `{"paused": true}`)
	slow.enter(`yes "$(printf %070d 0)" | head -c 60000000; grep VmHWM /proc/$PPID/status; echo fini"shed"; exit`)
	_ = viewer.socket.CloseNow()
	d.awaitState(slow.id, terminal.Exited)

	slow.send(websocket.MessageText, `{"paused": false}`)
	peak, _ := strconv.Atoi(slow.await(`VmHWM:\s+(\d+) kB\s+finished`)[1])
	if peak > 55_000 || slow.total > 10<<20 {
		t.Errorf("of 60 MB the viewer got %d bytes, and the holder grew to %d kB", slow.total, peak)
	}
}

func TestLiveTerminalLeavesNoChild(t *testing.T) {
	for name, end := range map[string]func(*dashboard, *terminalViewer){
		"when it exits": func(d *dashboard, v *terminalViewer) {
			v.enter("exit 3")
			if info := d.awaitState(v.id, terminal.Exited); *info.ExitCode != 3 {
				d.t.Errorf("it exited with %d", *info.ExitCode)
			}
			d.view(v.id, 80, 24).await("exit 3") // its screen stays
		},
		"when it is closed": func(d *dashboard, v *terminalViewer) {
			if status, answer := d.ask("DELETE /api/terminals/"+v.id, ""); status != http.StatusNoContent || len(d.terminals()) > 0 {
				d.t.Errorf("closing got %d %s, and left %v", status, answer, d.terminals())
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, d, viewer := startShell(t)
			viewer.enter(`sleep 1000 & (setsid sh -c "trap '' HUP TERM; echo children $! \$\$.; exec sleep 1000" &)`)
			children := viewer.await(`children (\d+) (\d+)\.`)[1:]
			end(d, viewer)
			for _, child := range children {
				if pid, _ := strconv.Atoi(child); syscall.Kill(pid, 0) == nil {
					t.Errorf("process %d outlived its terminal", pid)
				}
			}
		})
	}
}

func TestLiveStatesTellWorkFromWaiting(t *testing.T) {
	project, d, viewer := startShell(t)
	addAgent(project, `printf 'Name: '; read -r name; until [ -e stop ]; do printf .; sleep 0.1; done; exit 4`)
	agent := d.view(d.start("POST /api/actions/record", `{"agent": "scripted"}`), 80, 24)
	viewer.enter("sleep 1000")
	if info := d.awaitState(agent.id, terminal.Waiting); !info.Recorded || !info.Sandboxed || info.Run == "" {
		t.Errorf("the run is described as %+v", info)
	}
	// It has been silent for as long, and reads no keys.
	if info := d.awaitState(viewer.id, terminal.Working); info.Program != "sleep" {
		t.Errorf("the shell is described as %+v", info)
	}
	agent.enter("Ada")
	d.awaitState(agent.id, terminal.Working)
	project.WriteFile("stop", "")
	if info := d.awaitState(agent.id, terminal.Exited); *info.ExitCode != 4 {
		t.Errorf("the run exited with %d", *info.ExitCode)
	}
}

func TestLiveAgentsSurviveTheDashboardsDeath(t *testing.T) {
	t.Parallel()
	project := newBrowserProject(t)
	addAgent(project, `sh ask.sh 1; echo "agent waits"; read -r line; sh ask.sh 2; echo "read $line"`)
	d := startDashboard(t, project, "--no-open")
	ids := make([]string, 8)
	for i := range ids {
		ids[i] = d.start("POST /api/actions/record", fmt.Sprintf(`{"agent": "scripted", "sandbox": %v}`, i%2 == 0))
	}
	for _, id := range ids {
		d.view(id, 80, 24).await("agent waits")
	}
	d.kill()

	d = startDashboard(t, project, "--no-open")
	for _, id := range ids {
		viewer := d.view(id, 80, 24)
		viewer.await("agent waits")
		viewer.enter(id)
		viewer.await("read " + id)
	}
	for i, id := range ids {
		var run struct {
			Status    string
			Sandboxed bool
			Calls     int `json:"call_count"`
		}
		_, answer := d.ask("GET /api/runs/"+d.awaitState(id, terminal.Exited).Run, "")
		if json.Unmarshal([]byte(answer), &run) != nil || run.Status != "finished" || run.Calls != 2 || run.Sandboxed != (i%2 == 0) {
			t.Errorf("agent %d left %s", i, answer)
		}
	}
}

func TestLiveAttachDetachesBehindAnUnreadPaste(t *testing.T) {
	project, _, viewer := startShell(t)
	viewer.enter(`stty raw -echo; echo 'de''af'; sleep 1000`)
	session, err := pty.Start(project.Command("attach", viewer.id), pty.Size{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	person := &userShell{t: t, session: session, output: testkit.Output(session)}
	person.expect("deaf")
	go func() { _, _ = session.Write([]byte(strings.Repeat("x", 2<<20) + "\x1c")) }()
	person.expect("detached")
	if code := session.Wait(); code != 0 {
		t.Errorf("detaching exited with %d", code)
	}
}

func TestLiveAttachIsOneMoreViewer(t *testing.T) {
	project, d, viewer := startShell(t)
	viewer.enter(`printf '\033[?1000hear%s\n' lier; playhead attach $PLAYHEAD_TERMINAL`)
	viewer.await("cannot show itself")
	d.stop()
	attach := func() (*userShell, *pty.Session) {
		session, err := pty.Start(project.Command("attach", viewer.id[:6]), pty.Size{Cols: 111, Rows: 33})
		if err != nil {
			t.Fatal(err)
		}
		person := &userShell{t: t, session: session, output: testkit.Output(session)}
		person.expect("earlier")
		return person, session
	}
	person, session := attach()
	person.enter("stty size")
	person.expect("33 111")
	person.press("\x1c")
	person.expect(`(?s)\x1b\[\?1000l.*detached`)
	if listed := project.MustRun("terminals").Stdout; session.Wait() != 0 || !strings.Contains(listed, "not recorded, not sandboxed") {
		t.Errorf("detaching exited with %d, and left %s", session.Wait(), listed)
	}

	person, session = attach()
	if person.enter("exit 7"); session.Wait() != 7 {
		t.Errorf("attach exited with %d, and not as the shell did", session.Wait())
	}
	project.MustRun("terminals", "close", viewer.id)
	if result := project.Run("attach", viewer.id); result.Code != 2 || !strings.Contains(result.Stderr, "playhead terminals") {
		t.Error(result)
	}
}

func TestLiveTerminalsAreAPersons(t *testing.T) {
	project, _, viewer := startShell(t)
	for _, command := range [][]string{{"dashboard"}, {"dashboard", "--stop"}, {"terminals"}, {"attach", viewer.id}} {
		result := project.Run(append([]string{"record", "--", "playhead"}, command...)...)
		if result.Code != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, "for a person") {
			t.Errorf("%v: %v", command, result)
		}
	}
	folder := regexp.MustCompile(`/.*/terminals/\w+`).FindString(
		project.MustRun("record", "--", "find", project.Home, "-type", "s", "-name", viewer.id).Stdout)
	if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("the folder %q is not private: %v, %v", folder, info, err)
	}
	if result := project.Run("record", "--sandbox", "--", "test", "-e", folder+"/"+viewer.id); result.Code != 1 {
		t.Errorf("a sandboxed agent sees the socket: %v", result)
	}
	// A request of our own framing, as a copy of attach without its check would send.
	project.WriteFile("ask.py", `import socket, sys
s = socket.socket(socket.AF_UNIX)
s.connect(sys.argv[1])
s.send(b'j\0\0\0\x10{"Ask":"follow"}')
print(s.recv(4096))`)
	python := testkit.Need(t, "python3", "install it")
	for _, socket := range []string{viewer.id, "dashboard"} {
		if result := project.MustRun("record", "--", python, "ask.py", folder+"/"+socket); !strings.Contains(result.Stdout, "for a person") {
			t.Errorf("%s answered an agent: %v", socket, result)
		}
	}
}

func TestLiveActionsOpenATerminal(t *testing.T) {
	t.Parallel()
	project := testkit.NewProject(t)
	recordWaitingAgent(project)
	d := startDashboard(t, project, "--no-open")
	viewer := d.view(d.start("POST /api/actions/replay", `{"run": "waits", "confirm": "yes"}`), 80, 24)
	viewer.await(`agent \d+ waits`)
	const deletion = `{"run": "waits", "confirm": "yes"}`
	d.view(d.start("POST /api/actions/delete", deletion), 80, 24).await("in use") // why it cannot be deleted

	viewer.enter("hello")
	viewer.await("read hello")
	d.awaitState(viewer.id, terminal.Exited)
	if id := d.start("POST /api/actions/delete", deletion); id != "" || project.Run("show", "waits").Code != 2 {
		t.Errorf("the deletion left the run, or the terminal %q", id)
	}
}

func TestLiveTerminalLinksToItsLatestRunHoweverShort(t *testing.T) {
	project, d, viewer := startShell(t)
	viewer.enter(`playhead record -- true; playhead record -- playhead record -- true; exit`)
	var runs []struct {
		ID      string
		Command []string
	}
	linked := d.awaitState(viewer.id, terminal.Exited).Run
	if err := json.Unmarshal([]byte(project.MustRun("runs", "--json").Stdout), &runs); err != nil || len(runs) != 3 {
		t.Fatalf("the runs are %v: %v", runs, err)
	}
	if linked != runs[1].ID { // the newest was started by an agent
		t.Errorf("the terminal links to %q, of %v", linked, runs)
	}

	viewer = d.shell()
	viewer.enter(`playhead record --name brief -- true </dev/null & wait; exit`) // never in the foreground
	if linked := d.awaitState(viewer.id, terminal.Exited).Run; linked == "" || !strings.Contains(project.MustRun("show", linked).Stdout, "brief") {
		t.Errorf("the terminal links to %q", linked)
	}
}
