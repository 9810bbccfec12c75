package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

const (
	greetingPrompt = "Read README.md, write a greeting to hello.txt, then show it."
	greetingKey    = "sk-made-up-for-the-agent-tests-0123456789"
)

// A realAgent is how a person would have set one up. Nothing here knows of playhead.
type realAgent struct {
	program            string
	provider           string
	keyVar, baseURLVar string
	baseURLPath        string
	env                map[string]string
	config             map[string]string // by path under the home; $DIR is the project
	headless           []string
	sideCalls          int
	webSocket          bool   // the provider accepts one
	host               string // if set, it has no base URL, and reaches this host through the proxy

	interactive []string
	// firstRun answers the questions of a first interactive start. The agent
	// rewrites these files by itself.
	firstRun map[string]string
}

func realAgents() map[string]realAgent {
	agents := map[string]realAgent{
		"claude": {
			program: "claude", provider: "anthropic", keyVar: "ANTHROPIC_API_KEY", baseURLVar: "ANTHROPIC_BASE_URL",
			env:         map[string]string{"IS_SANDBOX": "1"}, // or root may not skip permissions
			config:      map[string]string{".claude/settings.json": `{"skipDangerousModePermissionPrompt": true}`},
			headless:    []string{"--dangerously-skip-permissions", "-p", greetingPrompt},
			interactive: []string{"--dangerously-skip-permissions", greetingPrompt},
			firstRun: map[string]string{".claude.json": `{"hasCompletedOnboarding": true,
				"projects": {"$DIR": {"hasTrustDialogAccepted": true}},
				"customApiKeyResponses": {"approved": ["` + greetingKey[len(greetingKey)-20:] + `"]}}`},
		},
		"codex": {
			program: "codex", provider: "openai", keyVar: "CODEX_API_KEY", baseURLVar: "OPENAI_BASE_URL", baseURLPath: "/v1",
			config: map[string]string{
				// Offline, analytics add five seconds.
				".codex/config.toml": "[analytics]\nenabled = false\n\n[projects.\"$DIR\"]\ntrust_level = \"trusted\"\n",
			},
			headless:    []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", greetingPrompt},
			interactive: []string{"--dangerously-bypass-approvals-and-sandbox", greetingPrompt},
			firstRun:    map[string]string{".codex/auth.json": `{"auth_mode": "apikey", "OPENAI_API_KEY": "` + greetingKey + `"}`},
		},
		"gemini": {
			program: "gemini", provider: "google", keyVar: "GEMINI_API_KEY", baseURLVar: "GOOGLE_GEMINI_BASE_URL",
			env:         map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"},
			config:      map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`},
			headless:    []string{"--yolo", "-p", greetingPrompt},
			sideCalls:   1, // picks the model
			interactive: []string{"--yolo", "-i", greetingPrompt},
		},
		"opencode": {
			program: "opencode", provider: "anthropic", keyVar: "ANTHROPIC_API_KEY", baseURLVar: "ANTHROPIC_BASE_URL", baseURLPath: "/v1",
			config: map[string]string{
				// opencode adds $schema to a file that has none.
				".config/opencode/opencode.json": `{"$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-sonnet-4-5"}`,
			},
			headless:    []string{"run", greetingPrompt},
			sideCalls:   1, // makes a title
			interactive: []string{"--prompt", greetingPrompt},
		},
	}
	overWebSocket := agents["codex"]
	overWebSocket.webSocket = true
	overWebSocket.sideCalls = 1 // the warm-up
	agents["codex-websocket"] = overWebSocket
	for name, host := range map[string]string{
		"claude": "api.anthropic.com", "codex-websocket": "api.openai.com",
		"gemini": "generativelanguage.googleapis.com", "opencode": "api.anthropic.com",
	} {
		proxied := agents[name]
		proxied.host = host
		agents[name+"-proxy"] = proxied
	}
	return agents
}

// forEachRealAgent runs a subtest for each agent, with no network but loopback.
func forEachRealAgent(t *testing.T, test func(*testing.T, realAgent)) {
	agents := realAgents()
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, agents[name].program, "run `make tools`")
			if testkit.Isolate(t) {
				test(t, agents[name])
			}
		})
	}
}

// forClaudeOrAllAgents runs a test with Claude Code, and in the full suite with all four agents.
func forClaudeOrAllAgents(t *testing.T, test func(*testing.T, realAgent)) {
	names := []string{"claude"}
	if testkit.Full() {
		names = append(names, "codex", "gemini", "opencode")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if testkit.Isolate(t) {
				test(t, realAgents()[name])
			}
		})
	}
}

func TestRealAgentsRecordAndReplay(t *testing.T) {
	repetitions := 1
	if testkit.Full() {
		repetitions = 10
	}
	forEachRealAgent(t, func(t *testing.T, agent realAgent) {
		for n := range repetitions {
			t.Run(fmt.Sprint(n+1), func(t *testing.T) { recordAndReplayRealAgent(t, agent) })
		}
	})
}

func recordAndReplayRealAgent(t *testing.T, agent realAgent) {
	job := newGreetingJob(t, agent)
	recording := job.MustRun(slices.Concat([]string{"record", "--name", "job", "--", agent.program}, agent.headless)...)
	recorded := job.checkRecording(t)
	if !strings.Contains(recording.Stdout, recorded.lastText()) {
		t.Errorf("the agent did not print %q: %v", recorded.lastText(), recording)
	}
	// Through the proxy, Codex also looks up its models, a number of times that varies.
	side := len(recorded.Calls) - len(recorded.mainCalls())
	if side < agent.sideCalls || side > agent.sideCalls && (agent.host == "" || agent.program != "codex") {
		t.Errorf("got %d side calls, want %d: %+v", side, agent.sideCalls, recorded.Calls)
	}
	job.checkConfig(t)

	job.stopProvider()
	job.Unsetenv(agent.keyVar)
	job.Unsetenv(agent.baseURLVar)
	replay := job.MustRun("replay", "--strict", "--name", "again", "job")
	if !strings.Contains(replay.Stdout, recorded.lastText()) {
		t.Errorf("the replayed agent did not print %q: %v", recorded.lastText(), replay)
	}
	replayed := job.show(t, "again")
	if replayed.Verdict != "identical" || replayed.Parent != recorded.ID {
		t.Errorf("the replay is %q with the parent %q, want identical with %s", replayed.Verdict, replayed.Parent, recorded.ID)
	}
	job.checkCalls(t, replayed, "recorded", "exact")
	job.checkFiles(t)
	job.checkConfig(t)
}

// A greetingJob is a project in which one agent does [scripted.Greeting].
type greetingJob struct {
	*testkit.Project
	agent realAgent
	model *scripted.Provider

	stopProvider func()
}

const greetingReadme = "# A small project\n"

func newGreetingJob(t *testing.T, agent realAgent) greetingJob {
	job := greetingJob{
		Project: testkit.NewProject(t),
		agent:   agent,
		model:   &scripted.Provider{Script: scripted.Greeting(), WebSocket: agent.webSocket},
	}
	job.WriteFile("README.md", greetingReadme)
	job.writeHome(agent.config)
	for name, value := range agent.env {
		job.Setenv(name, value)
	}
	job.Setenv(agent.keyVar, greetingKey)
	if agent.host != "" {
		internet := testkit.NewStandIn(t, withChatGPTAccount(job.model))
		internet.Use(job.Project)
		// In the home, so that it goes along when a test hands that to another user.
		job.writeHome(map[string]string{"stand-in.pem": job.ReadFile(internet.CAFile)})
		job.Setenv("SSL_CERT_FILE", filepath.Join(job.Home, "stand-in.pem"))
		job.stopProvider = internet.Close
		return job
	}
	server := httptest.NewServer(job.model)
	t.Cleanup(server.Close)
	job.stopProvider = server.Close
	job.Setenv(agent.baseURLVar, server.URL+agent.baseURLPath)
	return job
}

func (job greetingJob) writeHome(files map[string]string) {
	for name, text := range files {
		job.WriteFile(filepath.Join(job.Home, name), strings.ReplaceAll(text, "$DIR", job.Dir))
	}
}

// checkRecording checks the run named job, and what it left behind.
func (job greetingJob) checkRecording(t *testing.T) greetingRun {
	t.Helper()
	run := job.show(t, "job")
	job.checkCalls(t, run, "live", "")
	job.checkFiles(t)
	for _, request := range job.model.Requests() {
		if job.agent.host != "" && request.Host != job.agent.host {
			continue // its housekeeping
		}
		if len(request.Body) > 0 && !strings.Contains(fmt.Sprint(request.Header), greetingKey) {
			t.Errorf("%s reached the provider without the key", request.URI)
		}
	}
	return run
}

func (job greetingJob) checkCalls(t *testing.T, run greetingRun, source, match string) {
	t.Helper()
	steps, calls := job.model.Script.Steps, run.mainCalls()
	if run.Status != "finished" || len(calls) != len(steps)+1 {
		t.Fatalf("want a finished run with %d main calls, got %+v", len(steps)+1, run)
	}
	// On a WebSocket a conversation continues from its warm-up, which is a side call.
	opens := func(call greetingCall) bool {
		return call.Follows == 0 || job.agent.webSocket && run.Calls[call.Follows-1].Role == "side"
	}
	previous := 0
	if opens(calls[0]) {
		previous = calls[0].Follows
	}
	for i, call := range calls {
		if call.Follows != previous || call.Provider != job.agent.provider || call.Source != source || call.Match != match ||
			!call.Complete || call.InputTokens == 0 || call.OutputTokens == 0 {
			t.Errorf("want a complete, counted call to %s that follows %d, with source %q and match %q; got %+v",
				job.agent.provider, previous, source, match, call)
		}
		if i < len(steps) && !strings.Contains(fmt.Sprint(call.ToolCalls), steps[i].Command) {
			t.Errorf("call %d should run %q, and has %v", call.N, steps[i].Command, call.ToolCalls)
		}
		previous = call.N
	}
	if !regexp.MustCompile(`^DONE [0-9a-f]{8}$`).MatchString(run.lastText()) {
		t.Fatalf("the last answer is %q", run.lastText())
	}
	for _, call := range run.Calls {
		if call.Role != "main" && (call.Role != "side" || !opens(call)) {
			t.Errorf("want a side call that opens a conversation, got %+v", call)
		}
	}
}

func (job greetingJob) checkFiles(t *testing.T) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(job.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".playhead" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			got[name] = job.ReadFile(name)
		}
		return err
	})
	if want := map[string]string{"README.md": greetingReadme, "hello.txt": "hello\n"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("the project holds %q (%v), want %q", got, err, want)
	}
}

func (job greetingJob) checkConfig(t *testing.T) {
	t.Helper()
	for name, text := range job.agent.config {
		if got := job.ReadFile(filepath.Join(job.Home, name)); got != strings.ReplaceAll(text, "$DIR", job.Dir) {
			t.Errorf("~/%s has become:\n%s", name, got)
		}
	}
}

// A greetingRun spells out the promised JSON, rather than borrow the type that prints it.
type greetingRun struct {
	ID, Parent, Status, Verdict string
	Calls                       []greetingCall
}

type greetingCall struct {
	N, Follows                          int
	Role, Provider, Source, Match, Text string
	Complete                            bool
	InputTokens                         int   `json:"input_tokens"`
	OutputTokens                        int   `json:"output_tokens"`
	ToolCalls                           []any `json:"tool_calls"`
}

func (job greetingJob) show(t *testing.T, name string) greetingRun {
	t.Helper()
	var run greetingRun
	if err := json.Unmarshal([]byte(job.MustRun("show", name, "--json").Stdout), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

func (run greetingRun) mainCalls() []greetingCall {
	return slices.DeleteFunc(slices.Clone(run.Calls), func(call greetingCall) bool { return call.Role != "main" })
}

func (run greetingRun) lastText() string {
	calls := run.mainCalls()
	return calls[len(calls)-1].Text
}
