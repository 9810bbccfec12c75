package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
)

func TestRecordPassesUnknownThingsUnchanged(t *testing.T) {
	t.Parallel()
	const body = "{ \"zeta\":1,\n \"new_field\" : [ {\"a\":\"<é\\u00e9>\"} ] }"
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-New"] = []string{"one", "two"}
		w.Header().Set("Location", "http://elsewhere.invalid/")
		w.WriteHeader(http.StatusTemporaryRedirect)
		fmt.Fprintf(w, "%s %s %q %s", r.Method, r.RequestURI, r.Header, must(io.ReadAll(r.Body))(t))
	})
	agent := recordPuppet(t, p)
	request := agent.request("$ANTHROPIC_BASE_URL/v9//new%2Fthing/../x?b=1&a=%7e", body, "X-Odd", "a", "X-Odd", "b", "User-Agent", "")
	request.Method = http.MethodPatch
	answer := agent.do(request)
	agent.wantEnd(0, "no model call was seen")

	wantEqual(t, "status", answer.StatusCode, http.StatusTemporaryRedirect)
	wantEqual(t, "X-New", fmt.Sprint(answer.Header["X-New"]), "[one two]")
	wantEqual(t, "what the upstream got", answer.body,
		fmt.Sprintf(`PATCH /v9//new%%2Fthing/../x?b=1&a=%%7e map["Content-Length":["%d"] "X-Odd":["a" "b"]] %s`, len(body), body))
	wantEqual(t, "kind", shownRun(t, p, "last").Calls[0].Kind, trace.OtherCall)
	wantEqual(t, "the stored request", storedBody(p, 1, "--request"), body)
	wantEqual(t, "the stored response", storedBody(p, 1, "--response"), answer.body)
}

