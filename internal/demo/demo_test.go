package demo_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/demo"
	"github.com/playhead/playhead/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

func TestTheDemoIgnoresTheUsersSetUpAndLeavesNothing(t *testing.T) {
	theirs := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the user's own server got %s %s", r.Method, r.RequestURI)
	}))
	defer theirs.Close()
	p := testkit.NewProject(t)
	for _, name := range []string{"ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy"} {
		p.Setenv(name, theirs.URL)
	}
	p.Setenv("ANTHROPIC_API_KEY", "sk-ant-the-users-own-made-up-key")
	p.Setenv("SHELL", "/bin/sh")
	p.Setenv("HISTFILE", os.DevNull)
	p.Setenv("PLAYHEAD_DIR", filepath.Join(p.Dir, "store"))

	d := startDemo(t, p.Command("demo", "--no-open"))
	d.wantIdenticalReplays(t, 1)
	for replays := 2; replays <= 3; replays++ {
		d.call(t, http.MethodPost, "/api/actions/replay", `{"run": "demo", "confirm": "yes"}`)
		d.wantIdenticalReplays(t, replays)
	}
	d.call(t, http.MethodPost, "/api/terminals", "")
	var terminals []struct{ PID int }
	if err := json.Unmarshal([]byte(d.call(t, http.MethodGet, "/api/terminals", "")), &terminals); err != nil || len(terminals) != 3 {
		t.Fatalf("the terminals are %v: %v", terminals, err)
	}
	narration := d.interrupt(t)
	if shell := terminals[2].PID; syscall.Kill(shell, 0) == nil {
		t.Error("the shell has outlived the demo")
	}

	for text, want := range map[string]int{"    FAIL  1900": 3, "(3 live)": 1, "do without": 0, "still open": 0, "\x1b": 0} {
		if got := strings.Count(narration, text); got != want {
			t.Errorf("got %q %d times, want %d:\n%s", text, got, want, narration)
		}
	}
	if nonces := regexp.MustCompile(`just now: \w+`).FindAllString(narration, -1); len(nonces) < 3 || nonces[0] != nonces[1] || nonces[2] == nonces[0] {
		t.Errorf("want the same number twice and then another, got %q", nonces)
	}
	wantTheDiff(t, narration)
	wantEmpty(t, p.Dir, p.Home, p.Temp)
}

func wantTheDiff(t *testing.T, narration string) {
	t.Helper()
	_, diff, _ := strings.Cut(narration, "$ playhead diff demo advised")
	for _, want := range []string{"2000 was a leap year", "+expect 2000 leap", "% 400"} {
		if !strings.Contains(diff, want) {
			t.Errorf("want %q in the diff:\n%s", want, narration)
		}
	}
}

func TestCtrlCDuringTheRecordingLeavesNothing(t *testing.T) {
	p := testkit.NewProject(t)
	cmd := p.Command("demo", "--no-open")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "FAIL"); {
		t.Log(lines.Text())
	}
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(stderr) // ends when no process is left to write
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, rest)
	}
	wantEmpty(t, p.Temp)
}

func TestAClosedPipeLeavesNothing(t *testing.T) {
	p := testkit.NewProject(t)
	cmd := p.Command("demo", "--no-open")
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start(), stderr.Close()); err != nil {
		t.Fatal(err)
	}
	if cmd.Wait() == nil {
		t.Error("the demo went on for nobody")
	}
	wantEmpty(t, p.Temp)
}

func TestTheAgentWritesNothingOutsideTheDemo(t *testing.T) {
	p := testkit.NewProject(t)
	if result := p.Run("record", "--", "playhead", demo.AgentCommand); result.Code != 2 {
		t.Errorf("want a refusal, got %v", result)
	}
	if _, err := os.Stat(filepath.Join(p.Dir, "check.sh")); err == nil {
		t.Error("it wrote check.sh")
	}
}

// A runningDemo has reached its dashboard.
type runningDemo struct {
	cmd           *exec.Cmd
	stderr        *strings.Builder
	origin, token string
}

func startDemo(t *testing.T, cmd *exec.Cmd) runningDemo {
	t.Helper()
	d := runningDemo{cmd: cmd, stderr: new(strings.Builder)}
	cmd.Stderr = d.stderr
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	cmd.SysProcAttr.Setpgid = true
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // after a failure; the test's context has stopped it
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the demo ended with no link: %v\n%s", cmd.Wait(), d.stderr)
	}
	link := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+)/#token=(\S+)\n$`).FindStringSubmatch(line)
	if link == nil {
		t.Fatalf("the first line on stdout is %q", line)
	}
	d.origin, d.token = link[1], link[2]
	return d
}

func (d runningDemo) call(t *testing.T, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, d.origin+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+d.token)
	request.Header.Set("Origin", d.origin)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s, %v: %s", method, path, response.Status, err, answer)
	}
	return string(answer)
}

// wantIdenticalReplays waits for that many replays to have ended, and checks the newest.
func (d runningDemo) wantIdenticalReplays(t *testing.T, replays int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		type run struct{ Kind, Status, Verdict string }
		var runs []run
		list := d.call(t, http.MethodGet, "/api/runs", "")
		if err := json.Unmarshal([]byte(list), &runs); err != nil {
			t.Fatal(err)
		}
		ended := len(runs) == 2+replays && runs[0].Status != "running"
		if ended && runs[slices.IndexFunc(runs, func(r run) bool { return r.Kind == "replay" })].Verdict == "identical" {
			return
		}
		if ended || time.Now().After(deadline) {
			t.Fatalf("want a recording, a fork and %d identical replays, got %s", replays, list)
		}
	}
}

// interrupt signals the whole group, as Ctrl-C does, and returns the narration.
func (d runningDemo) interrupt(t *testing.T) string {
	t.Helper()
	if err := syscall.Kill(-d.cmd.Process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := d.cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v\n%s", err, d.stderr)
	}
	return d.stderr.String()
}

func wantEmpty(t *testing.T, dirs ...string) {
	t.Helper()
	for _, dir := range dirs {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s holds %v (%v)", dir, left, err)
		}
	}
}
