package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAForkRefusesWhatItCannotDoBeforeItStarts(t *testing.T) {
	t.Parallel()
	b := newForkBench(t)
	b.newModel()
	agent := recordPuppet(t, b.Project, "--name", "job")
	agent.ask("one")
	agent.post(messagesURL, promptBody("a title"), "User-Agent", "claude-cli/2.0.0")
	agent.post("https://api.openai.com/v1/embeddings", `{"input":"a"}`)
	agent.post("https://api.openai.com/v1/responses", `{"conversation":"conv_1","input":"a"}`)
	agent.wantEnd(0)
	for args, want := range map[string]string{
		"":                    "--at N",
		"--at 0":              "has no call 0: a fork starts at a main call, such as --at 1",
		"--at 2":              "call 2 is a side call: a fork starts at a main call, such as --at 1 or --at 3",
		"--at 9":              "has no call 9",
		"--at 3 --say a":      "not a model call",
		"--at 4":              "that the provider keeps",
		"--at 1 --say=":       "needs some words",
		"--at 1 --model=":     "needs a model's name",
		"--at 1 --max-cost 0": "above 0",
	} {
		result := b.Run(append([]string{"fork", "job"}, strings.Fields(args)...)...)
		wantEqual(t, "the exit code of "+args, result.Code, 2)
		wantText(t, result.Stderr, want)
	}
	wantEqual(t, "runs", len(listedRuns(t, b.Project)), 1)
}

func TestAForkThatDoesNotReachItsCallSpendsNothing(t *testing.T) {
	t.Parallel()
	job, b := wireJobs()["anthropic"], newForkBench(t)
	b.record(job)
	model := b.newModel()

	agent := b.start("fork", "job", "--at", "2")
	agent.ask("Another job.")
	job.play(agent) // even the right requests are too late now
	agent.wantEnd(1, "is not in the recording", "Another job.", "nothing was spent")

	b.start("fork", "job", "--at", "2").wantEnd(1, "ended before it made call 2", "nothing was spent")

	job.envelope = `{"temperature":0,` + job.envelope[1:]
	agent = b.start("fork", "job", "--at", "2", "--strict")
	job.play(agent)
	agent.wantEnd(1, "drifted", "nothing was spent")
	wantEqual(t, "the provider's calls", len(model.Requests()), 0)

	agent = b.start("fork", "job", "--at", "2")
	wantText(t, job.play(agent), "DONE")
	wantEqual(t, "the exit code after drift", agent.exit(7).Code, 7)
}

func TestASignedRequestIsForkedButNeverEdited(t *testing.T) {
	t.Parallel()
	job, b := wireJobs()["converse"], newForkBench(t)
	signature := []string{"Authorization", "AWS4-HMAC-SHA256 Credential=AKIAMADEUP/20260101/us-east-1/bedrock/aws4_request, Signature=00"}
	b.record(job, signature...)
	model := b.newModel()
	refused := b.Run("fork", "job", "--at", "2", "--say", "Mind the gap")
	wantEqual(t, "the exit code", refused.Code, 2)
	wantText(t, refused.Stderr, "SigV4")
	wantEqual(t, "runs", len(listedRuns(t, b.Project)), 1)

	// Another command might not sign, so only its request can tell.
	agent := startPuppet(t, b.Project, "fork", "job", "--at", "2", "--model", "new", "--no-sandbox", "--", "sh", "-c", puppetScript)
	job.play(agent, signature...)
	agent.wantEnd(2, "SigV4", "nothing was spent")
	wantEqual(t, "the provider's calls", len(model.Requests()), 0)

	agent = b.start("fork", "job", "--at", "4")
	wantText(t, job.play(agent, signature...), "DONE")
	agent.wantEnd(0)
	wantEqual(t, "the request", string(model.Requests()[0].Body), storedBody(b.Project, 4, "--request"))
}

func TestThinkingIsSentBackUntilTheProviderRefusesIt(t *testing.T) {
	t.Parallel()
	job, b := wireJobs()["anthropic"], newForkBench(t)
	b.record(job)
	model := b.newModel()
	recorded := shownSignature(t, storedBody(b.Project, 2, "--request"))
	var refusals atomic.Int32
	b.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte(recorded)) {
			model.ServeHTTP(w, r)
			return
		}
		refusals.Add(1)
		http.Error(w, `{"error":{"message":"Invalid signature in thinking block. The block is bound to a different conversation."}}`, http.StatusBadRequest)
	}))
	agent := b.start("fork", "job", "--at", "2", "--say", "Mind the gap")
	wantText(t, job.play(agent), "HEARD")
	agent.wantEnd(0, "refused the earlier thinking")
	wantEqual(t, "refusals", refusals.Load(), 1)
	wantEqual(t, "thinking since the fork", strings.Count(string(model.Requests()[2].Body), `"signature"`), 2)
}

