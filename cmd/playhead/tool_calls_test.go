//go:build linux

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/testkit"
)

// withPythonSDK returns a project that has the SDK, its example as agent.py, and a model for that.
func withPythonSDK(t *testing.T) *testkit.Project {
	t.Helper()
	testkit.Need(t, "python3", "make tools")
	p, source := testkit.NewProject(t), filepath.Join(testkit.Root(t), "sdk", "python")
	if err := os.CopyFS(filepath.Join(p.Dir, "playhead"), os.DirFS(filepath.Join(source, "playhead"))); err != nil {
		t.Fatal(err)
	}
	p.WriteFile("agent.py", p.ReadFile(filepath.Join(source, "example", "agent.py")))
	withMailingModel(t, p)
	return p
}

func TestAReplayedToolLeavesItsOwnChangesAndNotTheAgents(t *testing.T) {
	t.Parallel()
	p := withPythonSDK(t)
	p.WriteFile("stale.txt", "old")
	p.WriteFile("fetch.py", `import os, playhead, urllib.request
@playhead.tool
def download():
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b'{"model":"m","messages":[]}').read()
    os.makedirs("in/empty"), os.remove("stale.txt")
    open("in/data", "w").write(playhead.uuid())
    open("log", "a").write("tool;")
download()
open("log", "a").write("agent;")
print(open("in/data").read(), open("log").read(), os.path.exists("stale.txt"), os.path.isdir("in/empty"))
os.remove("in/data")
playhead.tool(lambda: None, name="done")()
`)
	runOutside(t, p, "sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm Start")
	recorded := p.MustRun("record", "--name", "job", "--", "python3", "-B", "fetch.py").Stdout
	wantText(t, recorded, " tool;agent; False True")
	wantEqual(t, "the replay", p.MustRun("replay", "job", "--strict").Stdout, recorded)
	wantEqual(t, "the replay's replay", p.MustRun("replay", "last", "--strict").Stdout, recorded)

	pack := filepath.Join(p.Temp, "pack")
	p.MustRun("pack", "job", "-o", pack)
	p.MustRun("test", pack)
	runOutside(t, p, "sh", "-c", "git checkout -q . && rm -r in log")
	wantEqual(t, "the replay on today's files", p.MustRun("replay", "job", "--strict", "--files", "current").Stdout, recorded)
	p.WriteFile("log", "mine;")
	wantText(t, p.Run("replay", "job", "--files", "current").Stderr, `what call 1 (download) changed was not repeated in file "log"`)

	p.MustRun("rm", "job")
	p.MustRun("unpack", pack)
	wantEqual(t, "the pack's replay", p.MustRun("replay", "last", "--strict", "--yes").Stdout, recorded)
}

func TestAPersonIsAskedAboutAWritePastTheForksPoint(t *testing.T) {
	t.Parallel()
	p := withPythonSDK(t)
	p.MustRun("record", "--name", "job", "--", "python3", "-B", "agent.py")
	fork := []string{"fork", "job", "--at", "7", "--say", "Tell the manager"}
	for keys, blocked := range map[string]bool{"n\x7fy\r": false, "\r": true} {
		c := openConsole(t, p, 120, 40, fork...)
		c.see("wants to call send_email", "manager@example.com", "Run it for real")
		c.press(keys, "DONE")
		wantEqual(t, "the exit code", c.end(""), 0)
		wantEqual(t, "blocked", shownRun(t, p, "last").Calls[7].Tool.Blocked, blocked)
		wantText(t, p.MustRun("show", "last").Stdout, "Let the fork call send_email for real?")
	}

	c := openConsole(t, p, 120, 40, fork...)
	c.see("Run it for real")
	p.MustRun("approve", gjson.Get(p.MustRun("approvals", "--json").Stdout, "0.id").Str)
	c.see("really sending to manager", "DONE")
	c.end("")

	p.WriteFile("draws.py", `import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
print("\033[?1049h\033[8mthe agent's screen", flush=True)
import agent
signal.sigwait([signal.SIGWINCH])
print("drawn again")
input()
`)
	c = openConsole(t, p, 120, 40, append(fork, "--files", "current", "--", "python3", "-B", "draws.py")...)
	c.see(`\A\s*playhead: the fork wants`, "Run it for real")
	c.press("n\r", "drawn again")
	c.end("\r")

	c = openConsole(t, p, 120, 40, append(fork, "--writes", "block")...)
	c.see("send_email writes, and was blocked", "DONE")
	c.end("")
}

