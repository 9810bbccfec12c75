package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
)

// Only a test that is about to fail waits this long.
const dashboardPatience = time.Minute

// A dashboard is `playhead dashboard`, running in a project.
type dashboard struct {
	t                   *testing.T
	cmd                 *exec.Cmd
	link, origin, token string
}

func startDashboard(t *testing.T, project *testkit.Project, flags ...string) *dashboard {
	t.Helper()
	cmd := project.Command(append([]string{"dashboard"}, flags...)...)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	t.Cleanup(func() { closeTerminals(t, project) })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	d := dashboardAt(t, line)
	d.cmd = cmd
	return d
}

// closeTerminals ends what would outlive the test, as it outlives the dashboard.
func closeTerminals(t *testing.T, project *testkit.Project) {
	sockets, _ := filepath.Glob(filepath.Join(project.Home, ".config", "playhead", "terminals", "*", "????????"))
	for _, socket := range sockets {
		err := terminal.Folder{Path: filepath.Dir(socket)}.Close(filepath.Base(socket))
		if err != nil && !errors.Is(err, terminal.ErrNotFound) {
			t.Error(err)
		}
	}
}

func dashboardAt(t *testing.T, line string) *dashboard {
	t.Helper()
	parts := regexp.MustCompile(`^((http://127\.0\.0\.1:\d+)/#token=(\w{26,}))\n$`).FindStringSubmatch(line)
	if parts == nil {
		t.Fatalf("the first line is %q, not the link", line)
	}
	return &dashboard{t: t, link: parts[1], origin: parts[2], token: parts[3]}
}

func (d *dashboard) port() string { return d.origin[strings.LastIndex(d.origin, ":")+1:] }

func (d *dashboard) stop() {
	d.t.Helper()
	if err := d.cmd.Process.Signal(os.Interrupt); err != nil {
		d.t.Fatal(err)
	}
	if err := d.cmd.Wait(); err != nil {
		d.t.Fatalf("the dashboard ended with %v", err)
	}
}

// send makes a request, such as "GET /api/runs", with only the given headers.
func (d *dashboard) send(line, body string, headers map[string]string) (*http.Response, string) {
	d.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.origin+path, strings.NewReader(body))
	if err != nil {
		d.t.Fatal(err)
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host = headers["Host"]
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols {
		return response, ""
	}
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		d.t.Fatal(err)
	}
	return response, string(answer)
}

// ask makes a request with the token.
func (d *dashboard) ask(line, body string) (status int, answer string) {
	d.t.Helper()
	response, answer := d.send(line, body, map[string]string{"Authorization": "Bearer " + d.token})
	return response.StatusCode, answer
}

// recordWaitingAgent records an agent that says who it is, and then waits for a line.
func recordWaitingAgent(project *testkit.Project) {
	project.MustRun("record", "--name", "waits", "--", "sh", "-c",
		`env >environment; echo "agent $$ waits"; read -r line; echo "read $line"`)
}