func shownSignature(t *testing.T, body string) string {
	t.Helper()
	_, rest, found := strings.Cut(body, `"signature":"`)
	if !found {
		t.Fatalf("no signature in %s", body)
	}
	return rest[:strings.IndexByte(rest, '"')]
}

func TestWhatAForkDoesWithCallsBesideTheMainOnes(t *testing.T) {
	t.Parallel()
	b := newForkBench(t)
	ask := func(a *puppet, model, tools, prompt string, headers ...string) {
		body := fmt.Sprintf(`{"model":%q,"tools":[%s],"messages":[{"role":"user","content":%q}]}`, model, tools, prompt)
		wantEqual(t, "the status for "+prompt, a.post(messagesURL, body, append(headers, "User-Agent", "claude-cli/2.0.0")...).StatusCode, http.StatusOK)
	}
	const big, small, tool = "claude-opus-4-5", "claude-haiku-4-5", `{"name":"bash"}`
	b.newModel()
	agent := recordPuppet(t, b.Project, "--name", "job")
	ask(agent, small, "", "early title")
	ask(agent, big, tool, "job")
	agent.wantEnd(0)

	model := b.newModel()
	agent = b.start("fork", "job", "--at", "2", "--model", "claude-sonnet-4-5", "--say", "WORDS")
	wantEqual(t, "a side call that misses", agent.post(messagesURL, promptBody("new"), "User-Agent", "claude-cli/2.0.0").StatusCode, http.StatusConflict)
	wantEqual(t, "another host, before", agent.post("http://example.com/", "").StatusCode, http.StatusForbidden)
	ask(agent, big, tool, "job")
	ask(agent, small, "", "early title") // it lost the race this time, and is still on the recording
	ask(agent, big, "", "job")
	ask(agent, big, tool, "errand", "X-Claude-Code-Agent-Id", "a")
	ask(agent, small, tool, "errand", "X-Claude-Code-Agent-Id", "b")
	var sent []string
	for _, request := range model.Requests() {
		sent = append(sent, fmt.Sprint(strings.Split(string(request.Body), `"`)[3], " ", bytes.Contains(request.Body, []byte("WORDS"))))
	}
	wantEqual(t, "the provider's calls", strings.Join(sent, ", "), "claude-sonnet-4-5 true, "+big+" false, claude-sonnet-4-5 false, "+small+" false")
	agent.post("https://example.com/", "")
	wantEqual(t, "another host, after", model.Requests()[len(model.Requests())-1].Host, "example.com")
	agent.wantEnd(0)

	fork, live := shownRun(t, b.Project, "last"), 0.0
	for _, call := range fork.Calls {
		if (call.Source == "live") != (*call.Cost > 0) {
			t.Errorf("call %d is %s, and cost %g", call.N, call.Source, *call.Cost)
		}
		live += *call.Cost
	}
	wantEqual(t, "the fork's cost", fmt.Sprintf("%.9f", *fork.Cost), fmt.Sprintf("%.9f", live))
}

func TestAForkKeepsToItsBudget(t *testing.T) {
	t.Parallel()
	job, b := wireJobs()["anthropic"], newForkBench(t)
	b.record(job)
	model := b.newModel()
	agent := b.start("fork", "job", "--at", "3", "--model", "claude-sonnet-4-5", "--max-cost", "0.000001")
	job.play(agent)
	wantText(t, agent.exit(0).Stderr, "stopped the run at its budget")
	wantEqual(t, "the provider's calls", len(model.Requests()), 1)
}

func TestAForkLogsInForReal(t *testing.T) {
	t.Parallel()
	b := newForkBench(t)
	b.record(wireJobs()["anthropic"])
	b.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"access_token":"a-real-token"}`) }))
	agent := b.start("fork", "job", "--at", "2")
	wantText(t, agent.post("https://oauth2.googleapis.com/token", "grant_type=refresh_token").body, "a-real-token")
	agent.wantEnd(1)
}
