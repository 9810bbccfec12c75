//go:build linux

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
)

// A toolSDK is one of ours, as a project that has it in ./sdk installs and runs it.
type toolSDK struct {
	name, program, install string
	example, exercise      []string
	shows                  []string // in the exercise's output
}

var toolSDKs = []toolSDK{{
	"node", "npm", "npm install --offline --no-audit --install-links ./sdk && cp sdk/example/agent.mjs sdk/testdata/exercise.mjs .",
	[]string{"node", "agent.mjs"}, []string{"node", "exercise.mjs"},
	[]string{"sync: 3 undefined", "error: declined 42 true 402 true", "since result.at[0] is an instance of Date", "since arguments[0] is a bigint"},
}, {
	"python", "pip", "pip install --quiet --no-index --no-build-isolation --target . ./sdk && cp sdk/example/agent.py sdk/testdata/exercise.py .",
	[]string{"python3", "-B", "agent.py"}, []string{"python3", "-B", "exercise.py"},
	[]string{
		"sync: 3 None", "error: declined 42 Declined {'status': 402}", "'/absent' FileNotFoundError {} 2",
		"since result['at'][0] is of the type set", "since arguments['a'] is of the type bytes", "cancelled",
	},
}, {
	"go", "go", `mkdir example exercise && cp sdk/example/*.go example && cp sdk/testdata/exercise/* exercise && go mod init shop &&
		go mod edit -replace github.com/playhead/playhead/sdk/go=./sdk && go mod tidy && test ! -e go.sum && go build -o bin/ ./example ./exercise`,
	[]string{"bin/example"}, []string{"bin/exercise"},
	[]string{"sync: 3", "error: declined 42 true", "missing: true", "unexported field main.receipt.total", "unsupported type: chan int"},
}}

func (s toolSDK) source(t *testing.T) string { return filepath.Join(testkit.Root(t), "sdk", s.name) }

// installed returns a repository that has the SDK, and a model that sends one email, or on a cue another.
func (s toolSDK) installed(t *testing.T) *testkit.Project {
	t.Helper()
	testkit.Need(t, s.program, "make tools")
	p := testkit.NewProject(t)
	if err := os.CopyFS(filepath.Join(p.Dir, "sdk"), os.DirFS(s.source(t))); err != nil {
		t.Fatal(err)
	}
	p.WriteFile(".gitignore", "/*\n!/.gitignore\n!/outbox.txt\n!/agent.*\n!/exercise.*\n")
	runOutside(t, p, "sh", "-c", s.install+" && git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm Start")
	withMailingModel(t, p)
	return p
}

func withMailingModel(t *testing.T, p *testkit.Project) {
	mail := func(to string) scripted.Script {
		return scripted.Script{Steps: []scripted.Step{{Tool: "send_email", Arguments: map[string]any{"to": to, "text": "We are sorry."}}}}
	}
	script := mail("customer@example.com")
	script.Cue, script.Detour = "Tell the manager", new(mail("manager@example.com"))
	model := httptest.NewServer(&scripted.Provider{Script: script})
	t.Cleanup(model.Close)
	p.Setenv("OPENAI_BASE_URL", model.URL+"/v1")
	p.Setenv("OPENAI_API_KEY", "not-a-key")
}

// runOutside runs a program in the project, with no playhead around it.
func runOutside(t *testing.T, p *testkit.Project, command ...string) string {
	t.Helper()
	cache := must(exec.Command("go", "env", "GOCACHE").Output())(t)
	cmd := exec.Command("env", command...)
	cmd.Dir, cmd.Env = p.Dir, append(slices.Clone(p.Env), "GOCACHE="+strings.TrimSpace(string(cache)), "CGO_ENABLED=0", "GOPROXY=off")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func TestEachSDK(t *testing.T) {
	t.Parallel()
	for _, sdk := range toolSDKs {
		t.Run(sdk.name, func(t *testing.T) {
			t.Parallel()
			p := sdk.installed(t)
			sdk.passesItsGolden(t, p)
			sdk.writesOnce(t, p)
			sdk.replaysWhatAProgramSees(t, p)
			wantText(t, runOutside(t, p, sdk.example...), "really sending to customer@example.com", "DONE")
		})
	}
}

// passesItsGolden records it anew if RECORD_GOLDENS is set.
func (s toolSDK) passesItsGolden(t *testing.T, p *testkit.Project) {
	golden := filepath.Join(s.source(t), "example", "golden")
	if os.Getenv("RECORD_GOLDENS") != "" {
		p.MustRun(append([]string{"record", "--"}, s.example...)...)
		runOutside(t, p, "rm", "-rf", "outbox.txt", golden)
		p.MustRun("pack", "last", "-o", golden)
	}
	p.MustRun("test", golden)
}

func (s toolSDK) writesOnce(t *testing.T, p *testkit.Project) {
	var sent int
	count := func(args ...string) testkit.Result {
		result := p.MustRun(args...)
		sent += strings.Count(result.Stderr, "really sending")
		return result
	}
	recorded := count(append([]string{"record", "--name", "job", "--"}, s.example...)...)
	calls := shownRun(t, p, "job").Calls
	var kinds []trace.CallKind
	for _, call := range calls {
		kinds = append(kinds, call.Kind)
	}
	wantEqual(t, "the kinds", fmt.Sprint(kinds), "[tool tool tool clock random random model tool model]")
	wantEqual(t, "the email", jsonText([]any{calls[7].Tool.Name, calls[7].Tool.Effect, calls[7].AskedBy, calls[7].Files}), `["send_email","write",7,["outbox.txt"]]`)
	wantText(t, p.MustRun("show", "job").Stdout, "orders read", "(for call 7) send_email")

	replayed := count("replay", "job", "--strict", "--name", "again")
	wantEqual(t, "the replay's output", replayed.Stdout, recorded.Stdout)
	wantText(t, replayed.Stderr, "identical (9 calls)")
	p.MustRun("diff", "job", "again")

	wantText(t, count("fork", "job", "--at", "7").Stderr, "send_email repeats recorded call 8")
	wantEqual(t, "what the fork changed", fmt.Sprint(shownRun(t, p, "last").Changed), "[outbox.txt]")
	wantText(t, count("fork", "job", "--at", "7", "--say", "Tell the manager").Stderr, "send_email writes, and was blocked")
	wantText(t, storedBody(p, 9, "--request"), "playhead: blocked the call to send_email")
	count("fork", "job", "--at", "8", "--writes", "allow")
	wantEqual(t, "emails over the recording, a replay and three forks", sent, 1)
}

func (s toolSDK) replaysWhatAProgramSees(t *testing.T, p *testkit.Project) {
	recorded := p.MustRun(append([]string{"record", "--name", "exercise", "--"}, s.exercise...)...)
	wantText(t, recorded.Stdout, s.shows...)
	replayed := p.MustRun("replay", "exercise", "--strict")
	wantEqual(t, "the replay's output", replayed.Stdout, recorded.Stdout)
	if lines := strings.Split(strings.TrimSpace(replayed.Stderr), "\n"); len(lines) != 1 || !strings.Contains(recorded.Stderr, "ran\n") {
		t.Errorf("the tools should run in the recording alone:\n%s\n%s", recorded.Stderr, replayed.Stderr)
	}
}
