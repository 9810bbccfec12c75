package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A teamServer takes what a receiver of OTLP or OpenSearch would, and keeps it.
type teamServer struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	answer   http.HandlerFunc // replaces a success; what it answers is not kept
	requests []teamRequest
}

type teamRequest struct {
	path   string
	header http.Header
	body   string
}

func newTeamServer(t *testing.T) *teamServer {
	s := &teamServer{t: t}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *teamServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	answer := s.answer
	s.mu.Unlock()
	if answer != nil {
		answer(w, r)
		return
	}
	var content io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		content = must(gzip.NewReader(r.Body))(s.t)
	}
	body, _ := io.ReadAll(content)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, teamRequest{r.URL.Path, r.Header, string(body)})
	if strings.HasSuffix(r.URL.Path, "/_bulk") {
		items := slices.Repeat([]string{`{"index":{"status":201}}`}, strings.Count(string(body), "\n")/2)
		fmt.Fprintf(w, `{"errors":false,"items":[%s]}`, strings.Join(items, ","))
	}
}

func (s *teamServer) answerWith(answer http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// received returns the requests whose paths end in a suffix.
func (s *teamServer) received(suffix string) []teamRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r teamRequest) bool { return !strings.HasSuffix(r.path, suffix) })
}

func (s *teamServer) await(suffix string, count int) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); len(s.received(suffix)) < count; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%d requests for %s have come, want %d", len(s.received(suffix)), suffix, count)
		}
	}
}

func (s *teamServer) awaitText(suffix, want string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(s.text(suffix), want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%q has not come to %s, but:\n%s", want, suffix, s.text(suffix))
		}
	}
}

func (s *teamServer) text(suffix string) (all string) {
	for _, request := range s.received(suffix) {
		all += request.body + "\n"
	}
	return all
}

// spans reads those that came as JSON.
func (s *teamServer) spans() []gjson.Result {
	return gjson.Get(s.text("/traces"), "..#.resourceSpans.0.scopeSpans.0.spans|@flatten").Array()
}

func (s *teamServer) span(run, name string) gjson.Result {
	s.t.Helper()
	for _, span := range s.spans() {
		if span.Get("name").Str == name && otlpAttribute(span, "playhead.run.id") == run {
			return span
		}
	}
	s.t.Fatalf("run %s has no span %q in:\n%s", run, name, s.text("/traces"))
	return gjson.Result{}
}

func otlpAttribute(item gjson.Result, key string) string {
	return item.Get(`attributes.#(key=="` + key + `").value.*`).String()
}

// bothDestinations returns settings, each of whose tables has some more lines.
func (s *teamServer) bothDestinations(more string) string {
	return fmt.Sprintf("[telemetry.otlp]\nurl = %q\nprotocol = \"http/json\"\n%s\n[telemetry.opensearch]\nurl = %[1]q\n%[2]s\n", s.URL, more)
}

func writeUserSettings(p *testkit.Project, text string) {
	p.WriteFile(filepath.Join(p.Home, ".config/playhead/config.toml"), text)
}

// makeTeamCheckout gives a project a person, a remote with a password, and a commit.
func makeTeamCheckout(t *testing.T, p *testkit.Project, person, repository string) {
	t.Helper()
	testkit.Need(t, "git", "install git")
	p.WriteFile(filepath.Join(p.Home, ".gitconfig"), fmt.Sprintf("[user]\nname = %s\nemail = %[1]s@example.com\n", person))
	cmd := exec.Command("sh", "-ec", `git init -q; git commit -q --allow-empty -m one; git remote add origin "https://robot:hunter2@git.example.com/acme/$0.git"`, repository)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

const teamToken = "ghp_" + "x7Kq2mNp9Rt4Vw8Yz1Bc5Df3Gh6Jk0LsAeUi"

func teamTalk() []talkTurn {
	return []talkTurn{
		{prompt: "Mend the zeppelin with " + teamToken, answer: "Looking at the gondola.", command: "cat ballast.go"},
		{result: "package helium", answer: "It floats."},
	}
}

// addTeamEvents adds a failed step and an approval to a run that has ended.
func addTeamEvents(t *testing.T, p *testkit.Project, run string) {
	t.Helper()
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	err := st.AddEvent(run,
		trace.Event{Kind: trace.StepEvent, Time: time.Now(), Duration: time.Second, Name: "lint", Outcome: trace.Failed, Detail: "rudder.go: unused"},
		trace.Event{Kind: trace.ApprovalEvent, Time: time.Now(), Name: "DELETE /moorings?", Outcome: trace.Approved, By: "approver-one", Code: "code4711"})
	if err != nil {
		t.Fatal(err)
	}
}

func wantNoneOf(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s holds %q", what, part)
		}
	}
}
