//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// installedHook installs Claude Code's hooks, and returns the command that it would run.
func installedHook(p *testkit.Project) string {
	p.MustRun("hooks", "install", "claude")
	return gjson.Get(p.ReadFile(p.Home+"/.claude/settings.json"), "hooks.Stop.0.hooks.0.command").Str
}

// A hookedBoard is a project's board, as the person and as its newest run have it.
type hookedBoard struct{ person, agent board.Board }

// atTheBoard calls do while the newest run waits for a model's answer.
func atTheBoard(t *testing.T, p *testkit.Project, do func(hookedBoard) error) {
	st, err := store.Open(p.Dir + "/.playhead")
	if err != nil {
		t.Error(err)
		return
	}
	defer st.Close()
	var b hookedBoard
	run, err := st.Find("last")
	if err == nil {
		b.person, err = board.AsPerson(st)
	}
	if err == nil {
		b.agent, err = board.AsAgent(st, p.Dir, board.Arrival{Run: run.ID, Terminal: "0123abcd"})
	}
	if err == nil {
		err = do(b)
	}
	if err != nil {
		t.Error(err)
	}
}

// comment has the person comment on the agent's task, which the first call makes.
func (b hookedBoard) comment(text string) (err error) {
	if _, err = b.person.Task("Greet"); err != nil {
		if _, err = b.person.AddTask(board.Draft{Title: "Greet"}); err == nil {
			_, err = b.agent.Claim("Greet")
		}
	}
	if err == nil {
		_, err = b.person.Comment("Greet", text)
	}
	return err
}

// recordTurns records a program that obeys its hook as an agent does, for some
// prompts. It returns what the program printed: a line at the end of each turn.
func recordTurns(t *testing.T, p *testkit.Project, prompts int, duringTurn func(b hookedBoard, turn int) error) []string {
	var turns atomic.Int32
	model := &scripted.Provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		atTheBoard(t, p, func(b hookedBoard) error { return duringTurn(b, int(turns.Add(1))) })
		model.ServeHTTP(w, r)
	}))
	defer server.Close()
	testkit.Need(t, "curl", "install it")
	p.Setenv("ANTHROPIC_BASE_URL", server.URL)
	p.WriteFile("hook.sh", installedHook(p))
	p.WriteFile("agent.sh", fmt.Sprintf(`for prompt in $(seq %d); do
		while curl -fsS -o /dev/null $ANTHROPIC_BASE_URL/v1/messages -d '{"model":"m","messages":[{"role":"user","content":"hi"}]}'; do
			said=$(echo '{"hook_event_name":"Stop","stop_hook_active":false}' | sh hook.sh)
			printf '%%s\n' "${said:-stops}"
			[ -n "$said" ] || break
		done
	done`, prompts))
	return strings.Split(strings.TrimSpace(p.MustRun("record", "--name", "job", "--", "sh", "agent.sh").Stdout), "\n")
}

func TestHookCannotLoopForEverAndLosesNothing(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	said := recordTurns(t, p, 2, func(b hookedBoard, turn int) error { return b.comment(fmt.Sprintf("remark %d.", turn)) })
	if len(said) != 2*(hook.MostInARow+1) || slices.Index(said, "stops") != hook.MostInARow {
		t.Fatalf("with news in every turn, want %d more turns for each prompt: %q", hook.MostInARow, said)
	}
	for turn := 1; turn < len(said); turn++ {
		if n := strings.Count(fmt.Sprint(said), fmt.Sprintf("remark %d.", turn)); n != 1 {
			t.Errorf("remark %d was passed on %d times", turn, n)
		}
	}
	// The last remark still waits, and is not for the replay.
	if again := p.MustRun("replay", "--strict", "job"); strings.TrimSpace(again.Stdout) != strings.Join(said, "\n") {
		t.Errorf("the replay was told something else: %v", again)
	}
}

func TestHookOffersTasksOnceAndHeedsASeal(t *testing.T) {
	t.Parallel()
	seal := func(b hookedBoard, sealed bool) error {
		_, err := b.person.EditTerminal("0123abcd", func(t *board.Terminal) { t.Sealed = sealed })
		return err
	}
	said := recordTurns(t, testkit.NewProject(t), 4, func(b hookedBoard, turn int) (err error) {
		switch turn {
		case 1: // the agent has had nothing to do with the board
			_, err = b.person.AddTask(board.Draft{Title: "Sweep"})
		case 2:
			if err = b.comment("in French"); err == nil {
				err = seal(b, true)
			}
		case 3:
			err = seal(b, false)
		case 5: // until now it was busy
			_, err = b.agent.Report("Greet", "done")
		}
		return err
	})
	want := []string{"stops", "stops", "in French", "stops", "Sweep", "stops"}
	if !slices.EqualFunc(said, want, strings.Contains) {
		t.Errorf("got %q, want %q", said, want)
	}
}

func TestHookOutsideARunIsHarmless(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	entry := exec.Command("sh", "-c", installedHook(p))
	entry.Env = []string{}
	if out, err := entry.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("the entry gives %v, and prints %q", err, out)
	}
	ended := httptest.NewServer(nil)
	ended.Close()
	for _, address := range []string{"", ended.URL + "/token"} {
		p.Setenv("PLAYHEAD_URL", address)
		for _, event := range []string{`{"hook_event_name":"Stop"}`, "\x00{"} {
			cmd := p.Command("hooks", "fire", "claude")
			cmd.Stdin, cmd.Stderr = strings.NewReader(event), io.Discard
			if out, err := cmd.Output(); err != nil || len(out) > 0 {
				t.Errorf("with %q and %q the hook gives %v, and prints %q", address, event, err, out)
			}
		}
	}
}

