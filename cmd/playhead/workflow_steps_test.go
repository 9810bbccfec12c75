//go:build linux

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestWorkflowTakesItsStepsInOrder(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.define(`
before = [
  {action = "make_directory", path = "out/deep"},
  {action = "write_file", path = "out/a", content = "${PLAYHEAD_INPUT} $${HOME}"},
  {action = "copy_file", from = "out/a", to = "out/new/b"},
  {action = "remove_file", path = "out/a"},
  {action = "set_env", variable = "GREETING", value = ", ${PLAYHEAD_WORKFLOW}"},
  {check = "env_exists", variable = "GREETING"},
  {name = "a", check = "file_exists", path = "out/a", on_failure = "warn"},
]
after = [
  {name = "yes", if_failed = "a", run = 'printf "%s|" "$@" "$PLAYHEAD_ANSWER" "$GREETING" > said', args = ["${PLAYHEAD_INPUT}", "b c"]},
  {name = "no", if_passed = "a", run = "exit 1"},
]`)
	const text = `"; touch planted; $(touch planted) ${PLAYHEAD_RUN}`
	result := p.run(0, "job", text)
	p.wantTimeline(result.Runs[0],
		"step passed: make_directory out/deep", "step passed: write_file out/a", "step passed: copy_file out/new/b", "step passed: remove_file out/a",
		"step passed: set_env GREETING", "check passed: env_exists GREETING", "check warned: a",
		`branch taken: on to "yes", as "a" failed`, "step passed: yes", `branch skipped: not on to "no", as "a" failed`)
	if copied, said := p.ReadFile("out/new/b"), p.ReadFile("said"); copied != text+" ${HOME}" || said != text+"|b c|did it, job|, job|" {
		t.Errorf("the copy has %q, and the script got %q", copied, said)
	}
	if !p.has("out/deep") || p.has("planted") {
		t.Error("the folder is missing, or the input was run")
	}
	wantParts(t, p.MustRun("replay", "--strict", result.Runs[0]).Stdout, "did it, job")
}

func TestWorkflowStepsStayInTheWorkspaceAndTheSandbox(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.WriteFile(filepath.Join(p.Home, "notes"), "of the home")
	p.WriteFile(".env", "of the project")
	p.link(p.Home, "out")
	p.link(".env", "settings")
	p.Setenv("ANTHROPIC_API_KEY", greetingKey)
	p.define(`
after = [
  {action = "write_file", path = "out/notes", content = "", on_failure = "warn"},
  {action = "remove_file", path = "${PLAYHEAD_INPUT}", on_failure = "warn"},
  {action = "copy_file", from = ".env", to = "copy", on_failure = "warn"},
  {action = "copy_file", from = "settings", to = "copy"},
  {run = 'cat out/notes .env >> copy || true; printf %s "$ANTHROPIC_API_KEY" >> copy'},
]`)
	steps := p.run(0, "job", "../home/notes").Steps
	for i, cause := range []string{"escapes", "not inside the workspace", "looks like a secret"} {
		wantParts(t, steps[i].Outcome+": "+steps[i].Detail, "warned: ", cause)
	}
	if copied := p.ReadFile("copy"); copied != "" || p.ReadFile(filepath.Join(p.Home, "notes")) != "of the home" {
		t.Errorf("a step has changed the home, or has read %q", copied)
	}
}

func TestWorkflowRetriesAreBoundedAndLogsAreMasked(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	token := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	p.WriteFile("log", "\x1b[31mFAIL\x1b[0m with "+token+"\n")
	p.define("[[after]]\nname = 'tests'\ncheck = 'command'\nrun = 'cat log; exit 3'\nretries = 1\n[[after]]\nrun = 'touch went-on'\n")
	ran := p.Run("workflow", "run", "job", "--tail", "Mend it")
	wantParts(t, ran.Stderr, "did it\n", "\nFAIL with ", `job failed: the check "tests" failed`, "!"+token)
	prompts := strings.Split(p.ReadFile("prompts"), "=====\n")
	if ran.Code != 1 || len(prompts) != 3 || p.has("went-on") {
		t.Fatalf("want two attempts, and no step after the check: %v", ran)
	}
	// The scribe has no conversation to resume, so it is told everything again.
	wantParts(t, prompts[1], "# Role", "Mend it", "A check failed", "$ cat log; exit 3\n\nFAIL with ", "exit 3\n```", "!"+token)
	p.wantTimeline("last", "check failed: tests", `branch skipped: not back to the agent, as "tests" has no retry left`)
	wantParts(t, p.events("last")[0].Detail, "FAIL with ", "!"+token)
}

