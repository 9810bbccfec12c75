package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A puppet is an agent whose requests the test itself makes. Its process only
// hands over its environment, and waits to be told its exit code.
type puppet struct {
	t      *testing.T
	env    map[string]string
	client *http.Client
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stderr bytes.Buffer
}

const puppetScript = `env; echo ready; read code; exit "$code"`

func recordPuppet(t *testing.T, p *testkit.Project, flags ...string) *puppet {
	t.Helper()
	return startPuppet(t, p, slices.Concat([]string{"record"}, flags, []string{"--", "sh", "-c", puppetScript})...)
}

func replayPuppet(t *testing.T, p *testkit.Project, flags ...string) *puppet {
	t.Helper()
	return startPuppet(t, p, append([]string{"replay", firstRun(t, p).ID}, flags...)...)
}

func startPuppet(t *testing.T, p *testkit.Project, args ...string) *puppet {
	t.Helper()
	return adoptPuppet(t, p.Command(args...))
}

func adoptPuppet(t *testing.T, cmd *exec.Cmd) *puppet {
	t.Helper()
	// The test makes the puppet's requests, and has no way into a sandbox's network.
	if cmd.Args[1] == "replay" || cmd.Args[1] == "fork" {
		cmd.Args = slices.Insert(cmd.Args, 2, "--no-sandbox", "--input=current")
	}
	a := &puppet{t: t, env: map[string]string{}, cmd: cmd}
	a.cmd.Stderr = &a.stderr
	a.stdin = must(a.cmd.StdinPipe())(t)
	lines := bufio.NewScanner(must(a.cmd.StdoutPipe())(t))
	if err := a.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines.Scan() && lines.Text() != "ready" {
		name, value, _ := strings.Cut(lines.Text(), "=")
		a.env[name] = value
	}
	if a.env["PLAYHEAD_URL"] == "" {
		t.Fatalf("the agent did not start: %v", a.exit(0))
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(a.env["SSL_CERT_FILE"]))(t))
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableCompression: true, Proxy: a.proxy}
	t.Cleanup(transport.CloseIdleConnections)
	a.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return a
}