const askingEvent = `{"hook_event_name":"PreToolUse","tool_input":{"questions":[{"question":"Which <b>database</b>?",
	"options":[{"label":"SQLite","description":"One file"},{"label":"Postgres","description":"With ` + greetingKey + `"}]}]}}`

func TestHookShowsAQuestionInTheDashboardAtOnce(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Setenv("ANTHROPIC_API_KEY", greetingKey)
	p.WriteFile("hook.sh", installedHook(p))
	p.WriteFile("event.json", askingEvent)
	// Its screen never stands still, so that only the hook can tell.
	addAgent(p, `while sleep 0.2; do printf '\r%s' $RANDOM; done &
		sh hook.sh < event.json; read; echo '{"hook_event_name":"Stop"}' | sh hook.sh; wait`)
	d := startDashboard(t, p, "--no-open")
	id := d.start("POST /api/actions/record", `{"agent": "scripted"}`)
	info := d.awaitState(id, terminal.Waiting)
	if !info.Sandboxed || info.Asks.Title != "Which <b>database</b>?" || strings.Contains(info.Asks.Text, greetingKey) {
		t.Errorf("the terminal is %+v", info)
	}

	tab := openBrowser(t)
	tab.open(d, "/terminals")
	tab.see("#attention", "1 waits for you")
	tab.see(".asks summary", "Which <b>database</b>?")
	tab.click(".asks summary")
	tab.see(".asks li", "SQLite: One file")
	tab.audit("terminal-question")

	d.view(id, 80, 24).enter("")
	d.awaitState(id, terminal.Working)
	tab.await(`document.querySelector(".asks").hidden`)
}

func TestHookShowsAQuestionInTheTUI(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("hook.sh", installedHook(p))
	p.WriteFile("event.json", askingEvent)
	agent := openConsole(t, p, 80, 24, "record", "--", "sh", "-c", "sh hook.sh < event.json; echo asked; read -r _")
	agent.see("asked")
	c := openConsole(t, p, 100, 30, "tui")
	c.see(`An agent has a question \(Q shows it\): Which <b>database</b>\?`)
	c.press("Q", "SQLite: One file")
	c.press("q", "playhead runs")
	agent.press("\r")
	c.see("finished")
	c.press("i", "SQLite: One file")
}

func TestHookMakesANoticeOfAQuestionFromElsewhere(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("hook.sh", installedHook(p))
	p.WriteFile("event.json", askingEvent)
	p.WriteFile("plan.json", `{"hook_event_name":"PreToolUse","tool_input":{"plan":"# Move to SQLite\n\n1. Export"}}`)
	p.MustRun("record", "--name", "job", "--", "sh", "-c", "sh hook.sh < event.json; sh hook.sh < plan.json")
	p.MustRun("replay", "--strict", "job")
	events := gjson.Get(p.MustRun("show", "job", "--json").Stdout, "events.#.[kind,name]").Raw
	var got [][]string
	if _ = json.Unmarshal([]byte(events), &got); fmt.Sprint(got) != "[[question Which <b>database</b>?] [plan Move to SQLite]]" {
		t.Errorf("the timeline has %s", events)
	}
	atTheBoard(t, p, func(b hookedBoard) error {
		notices, err := b.person.Since(0)
		if len(notices) != 2 || notices[1].Text != "Waits for you to approve a plan: Move to SQLite" {
			t.Errorf("want a notice for each, and none from the replay: %+v", notices)
		}
		return err
	})
}

func TestRealAgentsGoOnAfterAComment(t *testing.T) {
	names := []string{"claude"}
	if testkit.Full() {
		names = append(names, "codex", "gemini")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if testkit.Isolate(t) {
				goOnAfterAComment(t, realAgents()[name])
			}
		})
	}
}

// codexTrustsHooks stands in for the person's answer to Codex's question.
func codexTrustsHooks(agent realAgent) []string {
	if agent.program == "codex" {
		return []string{"--dangerously-bypass-hook-trust"}
	}
	return nil
}

// beforeEachAnswer gives the job a provider that first shows each request to act.
func (job greetingJob) beforeEachAnswer(t *testing.T, act func(request []byte)) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		act(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		job.model.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	job.Setenv(job.agent.baseURLVar, server.URL+job.agent.baseURLPath)
	return server
}

func goOnAfterAComment(t *testing.T, agent realAgent) {
	const comment = "Say it in French, please."
	job := newGreetingJob(t, agent)
	job.model.Script = scripted.Script{}
	var commented atomic.Bool
	server := job.beforeEachAnswer(t, func([]byte) {
		if !commented.Swap(true) {
			atTheBoard(t, job.Project, func(b hookedBoard) error { return b.comment(comment) })
		}
	})
	job.MustRun("hooks", "install", agent.program)
	recording := job.MustRun(slices.Concat([]string{"record", "--sandbox", "--name", "job", "--", agent.program}, agent.headless, codexTrustsHooks(agent))...)
	calls := job.show(t, "job").mainCalls()
	if len(calls) != 2 || !strings.Contains(job.MustRun("show", "job", "--call", fmt.Sprint(calls[1].N), "--request").Stdout, comment) {
		t.Fatalf("want a second turn, about the comment: %+v\n%v", calls, recording)
	}

	job.MustRun("fork", "job", "--at", fmt.Sprint(calls[1].N), "--name", "fork")
	if forked := job.show(t, "fork").mainCalls(); len(forked) != 2 || forked[1].Source != "live" {
		t.Errorf("a fork at the second turn has %+v", forked)
	}

	server.Close()
	job.MustRun("hooks", "remove") // as on a colleague's machine
	job.MustRun("replay", "--strict", "job")
	job.checkConfig(t)
}
