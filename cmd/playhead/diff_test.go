package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

type diffReport struct {
	Differ bool
	First  *struct {
		A, B    int
		Differs []string
	} `json:"first_divergence"`
	Pairs []struct {
		A, B    *struct{ N int }
		Real    bool
		Differs []string
	}
	Files []struct {
		Path, Status string
		Untouched    bool
	}
}

// diffOf checks the exit code, and returns the pairs in the form "1:2=prompt".
func diffOf(t *testing.T, p *testkit.Project, a, b string, code int) (diffReport, string) {
	t.Helper()
	result := p.Run("diff", a, b, "--json")
	if result.Code != code {
		t.Fatalf("want exit %d, got %v", code, p.Run("diff", a, b))
	}
	report := decodeInto[diffReport](t, result.Stdout)
	var pairs []string
	for _, pair := range report.Pairs {
		text := ":"
		if pair.A != nil {
			text = fmt.Sprint(pair.A.N, text)
		}
		if pair.B != nil {
			text += fmt.Sprint(pair.B.N)
		}
		pairs = append(pairs, strings.TrimSuffix(text+"="+strings.Join(pair.Differs, "+"), "="))
	}
	return report, strings.Join(pairs, " ")
}

// converse sends one conversation, a call for each prompt, as echoModel answers it.
func (a *puppet) converse(prompts ...string) {
	var turns []string
	for _, prompt := range prompts {
		turns = append(turns, `{"role":"user","content":`+jsonText(prompt)+`}`)
		for a.post(messagesURL, `{"model":"claude-sonnet-4-5","messages":[`+strings.Join(turns, ",")+`]}`).StatusCode == http.StatusTooManyRequests {
			continue
		}
		turns = append(turns, `{"role":"assistant","content":`+jsonText("re: "+prompt)+`}`)
	}
}

func TestDiffAlignsByConversation(t *testing.T) {
	t.Parallel()
	var busy atomic.Bool
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if busy.Swap(false) {
			http.Error(w, `{"type":"error","error":{"message":"slow down"}}`, http.StatusTooManyRequests)
			return
		}
		echoModel(w, r)
	})
	record := func(name string, conversations ...[]string) {
		agent := recordPuppet(t, p, "--name", name)
		for _, prompts := range conversations {
			agent.converse(prompts...)
		}
		agent.wantEnd(0)
	}
	record("plain", []string{"a", "b", "c", "d"}, []string{"other"})
	busy.Store(true)
	record("reordered", []string{"other"}, []string{"a", "b", "c", "d"})
	record("changed", []string{"a", "B\x1b]52;c;x\a", "extra", "c", "d"}, []string{"other"})

	_, pairs := diffOf(t, p, "plain", "reordered", 0)
	wantEqual(t, "the pairs, with a retry", pairs, "1:3 2:4 3:5 4:6 :1 5:2")
	report, pairs := diffOf(t, p, "plain", "changed", 1)
	wantEqual(t, "the pairs, with an extra call", pairs, "1:1 2:2=prompt+answer :3 3:4 4:5 5:6")
	wantEqual(t, "the first divergence", fmt.Sprint(*report.First), "{2 2 [prompt answer]}")
	text := p.Run("diff", "plain", "changed").Stdout
	wantText(t, text, "First divergence: call 2, in the prompt and answer.", "-b\n", `+B\x1b]52`, "Call 3 of B, which A does not have", "tokens in", "cost", "time")
	if strings.Contains(text, "\x1b") {
		t.Errorf("an escape character was printed: %q", text)
	}
	wantEqual(t, "the exit code for an unknown run", p.Run("diff", "plain", "nope").Code, 2)
}

func TestDiffNamesWhatDiffersInARequest(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"type":"message","content":[{"type":"text","text":"ok"}],"stop_reason":"end_turn"}`)
	})
	const body = `{"model":"m1","max_tokens":10,"system":"be brief","metadata":{"user_id":"u1"},"tools":[{"name":"sh","description":"runs"}],"messages":[
		{"role":"user","content":"go"},{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"sh","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"passed"}]}]}`
	record := func(name string, changes ...string) {
		agent := recordPuppet(t, p, "--name", name)
		agent.post(messagesURL, strings.NewReplacer(changes...).Replace(body))
		agent.wantEnd(0)
	}
	record("base")
	record("ids", "u1", "u2", "t1", "t2")
	diffOf(t, p, "base", "ids", 0)
	for what, change := range map[string][]string{
		"model": {"m1", "m2"}, "parameters": {"10", "20"}, "system_prompt": {"brief", "long"}, "tools": {"runs", "walks"}, "tool_results": {"passed", "failed"},
	} {
		record(what, change...)
		_, pairs := diffOf(t, p, "base", what, 1)
		wantEqual(t, "the pairs", pairs, "1:1="+what)
	}
}

func TestDiffComparesFilesAndExitCodes(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.record("one", "true", "seq 500 > a")
	p.sh("echo mine > notes")
	p.record("same", "true", "seq 500 > a")
	p.record("other", "true", "seq 501 1000 > a; printf '\\000' > 'b\nc'")

	report, _ := diffOf(t, p.Project, "one", "same", 0)
	wantEqual(t, "the files", fmt.Sprint(report.Files), "[{notes added true}]")
	_, pairs := diffOf(t, p.Project, "one", "other", 1)
	wantEqual(t, "the pairs", pairs, "1:1 2:2=files")
	short, full := p.Run("diff", "one", "other"), p.Run("diff", "one", "other", "--full")
	wantText(t, short.Stdout+short.Stderr, "modified a  +500 -500", "880 more lines", `added b\nc  (binary)`, "--full")
	wantText(t, full.Stdout, "+1000\n")

	p.Run("record", "--name", "good", "--", "true")
	p.Run("record", "--name", "bad", "--", "false")
	diffOf(t, p.Project, "good", "bad", 1)
}

// Two recordings differ in every id and timing, and in the nonce of the last answer.
func TestDiffOfRealAgents(t *testing.T) {
	agents := realAgents()
	for _, name := range []string{"claude", "codex", "codex-websocket", "gemini", "opencode"} {
		if !testkit.Full() && name != "claude" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			agent := agents[name]
			if testkit.Need(t, agent.program, "run `make tools`"); !testkit.Isolate(t) {
				return
			}
			job := newGreetingJob(t, agent)
			for _, run := range []string{"a", "b"} {
				job.MustRun(slices.Concat([]string{"record", "--name", run, "--", agent.program}, agent.headless)...)
				job.MustRun("restore", run, "--at", "0")
			}
			report, _ := diffOf(t, job.Project, "a", "b", 1)
			calls := job.show(t, "a").mainCalls()
			if report.First.A != calls[len(calls)-1].N || !slices.Equal(report.First.Differs, []string{"answer"}) {
				t.Errorf("the runs part before their last answer: %v", job.Run("diff", "a", "b"))
			}
			job.MustRun("replay", "a", "--name", "again")
			diffOf(t, job.Project, "a", "again", 0)
		})
	}
}