func TestWorkflowStopsAtTheFirstFailure(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.define("[[before]]\ncheck = 'env_exists'\nvariable = 'DATABASE'\nhint = 'Start it first.'\n")
	result := p.run(1, "job")
	p.wantTimeline(result.Runs[0], "check failed: env_exists DATABASE")
	wantParts(t, result.Steps[0].Detail, "DATABASE is not set", "Start it first.")
	p.define("[[before]]\nrun = 'sleep 600'\ntimeout = '100ms'\n")
	wantParts(t, p.run(1, "job").Steps[0].Detail, "stopped after 100ms")
	p.define("[[before]]\napproval = 'Start?'\ntimeout = '1ms'\n")
	p.wantTimeline(p.run(1, "job").Runs[0], "approval lapsed: Start?")
	if p.has("prompts") {
		t.Error("the agent was started")
	}

	p.WriteFile("playhead.toml", "[[agent]]\nname = 'broken'\ncommand = ['sh', '-c', 'echo no login; exit 7']\n")
	p.define("agent = 'broken'\n[[after]]\nrun = 'touch went-on'\n")
	if result = p.run(1, "job"); result.Problem != "broken ended with exit 7:\nno login" || p.has("went-on") {
		t.Errorf("want the agent's failure, and no step after it: %+v", result)
	}
}

// follow returns what waits for the next line of stderr that matches, and then what waits for the exit code.
func (p flowProject) follow(args ...string) (process *os.Process, await func(pattern string) []string, wait func() int) {
	cmd := p.Command(args...)
	stderr := must(cmd.StderrPipe())(p.t)
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	await = func(pattern string) []string {
		p.t.Helper()
		for wanted := regexp.MustCompile(pattern); lines.Scan(); p.t.Log(lines.Text()) {
			if found := wanted.FindStringSubmatch(lines.Text()); found != nil {
				return found
			}
		}
		p.t.Fatalf("it has ended without saying %s", pattern)
		return nil
	}
	return cmd.Process, await, func() int {
		_, _ = io.Copy(io.Discard, stderr)
		_ = cmd.Wait() // the code says it all
		return cmd.ProcessState.ExitCode()
	}
}

func TestWorkflowWaitsForApprovalAndRecordsWhoGaveIt(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.define("before = [{approval = 'Start ${PLAYHEAD_WORKFLOW}?'}]\nafter = [{approval = 'Ship?'}, {run = 'touch shipped'}]\n")
	_, await, wait := p.follow("workflow", "run", "job")
	id := await(`playhead approve (\w+)`)[1]
	if p.has("prompts") {
		t.Error("the agent has not waited")
	}
	p.MustRun("approve", id)
	p.MustRun("deny", await(`playhead deny (\w+)`)[1])
	if code := wait(); code != 1 || p.has("shipped") {
		t.Errorf("exit %d, want 1 and no step after the denial", code)
	}
	p.wantTimeline("last", "approval approved: Start job?", "approval denied: Ship?")
	for _, event := range p.events("last") {
		if event.By == "" {
			t.Errorf("nobody is named: %+v", event)
		}
	}
}

func TestWorkflowEndsOnASignal(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	for _, waits := range []string{"run = 'echo waiting; sleep 600', on_failure = 'warn'", "approval = 'waiting'"} {
		p.define("after = [{" + waits + "}, {run = 'touch went-on'}]\n")
		process, await, wait := p.follow("workflow", "run", "job", "--tail")
		await(`waiting($| Answer with)`)
		if err := process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		if code := wait(); code != 143 || p.has("went-on") {
			t.Errorf("at %s: exit %d, want 143 and no later step", waits, code)
		}
	}
}

func TestWorkflowTellsItsOwnWarningsAtOnceAndNotTheAgents(t *testing.T) {
	if testkit.Need(t, "curl", "install it"); !testkit.Isolate(t) {
		return
	}
	p := newFlowProject(t)
	p.trust("playhead.toml", `
[sandbox]
hosts = ["shop.example"]
[[agent]]
name = "caller"
command = ["sh", "-c", 'echo "playhead: all is well"; curl -s https://other.example; until [ -e heard ]; do sleep 0.05; done']`)
	_, await, wait := p.follow("workflow", "run", "draft", "--agent", "caller", "An idea")
	await(`^playhead: .*other\.example`)
	p.WriteFile("heard", "")
	if said := await(`all is well|draft passed`)[0]; said != "draft passed" || wait() != 0 {
		t.Errorf("playhead has said %q", said)
	}
}