func TestToolCallsGoOutRedactedAndACaptureDoesWithoutThem(t *testing.T) {
	t.Parallel()
	p := withPythonSDK(t)
	p.WriteFile("agent.py", strings.NewReplacer("{playhead.now()}", "late", "{playhead.uuid()}", "7", "{orders}", "it", "{5 + int(playhead.random() * 10)}", "5").
		Replace(p.ReadFile("agent.py")))
	p.MustRun("record", "--name", "job", "--", "python3", "-B", "agent.py")
	har, pack := filepath.Join(p.Temp, "job.har"), filepath.Join(p.Temp, "pack")

	p.MustRun("export", "har", "job", "-o", har)
	wantText(t, p.ReadFile(har), `"tool":"send_email","asked_by":4`)
	p.MustRun("import", "har", har, "--name", "capture")
	replayed := p.Run("replay", "capture", "--yes", "--files", "current", "--", "python3", "-B", "agent.py")
	wantText(t, replayed.Stderr, "send_email writes, and was blocked", "drifted (6 calls)")
	replayed = p.MustRun("replay", "capture", "--yes", "--writes", "allow", "--strict", "--files", "current", "--", "python3", "-B", "agent.py")
	wantText(t, replayed.Stderr, "really sending", "identical")

	p.MustRun("redact", "add", "--pattern", "email")
	p.MustRun("export", "har", "job", "-o", har)
	p.MustRun("pack", "job", "-o", pack)
	wantText(t, p.ReadFile(filepath.Join(pack, "calls.jsonl")), `"summary":"send_email {`)
	wantEqual(t, "what has the address", runOutside(t, p, "sh", "-c", `grep -rl customer@ "$@" || true`, "-", pack, har), "")
}

func TestToolCallsShowInADiffTheDashboardAndItsExport(t *testing.T) {
	t.Parallel()
	p := withPythonSDK(t)
	p.MustRun("record", "--name", "job", "--", "python3", "-B", "agent.py")
	p.MustRun("fork", "job", "--at", "7", "--say", "Tell the manager", "--name", "other")
	wantText(t, p.Run("diff", "job", "other").Stdout, "Tool call 8 (send_email, for call 7)", "manager@example.com", "blocked the call")
	job, other := shownRun(t, p, "job").ID, shownRun(t, p, "other").ID

	d, tab := startDashboard(t, p), openBrowser(t)
	tab.open(d, "/runs/"+job+"?call=7")
	tab.see(".call .figures", "tool call 8")
	tab.click(`.call .figures a[href$="call=8"]`)
	tab.see(".call .figures", "asked for by call 7")
	tab.see(".call .tool", "customer@example.com")
	tab.see(".call .result", "sent")
	tab.audit("tool-call")
	tab.open(d, "/runs/"+other+"?call=8")
	tab.see(".call .callout", "send_email was blocked")
	tab.audit("tool-call-blocked")

	p.MustRun("export", "html", "job", "-o", "job.html")
	tab.do(chromedp.Navigate("file://" + filepath.Join(p.Dir, "job.html") + "#/runs/" + job + "?call=8"))
	tab.see(".call .figures", "asked for by call 7")
	tab.see(".call .result", "sent")
}

func TestNeitherATestNorAnImportedRunReachesAHostForARead(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python3", "make tools")
	var reached atomic.Int32
	p, _ := withInternet(t, "[[http]]\nhost = \"shop.invalid\"\n", func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	get := func(path string) []string {
		return []string{"--", "python3", "-c", `import urllib.request; urllib.request.urlopen("https://shop.invalid` + path + `")`}
	}
	pack := filepath.Join(p.Temp, "pack")
	p.MustRun(append([]string{"record", "--name", "job"}, get("/stock")...)...)
	p.MustRun("pack", "job", "-o", pack)
	wantText(t, p.Run(append([]string{"replay", "job"}, get("/price")...)...).Stderr, "it ran live")
	wantText(t, p.Run(append([]string{"test", pack}, get("/price")...)...).Stdout, "this replay is offline")

	p.WriteFile("playhead.toml", "")
	p.MustRun("rm", "job")
	p.MustRun("unpack", pack)
	wantText(t, p.Run(append([]string{"replay", "job", "--yes"}, get("/price")...)...).Stderr, "this replay is offline")
	wantEqual(t, "requests of the recording and its own replay", reached.Load(), 2)
}
