package main

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

const activePath = ".playhead/active.json"

// askThroughMCP makes one call through a wrapper outside any run, and returns what playhead said.
func askThroughMCP(t *testing.T, p *testkit.Project, env ...string) string {
	t.Helper()
	pair := startMCP(t, p, env...)
	pair.play(mcpCall(1, "look", `{}`, "seen"))
	return pair.end()
}

func wantCalls(t *testing.T, p *testkit.Project, counts ...int) {
	t.Helper()
	var got []int
	for _, run := range slices.Backward(listedRuns(t, p)) {
		got = append(got, len(shownRun(t, p, run.ID).Calls))
	}
	wantEqual(t, "the number of calls in each run", fmt.Sprint(got), fmt.Sprint(counts))
}

// unwantedServer stands where no request may go. Its name is this machine's, so that one would arrive.
func unwantedServer(t *testing.T) (port string) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked for", r.URL) }))
	t.Cleanup(server.Close)
	_, port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return port
}

func TestMCPTrustsPlayheadURLOnlyOnLoopback(t *testing.T) {
	t.Parallel()
	p, port := testkit.NewProject(t), unwantedServer(t)
	first, second := recordPuppet(t, p), recordPuppet(t, p)
	wantEqual(t, "stderr", askThroughMCP(t, p, "PLAYHEAD_URL="+second.env["PLAYHEAD_URL"], "HTTP_PROXY=http://127.0.0.1:"+port), "")
	second.wantEnd(0)
	untrusted := []string{"http://0.0.0.0:%s/t", "http://localhost:%s/t", "http://127.0.0.1@localhost:%s/t", "https://127.0.0.1:%s/t", "127.0.0.1:%s"}
	for _, address := range untrusted {
		wantText(t, askThroughMCP(t, p, "PLAYHEAD_URL="+fmt.Sprintf(address, port)), "PLAYHEAD_URL is ignored")
	}
	first.wantEnd(0)
	wantCalls(t, p, len(untrusted), 1) // those went by active.json
}

func TestMCPNeedsTheSidecarOfAReplayOrAFork(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	wantText(t, askThroughMCP(t, p, "PLAYHEAD_URL="+broken.URL, "PLAYHEAD_KIND=record"), "reach the run's sidecar", "pass straight through")
	for _, kind := range []string{"replay", "fork"} {
		p.WriteFile(activePath, fmt.Sprintf(`{"runs":[{"kind":%q,"url":%q,"pid":%d}]}`, kind, broken.URL, os.Getpid()))
		for _, env := range [][]string{{"PLAYHEAD_URL=" + broken.URL, "PLAYHEAD_KIND=" + kind}, nil} {
			pair := startMCP(t, p, env...)
			wantEqual(t, "what the server said", pair.forServer.next(t), "")
			_ = pair.cmd.Wait()
			wantEqual(t, "the exit code", pair.cmd.ProcessState.ExitCode(), 125)
			wantText(t, pair.stderr.String(), "the server is not started, since in a "+kind)
		}
	}
}

func TestMCPInAReplayThatItCannotFindStartsNoServer(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	refuses := func() {
		cmd := p.Command("mcp", "--", "echo", "started")
		cmd.Env = append(slices.Clone(cmd.Env), "PLAYHEAD_KIND=replay")
		said, _ := cmd.CombinedOutput()
		wantEqual(t, "the exit code", cmd.ProcessState.ExitCode(), 125)
		wantText(t, string(said), "part of a replay, whose sidecar cannot be found")
	}
	refuses()
	recording := recordPuppet(t, p) // in which every call would run
	refuses()
	recording.wantEnd(0)
}

func TestActiveJSONIsPrivateReplacesALinkAndGoesWithTheLastRun(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("record", "--", "true")
	path, target := filepath.Join(p.Dir, activePath), filepath.Join(p.Home, "precious")
	p.WriteFile(target, "mine")
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
	first := recordPuppet(t, p)
	wantEqual(t, "its mode", must(os.Lstat(path))(t).Mode(), fs.FileMode(0o600))
	wantEqual(t, "the link's target", p.ReadFile(target), "mine")
	second := recordPuppet(t, p)
	wantText(t, askThroughMCP(t, p), "2 are going on in this project", "pass straight through")
	first.wantEnd(0)
	wantEqual(t, "stderr", askThroughMCP(t, p), "")
	second.wantEnd(0)
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		t.Errorf("it is still there: %v", err)
	}
	wantText(t, askThroughMCP(t, p), "no run is going on", "pass straight through")
	wantCalls(t, p, 0, 0, 1)
}

func TestMCPBelievesActiveJSONOnlyOnEachCondition(t *testing.T) {
	t.Parallel()
	p, port := testkit.NewProject(t), unwantedServer(t)
	agent := recordPuppet(t, p)
	path, sound := filepath.Join(p.Dir, activePath), p.ReadFile(activePath)
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	write := func(old, text string) func() error {
		return func() error { return os.WriteFile(path, []byte(strings.Replace(sound, old, text, 1)), 0o600) }
	}
	ownPID := fmt.Sprintf(`"pid":%d`, agent.cmd.Process.Pid)
	type fault struct {
		make   func() error
		reason string
	}
	faults := []fault{
		{func() error { p.WriteFile("sound.json", sound); return os.Symlink("../sound.json", path) }, "is a link"},
		{func() error { return syscall.Mkfifo(path, 0o600) }, "is not a regular file"},
		{func() error { return os.Mkdir(path, 0o700) }, "is not a regular file"},
		{func() error { p.WriteFile(path, sound); return os.Chmod(path, 0o666) }, "can be written by other users"},
		{write(agent.env["PLAYHEAD_URL"], "http://0.0.0.0:"+port+"/t"), "does not point at loopback"},
		{write(ownPID, fmt.Sprintf(`"pid":%d`, ended.Process.Pid)), "names no live process"},
		{write(ownPID, `"pid":0`), "names no live process"},
		{write(ownPID, `"pid":-1`), "names no live process"},
		{write("{", ""), "is not a list of runs"},
	}
	if os.Geteuid() == 0 { // internal/active has this case for other users
		faults = append(faults, fault{func() error { p.WriteFile(path, sound); return os.Chown(path, 12345, 12345) }, "belongs to another user"})
	}
	for _, fault := range append(faults, fault{write("", ""), ""}) {
		_ = os.Remove(path)
		if err := fault.make(); err != nil {
			t.Fatal(err)
		}
		if said := askThroughMCP(t, p); fault.reason == "" {
			wantEqual(t, "stderr", said, "")
		} else {
			wantText(t, said, fault.reason, "pass straight through")
		}
	}
	agent.wantEnd(0)
	wantCalls(t, p, 1)
}