func TestRecordWantsTheTokenInEveryURL(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(http.ResponseWriter, *http.Request) { t.Error("the upstream was called") })
	agent := recordPuppet(t, p)
	shape := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+)/\w{26}`)
	for _, name := range []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "PLAYHEAD_URL"} {
		if !shape.MatchString(agent.env[name]) {
			t.Fatalf("%s is %q", name, agent.env[name])
		}
	}
	origin := shape.FindStringSubmatch(agent.env["PLAYHEAD_URL"])[1]
	for _, prefix := range []string{"", "/", "/anthropic", "/WRONGWRONGWRONGWRONGWRONG2/anthropic"} {
		wantEqual(t, "status under "+prefix, agent.post(origin+prefix+"/v1/messages", "{}").StatusCode, http.StatusForbidden)
	}
	agent.wantEnd(0)
}

func TestRecordServesClientsThatExpectV1InTheBaseURL(t *testing.T) {
	t.Parallel()
	p, upstream := withUpstream(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	for suffix, want := range map[string]string{"": "/v1/messages", "/v1": "/v1/messages", "/gateway/": "/gateway/messages"} {
		p.Setenv("ANTHROPIC_BASE_URL", upstream.URL+suffix)
		agent := recordPuppet(t, p)
		wantEqual(t, "the path under "+suffix, agent.post("$ANTHROPIC_BASE_URL/messages", promptBody("hi")).body, want)
		agent.wantEnd(0, "1 call")
	}
}

func TestRecordKeepsTheRunsFacts(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git", "install git")
	p, _ := withUpstream(t, echoModel)
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.Dir, p.Env
		return strings.TrimSpace(string(must(cmd.Output())(t)))
	}
	git("init")
	git("commit", "--allow-empty", "-m", "one")
	git("pack-refs", "--all")
	first := git("rev-parse", "HEAD")
	p.WriteFile("bin/claude", "#!/bin/sh\n[ \"$1\" = --version ] && exec echo '2.3.4 (Claude Code)'\n"+puppetScript)
	if err := os.Chmod(filepath.Join(p.Dir, "bin/claude"), 0o700); err != nil {
		t.Fatal(err)
	}

	agent := startPuppet(t, p, "record", "--name", "facts", "bin/claude", "--name", "its own")
	agent.ask("Mend\n  the   test")
	wantEqual(t, "status", firstRun(t, p).Status, trace.Running)
	git("commit", "--allow-empty", "-m", "two")
	result := agent.exit(7)

	run := shownRun(t, p, "facts")
	wantEqual(t, "exit code", result.Code, 7)
	wantEqual(t, "last words", result.Stderr, fmt.Sprintf(
		"playhead: recorded %s: 1 call, 1.0k tokens in, 100 out, $0.0045. Next: `playhead replay %[1]s` or `playhead dashboard`\n", run.ID))
	wantEqual(t, "facts",
		fmt.Sprintln(run.Command, *run.ExitCode, run.Agent.Path, *run.Agent.Version, *run.StartCommit, *run.EndCommit),
		fmt.Sprintln("[bin/claude --name its own]", 7, filepath.Join(p.Dir, "bin/claude"), "2.3.4", first, git("rev-parse", "HEAD")))
	wantEqual(t, "git status", git("status", "--porcelain"), "?? bin/")
	wantEqual(t, "what is left in TMPDIR", len(must(os.ReadDir(p.Temp))(t)), 0)
}

func TestRecordFindsTheCallThatEachFollows(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p)
	for _, words := range [][]string{{"a"}, {"b"}, {"a", "re: a", "a2"}, {"b", "re: b", "b2"}, {"a", "re: a", "a2", "re: a2", "a3"}, {"a", "re: a", "other"}} {
		var messages []map[string]string
		for i, word := range words {
			messages = append(messages, map[string]string{"role": []string{"user", "assistant"}[i%2], "content": word})
		}
		agent.post(messagesURL, jsonText(map[string]any{"model": "m", "messages": messages}))
	}
	agent.wantEnd(0)

	var follows []*int
	for _, call := range shownRun(t, p, "last").Calls {
		follows = append(follows, call.Follows)
	}
	wantEqual(t, "follows", jsonText(follows), "[null,null,1,2,3,1]")
	step := p.MustRun("show", "last", "--call", "5").Stdout
	wantText(t, step, "follows call 3", "user:\n  a3\n\nanswer:\n  re: a3")
	wantEqual(t, "times that the old turns are shown", strings.Count(step, "a2"), 0)
}

func TestRecordsAtOnceShareOneNewStore(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	const runs, calls = 6, 15
	var agents sync.WaitGroup
	for i := range runs {
		agents.Go(func() {
			t.Run("agent", func(t *testing.T) {
				agent := recordPuppet(t, p)
				for n := range calls {
					agent.ask(fmt.Sprint(i%2, n))
				}
				agent.wantEnd(0, "15 calls")
			})
		})
	}
	agents.Wait()
	listed := listedRuns(t, p)
	wantEqual(t, "runs", len(listed), runs)
	for _, run := range listed {
		wantEqual(t, "calls", len(shownRun(t, p, run.ID).Calls), calls)
	}
}

func TestRecordKilledLosesOnlyTheCallInFlight(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Hang") == "" {
			echoModel(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	agent := recordPuppet(t, p)
	agent.ask("one")
	agent.ask("two")
	inFlight := must(agent.client.Do(agent.request(messagesURL, promptBody("three"), "Hang", "yes")))(t)
	defer inFlight.Body.Close()
	if err := agent.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	agent.exit(0)

	run := shownRun(t, p, "last")
	wantEqual(t, "status", run.Status, trace.Interrupted)
	wantEqual(t, "exit code", run.ExitCode, nil)
	wantEqual(t, "calls", len(run.Calls), 2)

	replay := replayPuppet(t, p)
	wantText(t, replay.ask("one").body+replay.ask("two").body, "re: one", "re: two")
	replay.wantEnd(0, "identical")
}

func TestRecordGoesOnWhenTheDiskIsFull(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	// A limit on the size of files makes writes fail as a full disk does.
	cmd := p.Command()
	cmd.Path = must(exec.LookPath("sh"))(t)
	cmd.Args = []string{"sh", "-c", `ulimit -f 2048; exec playhead record -- sh -c "$0"`, puppetScript}
	agent := adoptPuppet(t, cmd)
	const calls = 30
	for range calls {
		prompt := randomText(60_000)
		wantText(t, agent.ask(prompt).body, "re: "+prompt)
	}
	result := agent.exit(3)

	wantEqual(t, "exit code", result.Code, 3)
	wantText(t, result.Stderr, "recording stopped", "The agent goes on", "is incomplete")
	run := shownRun(t, p, "last")
	wantEqual(t, "status", run.Status, trace.Interrupted)
	if len(run.Calls) == 0 || len(run.Calls) == calls {
		t.Errorf("%d of %d calls were stored", len(run.Calls), calls)
	}
}

func TestRecordStopsAtItsBudget(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	for _, c := range []struct {
		model, words string
		calls        int
	}{
		{"claude-sonnet-4-5", "$0.0135 spent of $0.01", 3},
		{"unheard-of", `the cost of "unheard-of" is unknown`, 1},
	} {
		agent := recordPuppet(t, p, "--max-cost", "0.01")
		body := strings.Replace(promptBody("hi"), "claude-sonnet-4-5", c.model, 1)
		for range c.calls {
			wantEqual(t, "status", agent.post(messagesURL, body).StatusCode, http.StatusOK)
		}
		if answer := agent.post(messagesURL, body); answer.StatusCode == http.StatusOK {
			t.Errorf("a call over the budget was answered")
		}
		_ = agent.cmd.Wait() // without being told to end
		wantEqual(t, "exit code", agent.cmd.ProcessState.ExitCode(), 143)
		wantText(t, agent.stderr.String(), c.words)
		wantEqual(t, "calls", shownRun(t, p, "last").CallCount, c.calls)
	}
}

func TestRecordPricesEachKindOfTokenOnce(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Answer")) })
	p.WriteFile("playhead.toml", "[[price]]\nmodel = \"house-*\"\ninput = 10\noutput = 100\ncache_read = 1\n")
	agent := recordPuppet(t, p)
	agent.post(messagesURL, `{"model":"house-a"}`, "Answer",
		`{"content":[],"usage":{"input_tokens":100,"cache_read_input_tokens":900,"output_tokens":10}}`)
	agent.post("$OPENAI_BASE_URL/chat/completions", `{"model":"house-b"}`, "Answer",
		`{"choices":[],"usage":{"prompt_tokens":1000,"prompt_tokens_details":{"cached_tokens":900},"completion_tokens":10}}`)
	wantEqual(t, "the cost so far", fmt.Sprintf("%.4f", *firstRun(t, p).Cost), "0.0058")
	agent.post(messagesURL, `{"model":"unheard-of"}`, "Answer", `{"content":[],"usage":{"input_tokens":1,"output_tokens":1}}`)
	agent.wantEnd(0, "cost over $0.0058 (price unknown: unheard-of)")

	run := shownRun(t, p, "last")
	for _, call := range run.Calls[:2] {
		wantEqual(t, "usage", fmt.Sprintf("%d %d %.4f", *call.InputTokens, *call.CachedTokens, *call.Cost), "1000 900 0.0029")
	}
	wantEqual(t, "the unpriced call's cost", run.Calls[2].Cost, nil)
	wantEqual(t, "the run's cost", run.Cost, nil)
}

func TestRecordedControlCharactersAreSpeltOut(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b]52;c;aGk=\a\u009b2J\u202e\r\x7f"
	p, _ := withUpstream(t, echoModel)
	agent := startPuppet(t, p, "record", "--", "sh", "-c", puppetScript, hostile)
	agent.post(messagesURL, strings.Replace(promptBody(hostile), `"claude-sonnet-4-5"`, jsonText(hostile), 1))
	all := []string{agent.wantEnd(0)}
	replay := replayPuppet(t, p)
	replay.ask(hostile + "!")
	all = append(all, replay.wantEnd(1))
	id := firstRun(t, p).ID
	for _, args := range [][]string{
		{"runs"}, {"runs", "--json"}, {"show", id}, {"show", id, "--json"}, {"show", id, "--call", "1"}, {"show", "last"},
		{"gc", "--older-than", "0s", "--dry-run"}, {"show", hostile},
	} {
		result := p.Run(args...)
		all = append(all, result.Stdout, result.Stderr)
	}
	printed := strings.Join(all, "")
	if at := strings.IndexAny(printed, "\x1b\a\u009b\u202e\r\x7f"); at >= 0 {
		t.Errorf("a control character was printed: %q", printed[max(0, at-80):at+1])
	}
	wantText(t, printed, `\x1b]52;c;aGk=\x07\u009b2J\u202e`)
}
