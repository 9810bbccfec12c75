//go:build linux

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

const (
	goBack = "Press enter to go back"
	// gardener makes two calls of one conversation, and writes a file between them.
	gardener = `ask() { curl -s "$ANTHROPIC_BASE_URL/v1/messages" -d '{"model":"claude-sonnet-4-5","messages":['"$1"']}' >/dev/null; }
		first='{"role":"user","content":"plant a tree"}'
		ask "$first"
		echo oak >tree.txt
		ask "$first"',{"role":"assistant","content":"re: plant a tree"},{"role":"user","content":"water it"}'`
)

// withGarden returns a project that has one run of the gardener, named garden.
func withGarden(t *testing.T) *testkit.Project {
	t.Helper()
	t.Parallel()
	testkit.Need(t, "curl", "install it")
	p, _ := withUpstream(t, echoModel)
	p.WriteFile("gardener.sh", gardener)
	p.MustRun("record", "--name", "garden", "--", "sh", "gardener.sh")
	return p
}

func openTUI(t *testing.T, p *testkit.Project, patterns ...string) *console {
	t.Helper()
	c := openConsole(t, p, 80, 24, "tui")
	c.see(append(patterns, "playhead runs")...)
	return c
}

func TestTUIBrowsesRunsStepsAndDiffs(t *testing.T) {
	p := withGarden(t)
	p.MustRun("record", "--name", "idle", "--", "true")
	c := openTUI(t, p, "1 of 2", `^> .*idle`)
	c.press("/", "Filter the runs")
	c.press("tree\r", "filter: tree", "1 of 1", `^> .*garden plant a tree`)
	c.press("\r", `^> 1  ±1 re: plant a tree`, `^  2  re: water it`)
	c.press("\r", "call 1", "Prompt\n +plant a tree", "Answer\n +re: plant a tree", `tree.txt  added`, `\+ oak`)
	c.press("n", "call 2\n.*\n\n Prompt\n +water it")
	c.press("n", "This is the last step")
	c.press("b", "request bytes", `\{"model":"claude-sonnet-4-5"`)
	c.press("d", "This step changed no file")
	c.press("q", `^> 2  re: water it`)
	c.resize(160, 30)
	c.see(`│ +water it`)
	c.press("D", "all files", `\+ oak`)
	c.press("qi", "command +sh gardener.sh")
	c.press("q?", "Keys", "Fork from here")
	c.press("qqs", "Search")
	c.press("water\r", `^> \w+ +2  prompt +water it`)
	c.press("\r", "call 2", "re: water it")
	wantEqual(t, "the exit code", c.end("\x03"), 0)
}

func TestTUISearchOpensAToolsResultWhereItShows(t *testing.T) {
	t.Parallel()
	long := jsonText(strings.Repeat("words\n", 60))
	answer := `[{"type":"text","text":` + long + `},{"type":"tool_use","id":"t1","name":"Dig","input":{}}]`
	p, _ := withUpstream(t, answerWith(`{"type":"message","content":`+answer+`,"stop_reason":"tool_use"}`))
	agent := recordPuppet(t, p)
	agent.ask("dig")
	agent.post(messagesURL, `{"model":"claude-sonnet-4-5","messages":[{"role":"user","content":"dig"},{"role":"assistant","content":`+answer+
		`},{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"treasure"}]}]}`)
	agent.wantEnd(0)
	c := openTUI(t, p, "1 of 1")
	c.press("streasure\r", "1  tool result +treasure")
	c.press("\r", "call 1", "Result\n +treasure")
}

func TestTUIWaitsForAStoreAndFollowsALiveRun(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	c := openTUI(t, p, "No runs yet")
	if _, err := os.Stat(filepath.Join(p.Dir, ".playhead")); err == nil {
		t.Error("looking made a store")
	}
	agent := recordPuppet(t, p)
	c.see(`^> .*running`)
	c.press("\r", "No call yet")
	agent.ask("one")
	c.see(`^> 1  re: one`)
	agent.ask("two")
	c.see(`^> 2  re: two`)
	agent.wantEnd(0)
	c.see("finished")
	p.MustRun("rm", "last")
	c.see("has been deleted", "No runs yet")
}