func TestDashboardRefusesStrangers(t *testing.T) {
	d := startDashboard(t, testkit.NewProject(t), "--no-open")
	type headers = map[string]string
	bearer := "Bearer " + d.token
	socket := func(token string, more headers) headers {
		all := headers{
			"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
			"Sec-WebSocket-Key": "c2l4dGVlbiBieXRlcy4uLg==", "Sec-WebSocket-Protocol": "playhead, " + token,
		}
		maps.Copy(all, more)
		return all
	}
	const action = "POST /api/actions/replay"
	for _, test := range []struct {
		rule, request string
		headers       headers
		want          int
	}{
		{"the shell is public", "GET /", nil, 200},
		{"a run's address gives the shell", "GET /runs/any", nil, 200},
		{"assets are public", "GET /static/js/main.js", nil, 200},
		{"folders are not listed", "GET /static/js/", nil, 404},
		{"the token opens the API", "GET /api/runs", headers{"Authorization": bearer}, 200},
		{"localhost is our own name", "GET /api/runs", headers{"Authorization": bearer, "Host": "localhost:" + d.port()}, 200},
		{"JSON needs the token", "GET /api/runs", nil, 401},
		{"fragments need the token", "GET /api/fragments/", nil, 401},
		{"actions need the token", action, nil, 401},
		{"a shell needs the token", "POST /api/terminals", nil, 401},
		{"a foreign origin gets no terminal", "POST /api/terminals", headers{"Authorization": bearer, "Origin": "http://127.0.0.1:1"}, 403},
		{"unknown routes need the token", "GET /api/unknown", nil, 401},
		{"an escaped path needs the token", "GET /%61pi/runs", nil, 401},
		{"a roundabout path needs the token", "GET /static/../api/runs", nil, 401},
		{"an empty token is wrong", "GET /api/runs", headers{"Authorization": "Bearer "}, 401},
		{"most of the token is wrong", "GET /api/runs", headers{"Authorization": bearer[:len(bearer)-1]}, 401},
		{"the query carries no token", "GET /api/runs?token=" + d.token, nil, 401},
		{"a cookie carries no token", "GET /api/runs", headers{"Cookie": "token=" + d.token}, 401},
		{"a foreign host gets no shell", "GET /", headers{"Host": "evil.example:" + d.port()}, 403},
		{"a foreign host gets no data", "GET /api/runs", headers{"Authorization": bearer, "Host": "evil.example:" + d.port()}, 403},
		{"a host with another port is foreign", "GET /", headers{"Host": "127.0.0.1:1"}, 403},
		{"our own origin may act", action, headers{"Authorization": bearer, "Origin": d.origin}, 409},
		{"a foreign origin may not act", action, headers{"Authorization": bearer, "Origin": "https://evil.example"}, 403},
		{"another port may not act", action, headers{"Authorization": bearer, "Origin": "http://127.0.0.1:1"}, 403},
		{"an opaque origin may not act", action, headers{"Authorization": bearer, "Origin": "null"}, 403},
		{"a socket carries the token as a subprotocol", "GET /api/changes", socket(d.token, headers{"Origin": d.origin}), 101},
		{"a socket needs the token", "GET /api/changes", socket("wrong", nil), 401},
		{"a terminal needs the token", "GET /api/terminals/any", socket("wrong", nil), 401},
		{"a socket from another port is refused", "GET /api/changes", socket(d.token, headers{"Origin": "http://127.0.0.1:1"}), 403},
		{"a socket to a foreign host is refused", "GET /api/changes", socket(d.token, headers{"Host": "evil.example"}), 403},
	} {
		response, body := d.send(test.request, "", test.headers)
		if response.StatusCode != test.want {
			t.Errorf("%s: got %d, want %d: %s", test.rule, response.StatusCode, test.want, body)
		}
		if !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: the answer has no policy", test.rule)
		}
		if strings.Contains(fmt.Sprint(response.Header)+body, d.token) {
			t.Errorf("%s: the answer holds the token", test.rule)
		}
	}
}

func TestDashboardGivesTheCommandLinesJSON(t *testing.T) {
	project := testkit.NewProject(t)
	recordWaitingAgent(project)
	d := startDashboard(t, project, "--no-open")
	for request, args := range map[string][]string{
		"GET /api/runs":       {"runs", "--json"},
		"GET /api/runs/waits": {"show", "waits", "--json"},
	} {
		_, answer := d.ask(request, "")
		var got, want any
		if json.Unmarshal([]byte(answer), &got) != nil || json.Unmarshal([]byte(project.MustRun(args...).Stdout), &want) != nil {
			t.Fatalf("%s or %v is not JSON: %s", request, args, answer)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", request, got, want)
		}
	}
	if _, shell := d.send("GET /runs/waits", "", nil); strings.Contains(shell, "waits") {
		t.Errorf("the shell holds data:\n%s", shell)
	}
}

func TestDashboardRefusesBadRequests(t *testing.T) {
	project := testkit.NewProject(t)
	recordWaitingAgent(project)
	d := startDashboard(t, project, "--no-open")
	for _, test := range []struct {
		request, body string
		want          int
	}{
		{"POST /api/actions/exec", `{"run": "waits", "confirm": "yes"}`, 404},
		{"POST /api/actions/record", `{"agent": "sh"}`, 400},
		{"POST /api/actions/delete", `{"run": "waits"}`, 409},
		{"POST /api/actions/replay", `{"run": "waits"}`, 409},
		{"POST /api/actions/replay", `{"run": "waits", "confirm": "no"}`, 409},
		{"POST /api/actions/replay", `{"confirm": "yes"}`, 400},
		{"POST /api/actions/replay", `{"run": "--help", "confirm": "yes"}`, 404},
		{"POST /api/actions/replay", `{"run": "waits -- true", "confirm": "yes"}`, 404},
		{"POST /api/actions/replay", `{"run": "waits", "confirm": "yes", "command": "true"}`, 400},
		{"POST /api/actions/replay", `run=waits&confirm=yes`, 400},
		{"GET /api/actions/replay", "", 405},
		{"GET /api/unknown", "", 404},
		{"GET /api/runs/unknown", "", 404},
		{"GET /api/fragments/runs/waits/calls/9/step", "", 404},
		{"GET /api/terminals/0123abcd", "", 404},
		{"GET /api/terminals/0123abcd?cols=wide", "", 400},
		{"DELETE /api/terminals/0123abcd", "", 404},
		{"DELETE /api/terminals/dashboard", "", 404},
		{"GET /api/fragments/?before=-1", "", 400},
	} {
		if status, answer := d.ask(test.request, test.body); status != test.want || !strings.HasPrefix(answer, `{"error":`) {
			t.Errorf("%s %s: got %d, want %d: %s", test.request, test.body, status, test.want, answer)
		}
	}
}

