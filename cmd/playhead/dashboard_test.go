package main

import (
	"bufio"
	"context"
	"encoding/json"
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
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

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
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	parts := regexp.MustCompile(`^((http://127\.0\.0\.1:\d+)/#token=(\w{26,}))\n$`).FindStringSubmatch(line)
	if parts == nil {
		t.Fatalf("the first line is %q, not the link", line)
	}
	return &dashboard{t: t, cmd: cmd, link: parts[1], origin: parts[2], token: parts[3]}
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

// A dashboardTerminal is a viewer of an action's terminal.
type dashboardTerminal struct {
	t      *testing.T
	socket *websocket.Conn
	output string
}

func (d *dashboard) replay(run string) *dashboardTerminal {
	d.t.Helper()
	status, answer := d.ask("POST /api/actions/replay", `{"run": "`+run+`", "confirm": "yes"}`)
	var started struct{ Terminal string }
	if err := json.Unmarshal([]byte(answer), &started); status != http.StatusOK || err != nil {
		d.t.Fatalf("replay got %d %s", status, answer)
	}
	socket, _, err := websocket.Dial(d.t.Context(), d.origin+"/api/terminals/"+started.Terminal,
		&websocket.DialOptions{Subprotocols: []string{"playhead", d.token}})
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { _ = socket.CloseNow() })
	return &dashboardTerminal{t: d.t, socket: socket}
}

func (v *dashboardTerminal) send(kind websocket.MessageType, message string) {
	v.t.Helper()
	if err := v.socket.Write(v.t.Context(), kind, []byte(message)); err != nil {
		v.t.Fatal(err)
	}
}

// await reads until the output fits the pattern, and returns the pattern's groups.
func (v *dashboardTerminal) await(pattern string) []string {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.t.Context(), dashboardPatience)
	defer cancel()
	for {
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(v.output); groups != nil {
			return groups
		}
		_, message, err := v.socket.Read(ctx)
		if err != nil {
			v.t.Fatalf("waiting for %s: %v\n%s", pattern, err, v.output)
		}
		v.output += string(message)
	}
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
		{"POST /api/actions/record", `{"run": "waits", "confirm": "yes"}`, 404},
		{"POST /api/actions/replay", `{"run": "waits"}`, 409},
		{"POST /api/actions/replay", `{"run": "waits", "confirm": "no"}`, 409},
		{"POST /api/actions/replay", `{"confirm": "yes"}`, 400},
		{"POST /api/actions/replay", `{"run": "--help", "confirm": "yes"}`, 404},
		{"POST /api/actions/replay", `{"run": "waits -- true", "confirm": "yes"}`, 404},
		{"POST /api/actions/replay", `{"run": "waits", "confirm": "yes", "command": "true"}`, 400},
		{"POST /api/actions/replay", `run=waits&confirm=yes`, 400},
		{"GET /api/actions/replay", "", 405},
		{"GET /api/runs/unknown", "", 404},
		{"GET /api/fragments/terminals/unknown", "", 404},
		{"GET /api/fragments/?limit=-1", "", 400},
		{"GET /api/fragments/runs/waits/steps/x", "", 400},
	} {
		if status, answer := d.ask(test.request, test.body); status != test.want {
			t.Errorf("%s %s: got %d, want %d: %s", test.request, test.body, status, test.want, answer)
		}
	}
}

func TestDashboardTerminalTakesInputAndSize(t *testing.T) {
	project := testkit.NewProject(t)
	recordWaitingAgent(project)
	d := startDashboard(t, project, "--no-open")
	// The size takes two hops to reach the agent, so the agent waits for it.
	project.MustRun("record", "--name", "sized", "--", "sh", "-c",
		`[ -t 0 ] || exit 0; echo ready; until [ "$(stty size)" = "41 133" ]; do sleep 0.02; done; echo resized`)
	sized := d.replay("sized")
	sized.await("ready")
	sized.send(websocket.MessageText, `{"cols": 133, "rows": 41}`)
	sized.await("resized\r")

	typed := d.replay("waits")
	typed.await(`agent \d+ waits`)
	typed.send(websocket.MessageBinary, "hello\r")
	typed.await("read hello")
	if strings.Contains(project.ReadFile("environment"), d.token) {
		t.Error("the agent's environment holds the dashboard's token")
	}
}

func TestDashboardEndsItsTerminalsWhenItStops(t *testing.T) {
	project := testkit.NewProject(t)
	recordWaitingAgent(project)
	d := startDashboard(t, project, "--no-open")
	agent, _ := strconv.Atoi(d.replay("waits").await(`agent (\d+) waits`)[1])
	d.stop()
	if syscall.Kill(agent, 0) == nil {
		t.Errorf("the agent, process %d, outlived the dashboard", agent)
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
	result := testkit.NewProject(t).Run("dashboard", "--no-open", "--port", port)
	if result.Code != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, "--port") {
		t.Error(result)
	}
}