func TestTUIReplaysForksAndCompares(t *testing.T) {
	p := withGarden(t)
	c := openTUI(t, p, "garden")
	c.press("r", "sh gardener.sh", `\$ playhead replay \w+$`)
	c.press("y", "identical", goBack)
	c.press("\r", "identical · replay of")
	c.press("q", "1 of 2", "playhead runs")
	c.press("j\rjf", "Fork from here .* call 2")
	c.press("--in-place\tno such\r", "no model's name")
	c.press("\x15\r", "--at=2 --say=--in-place$")
	c.press("y", "forked", goBack)
	c.press("\r", "fork of .* at 2", `^> 2 `)
	c.press("c", "with which run", `^> .*garden`)
	c.press("\r", "First divergence: call 2", "A garden", `^> 2 .*≠`)
	c.press("\r", `\+ .*--in-place`)
	wantEqual(t, "runs", len(listedRuns(t, p)), 3)
}

func TestTUIOffersARewindOfAKnownAgentsRun(t *testing.T) {
	p := withGarden(t)
	must(openDatabase(t, p).Exec(`UPDATE runs SET details = json_set(details, '$.agent', 'claude')`))(t)
	c := openTUI(t, p, "garden")
	c.press("\rj", "w rewind")
	c.press("wagain\r", `\$ playhead rewind \w+ --at=2 --say=again$`)
}

func TestTUIAsksBeforeItDestroys(t *testing.T) {
	p := withGarden(t)
	p.WriteFile("tree.txt", "ash\n")
	c := openTUI(t, p, "garden")
	for key, question := range map[string]string{"R": "overwrites and deletes", "x": "Delete run"} {
		c.press(key, question)
		c.press("\r\x1b[200~y\x1b[201~n", "playhead runs") // neither enter nor a paste agrees
	}
	wantEqual(t, "the file", p.ReadFile("tree.txt"), "ash\n")
	c.press("Ry", "to undo", goBack)
	wantEqual(t, "the file", p.ReadFile("tree.txt"), "oak\n")
	c.press("\r", "playhead runs", "garden")
	c.press("xy", "has been deleted", "No runs yet")
	wantEqual(t, "runs", len(listedRuns(t, p)), 0)
}

func TestTUIShowsAllOfAnImportedCommandBeforeItStartsIt(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("record", "--", "sh", "-c", strings.Repeat(": filler; ", 200)+"echo ran $((6*7))")
	p.Setenv("PLAYHEAD_CONFIG_DIR", t.TempDir()) // another person's
	c := openTUI(t, p, "imported")
	c.press("r", "The run is imported")
	c.press("y", "scroll to the end")
	wantEqual(t, "runs", len(listedRuns(t, p)), 1)
	c.press("G", `6\*7`, "--yes")
	c.press("y", "Type yes")
	c.press("\r", "Nothing was started")
	wantEqual(t, "runs", len(listedRuns(t, p)), 1)
	c.press("yes\r", "ran 42", goBack)
}

func TestTUIStartsAProjectsAgentOnlyOnceItIsTrusted(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Setenv("PATH", "/nonexistent")
	p.WriteFile("playhead.toml", `[[agent]]
		name = "ours"
		command = ["/bin/sh", "-c", "printf 'name? '; read name; echo \"hello $name\"; read more"]`)
	c := openTUI(t, p)
	c.press("n", "Sandbox on", "^> ours +needs `playhead trust`")
	c.press("\r", "comes from this project's playhead.toml")
	wantText(t, p.MustRun("trust", "--yes").Stderr, `+ [[agent]] name "ours", command ["/bin/sh"`)
	c.press("qns", "Sandbox off", "^> ours +/bin/sh")
	c.press("\r", `^name\?`)
	c.press("ada\r", "hello ada")
	c.press("\x03", goBack) // it is the agent's, and not the end of the terminal UI
	c.press("\r", "exit 130 · not sandboxed")
}

func TestTUILeavesTheTerminalAsItWas(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	for name, leave := range map[string]func(*console) int{
		"q":       func(c *console) int { return c.end("q") },
		"SIGTERM": func(c *console) int { _ = c.cmd.Process.Signal(unix.SIGTERM); return c.end("") },
	} {
		c := openTUI(t, p, "No runs yet")
		wantEqual(t, "the exit code after "+name, leave(c), 0)
		wantEqual(t, "the screen after "+name, c.screen.Text(), "")
		mode := must(unix.IoctlGetTermios(int(c.master.Fd()), unix.TCGETS))(t)
		wantEqual(t, "the mode after "+name, mode.Lflag&(unix.ECHO|unix.ICANON), unix.ECHO|unix.ICANON)
	}
	piped := p.Run("tui")
	wantEqual(t, "the exit code without a terminal", piped.Code, 2)
	wantText(t, piped.Stderr, "ssh -t", "playhead runs")
}

func answerWith(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}