// proxy obeys the agent's proxy variables.
func (a *puppet) proxy(r *http.Request) (*url.URL, error) {
	if slices.Contains(strings.Split(a.env["NO_PROXY"], ","), r.URL.Hostname()) {
		return nil, nil
	}
	return url.Parse(a.env["HTTPS_PROXY"])
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// request builds a POST. Variables in address are the agent's; headers come in pairs.
func (a *puppet) request(address, body string, headers ...string) *http.Request {
	a.t.Helper()
	address = os.Expand(address, func(name string) string { return a.env[name] })
	request := must(http.NewRequestWithContext(a.t.Context(), http.MethodPost, address, strings.NewReader(body)))(a.t)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	return request
}

type puppetAnswer struct {
	*http.Response
	body string
	err  error // from reading the body
}

func (a *puppet) post(address, body string, headers ...string) puppetAnswer {
	a.t.Helper()
	return a.do(a.request(address, body, headers...))
}

func (a *puppet) do(request *http.Request) puppetAnswer {
	response, err := a.client.Do(request)
	if err != nil {
		return puppetAnswer{Response: &http.Response{}, err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return puppetAnswer{response, string(text), err}
}

const messagesURL = "$ANTHROPIC_BASE_URL/v1/messages"

// ask sends a conversation of one prompt.
func (a *puppet) ask(prompt string) puppetAnswer {
	a.t.Helper()
	return a.post(messagesURL, promptBody(prompt))
}

func promptBody(prompt string) string {
	return fmt.Sprintf(`{"model":"claude-sonnet-4-5","messages":[{"role":"user","content":%s}]}`, jsonText(prompt))
}

func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// exit ends the agent with a code, and returns how playhead ended.
func (a *puppet) exit(code int) testkit.Result {
	fmt.Fprintln(a.stdin, code)
	_ = a.cmd.Wait()
	return testkit.Result{Stderr: a.stderr.String(), Code: a.cmd.ProcessState.ExitCode()}
}

// wantEnd ends the agent with 0, and checks playhead's exit code and last words.
func (a *puppet) wantEnd(code int, words ...string) string {
	a.t.Helper()
	result := a.exit(0)
	if result.Code != code {
		a.t.Fatalf("want exit %d, got %v", code, result)
	}
	wantText(a.t, result.Stderr, words...)
	return result.Stderr
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %.300s, want %.300s", what, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

// withUpstream returns a project whose three base URLs lead to handler.
func withUpstream(t *testing.T, handler http.HandlerFunc) (*testkit.Project, *httptest.Server) {
	t.Helper()
	p := testkit.NewProject(t)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	p.Setenv("ANTHROPIC_BASE_URL", server.URL)
	p.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	p.Setenv("GOOGLE_GEMINI_BASE_URL", server.URL)
	return p, server
}

// echoModel answers as Anthropic would, with the request's last content as its text.
func echoModel(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []struct{ Content any }
	}
	text := "nothing"
	if json.NewDecoder(r.Body).Decode(&request) == nil && len(request.Messages) > 0 {
		text = fmt.Sprint(request.Messages[len(request.Messages)-1].Content)
	}
	fmt.Fprintf(w, `{"type":"message","model":%q,"content":[{"type":"text","text":%s}],"stop_reason":"end_turn",`+
		`"usage":{"input_tokens":1000,"output_tokens":100}}`, request.Model, jsonText("re: "+text))
}

func listedRuns(t *testing.T, p *testkit.Project) (runs []view.Run) {
	t.Helper()
	if err := json.Unmarshal([]byte(p.MustRun("runs", "--json").Stdout), &runs); err != nil {
		t.Fatal(err)
	}
	return runs
}

func firstRun(t *testing.T, p *testkit.Project) view.Run {
	t.Helper()
	runs := listedRuns(t, p)
	return runs[len(runs)-1]
}

func shownRun(t *testing.T, p *testkit.Project, ref string) (run view.Detail) {
	t.Helper()
	if err := json.Unmarshal([]byte(p.MustRun("show", ref, "--json").Stdout), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

func storedBody(p *testkit.Project, n int, flag string) string {
	return p.MustRun("show", "last", "--call", strconv.Itoa(n), flag).Stdout
}

// storedText returns all that a project's store holds: its files as they are,
// and every chunk and all output decompressed.
func storedText(t *testing.T, p *testkit.Project) string {
	t.Helper()
	dir := filepath.Join(p.Dir, ".playhead")
	var all strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.Write(must(os.ReadFile(path))(t))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	st := must(store.Open(dir))(t)
	defer st.Close()
	for _, run := range must(st.Runs(0))(t) {
		reader := must(st.Read(run.ID))(t)
		defer reader.Close()
		for _, call := range must(st.Calls(run.ID))(t) {
			request, response := must(reader.Request(call.N))(t), must(reader.Response(call.N))(t)
			fmt.Fprintf(&all, "%v %s %v %s", request.Header, request.Body.Bytes(), response.Header, response.Body)
		}
		all.WriteString(p.MustRun("show", run.ID, "--output").Stdout + p.MustRun("show", run.ID, "--json").Stdout)
		all.WriteString(storedFiles(t, st, run))
	}
	return all.String()
}

// storedFiles returns the content of every file in a run's snapshots.
func storedFiles(t *testing.T, st *store.Store, run trace.Run) string {
	t.Helper()
	album := must(snapshot.Open(st, run.ID))(t)
	defer album.Close()
	var all strings.Builder
	for moment := range run.Totals.Calls + 2 {
		files, _ := album.At(moment)
		if moment > run.Totals.Calls {
			files, _ = album.At(snapshot.End)
		}
		err := album.Walk(files.Files, func(_ string, e snapshot.Entry) error {
			if e.Kind == snapshot.File || e.Kind == snapshot.Link {
				all.Write(must(album.Content(e))(t))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.String()
}

func openDatabase(t *testing.T, p *testkit.Project) *sql.DB {
	t.Helper()
	db := must(sql.Open("sqlite", filepath.Join(p.Dir, ".playhead", "playhead.db")))(t)
	t.Cleanup(func() { db.Close() })
	return db
}
