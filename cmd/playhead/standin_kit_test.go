//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// keptValue has characters that each place in a request escapes its own way.
const keptValue = `r3al+Va/lue&of="the"-T0KEN-9f27c1`

// A keptProject has a vault, and no network but TLS servers that the test plays.
type keptProject struct {
	*testkit.Project
	t        *testing.T
	internet *testkit.StandIn

	mu      sync.Mutex
	arrived []string
}

// newKeptProject returns nil in the process that only waits for the isolated one.
// TOKEN is bound to api.example.test, and granted.
func newKeptProject(t *testing.T, handler http.HandlerFunc) *keptProject {
	p := &keptProject{Project: fencedProject(t), t: t}
	if p.Project == nil {
		return nil
	}
	p.internet = testkit.NewStandIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		p.mu.Lock()
		p.arrived = append(p.arrived, fmt.Sprint(r.Method, " ", r.Host, r.URL.RequestURI(), " ", r.Header, " ", string(body)))
		p.mu.Unlock()
		handler(w, r)
	}))
	p.internet.Use(p.Project)
	p.keep("TOKEN", keptValue, "--host", "api.example.test")
	return p
}

// keep puts a secret in the vault, and grants it.
func (p *keptProject) keep(name, value string, flags ...string) {
	p.t.Helper()
	p.putInVault(name, value, flags...)
	p.MustRun("vault", "grant", name)
}

func (p *keptProject) putInVault(name, value string, flags ...string) {
	p.t.Helper()
	set := p.Command(append([]string{"vault", "set", name}, flags...)...)
	set.Stdin = strings.NewReader(value)
	if out, err := set.CombinedOutput(); err != nil {
		p.t.Fatalf("vault set: %v\n%s", err, out)
	}
}

// takeArrived returns the requests that have reached any server since it was last called.
func (p *keptProject) takeArrived() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := strings.Join(p.arrived, "\n")
	p.arrived = nil
	return all
}

// wantNowhere checks that a value is neither in the store, nor in the log, nor in texts.
func (p *keptProject) wantNowhere(value string, texts ...string) {
	p.t.Helper()
	for i, text := range append(texts, storedText(p.t, p.Project), p.MustRun("vault", "log", "--json").Stdout) {
		if strings.Contains(text, value) {
			p.t.Errorf("text %d of %d has %q", i+1, len(texts)+2, value)
		}
	}
}

// timeline returns the events of the newest run.
func (p *keptProject) timeline() string {
	st := must(store.Open(p.Dir + "/.playhead"))(p.t)
	defer st.Close()
	return fmt.Sprint(must(st.Events(listedRuns(p.t, p.Project)[0].ID))(p.t))
}

// awaitQuestion returns the one that waits.
func (p *keptProject) awaitQuestion() (id, text string) {
	p.t.Helper()
	for deadline := time.Now().Add(hangLimit); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		var waiting []struct{ ID, Question string }
		if err := json.Unmarshal([]byte(p.MustRun("approvals", "--json").Stdout), &waiting); err != nil || len(waiting) > 1 {
			p.t.Fatalf("want one question, got %v (%v)", waiting, err)
		} else if len(waiting) == 1 {
			return waiting[0].ID, waiting[0].Question
		}
	}
	p.t.Fatal("no question was asked")
	return "", ""
}

// A liveShell is a run that does one line after another.
type liveShell struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	lines  *bufio.Scanner
	stderr strings.Builder
	shown  string // all of its output so far
}

func (p *keptProject) startShell(flags ...string) *liveShell {
	s := &liveShell{t: p.t, cmd: p.Command(append(append([]string{"record"}, flags...), "--", "sh")...)}
	s.cmd.Stderr = &s.stderr
	s.stdin, s.lines = must(s.cmd.StdinPipe())(p.t), bufio.NewScanner(must(s.cmd.StdoutPipe())(p.t))
	if err := s.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	s.do("true")
	return s
}

func (s *liveShell) do(script string) string {
	s.t.Helper()
	s.begin(script)
	return s.await()
}

func (s *liveShell) begin(script string) {
	fmt.Fprintf(s.stdin, "{ %s\n} 2>&1 </dev/null; echo; echo DONE\n", script)
}

func (s *liveShell) await() (output string) {
	s.t.Helper()
	for s.lines.Scan() {
		if s.lines.Text() == "DONE" {
			s.shown += output
			return strings.TrimSpace(output)
		}
		output += s.lines.Text() + "\n"
	}
	s.t.Fatalf("the run ended early, after %q: %s", output, s.end())
	return ""
}

// end returns all that the run has shown.
func (s *liveShell) end() string {
	s.stdin.Close()
	_ = s.cmd.Wait()
	return s.shown + s.stderr.String()
}

// checkBearer answers "welcome" to the value, and 401 to anything else.
func checkBearer(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+keptValue {
		http.Error(w, "who?", http.StatusUnauthorized)
		return
	}
	fmt.Fprint(w, "welcome")
}

const curlWithToken = `curl -sS -H "Authorization: Bearer $TOKEN" `