func TestDashboardKeepsTheTokenFromTheBrowsersArguments(t *testing.T) {
	project := testkit.NewProject(t)
	curl := testkit.Need(t, "curl", "install curl")
	reports := make(chan string, 1)
	listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		report, _ := io.ReadAll(r.Body)
		reports <- string(report)
	}))
	defer listener.Close()
	for _, name := range []string{"xdg-open", "open"} {
		opener := fmt.Sprintf("#!/bin/sh\n{ echo \"$*\"; env; } | %s -s --data-binary @- %s\n", curl, listener.URL)
		if err := os.WriteFile(filepath.Join(project.Home, name), []byte(opener), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	project.Setenv("PATH", project.Home+":"+os.Getenv("PATH"))
	d := startDashboard(t, project)

	var report string
	select {
	case report = <-reports:
	case <-time.After(dashboardPatience):
		t.Fatal("no browser was opened")
	}
	if strings.Contains(report, d.token) {
		t.Errorf("the browser's arguments or environment hold the token:\n%s", report)
	}
	page, _, _ := strings.Cut(report, "\n")
	if !strings.Contains(project.ReadFile(page), d.link) {
		t.Errorf("%s does not lead to the link", page)
	}
	if info, err := os.Stat(page); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%s is not private: %v, %v", page, info, err)
	}
	d.stop()
	if _, err := os.Stat(page); err == nil {
		t.Errorf("%s outlived the dashboard", page)
	}
}

func TestDashboardExplainsABusyPort(t *testing.T) {
	taken, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	for _, mode := range []string{"--detach=false", "--detach"} {
		result := testkit.NewProject(t).Run("dashboard", "--no-open", "--port", port, mode)
		if result.Code != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, "--port") {
			t.Error(mode, result)
		}
	}
}

func TestDashboardRunsInTheBackgroundAndOnlyOnce(t *testing.T) {
	t.Parallel()
	project := testkit.NewProject(t)
	project.Setenv("XDG_CONFIG_HOME", filepath.Join(project.Home, strings.Repeat("too deep for a socket/", 6)))
	t.Cleanup(func() {
		stop := exec.Command(testkit.Binary(t), "dashboard", "--stop")
		stop.Dir, stop.Env = project.Dir, project.Env
		_ = stop.Run()
	})
	links := make([]string, 3)
	var starting sync.WaitGroup
	for i := range links {
		starting.Go(func() { links[i] = project.Run("dashboard", "--no-open", "--detach").Stdout })
	}
	starting.Wait()
	second := project.MustRun("dashboard", "--no-open", "--port", "1")
	if links = slices.Compact(slices.Concat(links, []string{second.Stdout})); len(links) != 1 || !strings.Contains(second.Stderr, "on another port") {
		t.Fatalf("the links are %q, and the last start said %v", links, second)
	}
	d := dashboardAt(t, links[0])
	if status, _ := d.ask("GET /api/runs", ""); status != http.StatusOK {
		t.Errorf("the link's token got %d", status)
	}
	if found, _ := exec.Command("grep", "-rl", d.token, project.Home, project.Dir, project.Temp).Output(); len(found) > 0 {
		t.Errorf("the token is on disk, in %s", found)
	}

	project.MustRun("dashboard", "--stop")
	if result := project.MustRun("dashboard", "--stop"); !strings.Contains(result.Stderr, "no dashboard is running") {
		t.Error(result)
	}
}

func TestDashboardStopsWhenItsStoreIsReplaced(t *testing.T) {
	t.Parallel()
	project := testkit.NewProject(t)
	project.MustRun("record", "--name", "cleaned", "--", "true")
	old := startDashboard(t, project, "--no-open")
	old.ask("GET /api/runs", "")
	if err := os.Rename(filepath.Join(project.Dir, ".playhead"), filepath.Join(project.Dir, "aside")); err != nil {
		t.Fatal(err)
	}
	project.MustRun("record", "--name", "afresh", "--", "true")
	defer time.AfterFunc(dashboardPatience, func() { _ = old.cmd.Process.Signal(os.Interrupt) }).Stop()
	if old.cmd.Wait() == nil {
		t.Error("the dashboard went on with the old store")
	}
	if _, runs := startDashboard(t, project, "--no-open").ask("GET /api/runs", ""); !strings.Contains(runs, "afresh") || strings.Contains(runs, "cleaned") {
		t.Errorf("the next dashboard lists %s", runs)
	}
}
