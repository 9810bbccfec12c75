//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// claudePuppetScript is a puppet until it is told to resume. It then prints its arguments and its session.
const claudePuppetScript = `#!/bin/sh
case $1 in
--version) exit ;;
--resume) echo "started in: $(pwd -P)"; echo "started with: $*"; cat "$HOME"/.claude/projects/*/"$2".jsonl; exit 7 ;;
esac
` + puppetScript

const puppetSession = "11111111-2222-3333-4444-555555555555"

// A claudePuppet keeps a session as Claude Code does.
type claudePuppet struct {
	*puppet
	project *testkit.Project
	lines   int
}

func recordClaudePuppet(t *testing.T, p *testkit.Project, args ...string) *claudePuppet {
	t.Helper()
	program := filepath.Join(p.Home, "claude")
	p.WriteFile(program, claudePuppetScript)
	if err := os.Chmod(program, 0o700); err != nil {
		t.Fatal(err)
	}
	a := &claudePuppet{puppet: startPuppet(t, p, append([]string{"record", "--name", "job", "--", program}, args...)...), project: p}
	p.WriteFile(a.transcript(), "")
	return a
}

func (a *claudePuppet) transcript() string {
	return filepath.Join(a.project.Home, ".claude", "projects", "p", puppetSession+".jsonl")
}

// note adds a line to the session, and returns its message.
func (a *claudePuppet) note(role, content string) string {
	message := fmt.Sprintf(`{"role":%q,"content":%s}`, role, content)
	file := must(os.OpenFile(a.transcript(), os.O_WRONLY|os.O_APPEND, 0))(a.t)
	defer file.Close()
	a.lines++
	fmt.Fprintf(file, `{"parentUuid":"line%d","type":%q,"message":%s,"uuid":"line%d","timestamp":%q}`+"\n",
		a.lines-1, role, message, a.lines, time.Now().Format(time.RFC3339Nano))
	return message
}

func (a *claudePuppet) call(message string) {
	a.post(messagesURL, `{"model":"claude-sonnet-4-5","tools":[{"name":"Bash"}],"messages":[`+message+`]}`,
		"User-Agent", "claude-cli/2", "X-Claude-Code-Session-Id", puppetSession)
}

func toolResult(id string) string {
	return `[{"type":"tool_result","tool_use_id":"` + id + `","content":"done"}]`
}

// job makes two calls, between which notes.txt gets the prompt.
func (a *claudePuppet) job(prompt string) {
	id := fmt.Sprint("tool", a.lines)
	a.call(a.note("user", jsonText(prompt)))
	a.note("assistant", `[{"type":"tool_use","id":"`+id+`","name":"Bash","input":{}}]`)
	a.project.WriteFile("notes.txt", prompt)
	a.call(a.note("user", toolResult(id)))
	a.note("assistant", jsonText("did "+prompt))
}

func newTwoPromptRun(t *testing.T, args ...string) *testkit.Project {
	t.Helper()
	p, _ := withUpstream(t, echoModel)
	a := recordClaudePuppet(t, p, args...)
	a.job("first")
	a.job("second")
	a.wantEnd(0)
	return p
}

func TestRewindRefusesBeforeItChangesAnything(t *testing.T) {
	t.Parallel()
	p := newTwoPromptRun(t, "-p", "first")
	p.MustRun("record", "--name", "other", "--", "true")
	for args, hint := range map[string]string{
		"other --at 1 --say x --yes":            "`playhead fork",
		"job":                                   "--at N",
		"job --at 0":                            "from 1, or end",
		"job --at 9 --say x --yes":              "has no call 9",
		"job --at 3 --yes":                      "--say TEXT",
		"job --at 3 --say= --yes":               "needs some words",
		"job --at 3 --say x":                    "modified  notes.txt",
		"job --at 3 --say x --yes --name other": "already named",
		"job --at 3 --say x --yes -- codex":     "must start claude",
		"job --at 3 --say x -y -- /no/claude":   "cannot start",
	} {
		result := p.Run(append([]string{"rewind"}, strings.Fields(args)...)...)
		wantEqual(t, "the exit code of rewind "+args, result.Code, 2)
		wantText(t, result.Stderr, hint)
		wantEqual(t, "notes.txt after rewind "+args, p.ReadFile("notes.txt"), "second")
	}
	wantEqual(t, "the number of runs", len(listedRuns(t, p)), 2)
}

func TestRewindCutsTheSessionAndKeepsTheOptions(t *testing.T) {
	t.Parallel()
	p := newTwoPromptRun(t, "--model", "opus", "-p", "first")
	if turns := p.MustRun("show", "job", "--turns").Stdout; !regexp.MustCompile(`1 +1 .* first +notes.txt\n2 +3 .* second +notes.txt\n$`).MatchString(turns) {
		t.Errorf("the prompts are listed as:\n%s", turns)
	}
	for _, c := range []struct {
		flags, notes string
		lines        int
	}{{"--at 2", "first", 3}, {"--at 3", "first", 4}, {"--at end --keep-files", "first", 8}, {"--at 4", "second", 7}} {
		result := p.Run(append([]string{"rewind", "job", "--yes", "--say", "-v is wrong"}, strings.Fields(c.flags)...)...)
		wantEqual(t, "the exit code", result.Code, 7)
		wantText(t, result.Stdout, " --model opus -p -- -v is wrong\n")
		wantEqual(t, "the lines of the session "+c.flags, strings.Count(result.Stdout, `"uuid"`), c.lines)
		wantEqual(t, "notes.txt "+c.flags, p.ReadFile("notes.txt"), c.notes)
	}
	child := shownRun(t, p, "last")
	wantEqual(t, "the child", fmt.Sprint(child.Kind, " ", *child.Parent, " ", *child.ForkedAt), "rewind "+firstRun(t, p).ID+" 4")
}

func TestRewindOfAKilledRunThatHadAKeyInItsSession(t *testing.T) {
	t.Parallel()
	const key = "sk-ant-made-up-0123456789abcdef"
	p, _ := withUpstream(t, echoModel)
	p.Setenv("ANTHROPIC_API_KEY", key)
	a := recordClaudePuppet(t, p, "-p", "x")
	a.job("use " + key)
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	for id, start := firstRun(t, p).ID, time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if kept := must(st.Transcripts(id))(t); len(kept) == 1 && strings.Contains(string(kept[0].Text), "did use") {
			break
		} else if time.Since(start) > hangLimit {
			t.Fatalf("the live run has kept %v", kept)
		}
	}
	wantText(t, p.Run("rewind", "job", "--at", "1").Stderr, "still running")
	_ = a.cmd.Process.Kill()
	_ = a.cmd.Wait()
	if err := os.RemoveAll(filepath.Join(p.Home, ".claude")); err != nil {
		t.Fatal(err)
	}
	session := p.Run("rewind", "job", "--at", "end", "--say", "on", "--yes").Stdout
	if wantText(t, session, "did use [playhead:credential]"); strings.Contains(session, key) {
		t.Errorf("the session has the key:\n%s", session)
	}
}

func TestRewindRefusesACallThatTheSessionDoesNotReach(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	a := recordClaudePuppet(t, p, "-p", "x")
	a.job("first")
	a.call(`{"role":"user","content":` + toolResult("never-written") + `}`)
	a.wantEnd(0)
	wantText(t, p.Run("rewind", "--at", "3", "--say", "x", "--yes").Stderr, "not kept as far as call 3")
}

func TestRewindLeavesCommitsAndSaysWhere(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	git := func(args ...string) string {
		cmd := exec.Command(testkit.Need(t, "git", "install it"), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.Dir, p.Env
		return strings.TrimSpace(string(must(cmd.Output())(t)))
	}
	git("init")
	git("commit", "--allow-empty", "-m", "before")
	a := recordClaudePuppet(t, p, "-p", "x")
	a.job("first")
	a.job("second")
	git("add", ".")
	git("commit", "-m", "the later work")
	a.wantEnd(0)
	said := p.Run("rewind", "--at", "3", "--say", "x", "--yes").Stderr
	span := regexp.MustCompile("`git log (.*?)`").FindStringSubmatch(said)
	if span == nil {
		t.Fatalf("the commits are not named:\n%s", said)
	}
	wantEqual(t, "what that lists", git("log", "--format=%s", span[1]), "the later work")
	wantEqual(t, "HEAD", git("log", "-1", "--format=%s"), "the later work")
	wantEqual(t, "notes.txt", p.ReadFile("notes.txt"), "first")
}

func TestRewindOfAPackNeedsItsSessionAndConsent(t *testing.T) {
	t.Parallel()
	p := newTwoPromptRun(t, "-p", "first")
	for flags, hint := range map[string]string{"": "only with --session", "--session": "someone else may have chosen"} {
		pack := filepath.Join(t.TempDir(), "run.zip")
		p.MustRun(append([]string{"pack", "job", "-o", pack}, strings.Fields(flags)...)...)
		other := testkit.NewProject(t)
		other.MustRun("unpack", pack)
		result := other.Run("rewind", "--at", "3", "--say", "x", "--keep-files")
		wantEqual(t, "the exit code", result.Code, 2)
		if wantText(t, result.Stderr, hint); flags == "" {
			continue
		}
		wantText(t, other.Run("rewind", "--at", "3", "--say", "x", "--yes", "--no-sandbox").Stderr, "only in the sandbox")
		result = other.Run("rewind", "--at", "3", "--say", "x", "--yes", "--no-sandbox", "--", filepath.Join(p.Home, "claude"))
		wantEqual(t, "the lines of the session", strings.Count(result.Stdout, `"uuid"`), 4)
		wantEqual(t, "notes.txt", other.ReadFile("notes.txt"), "first")
		wantEqual(t, "the new run is imported too", shownRun(t, other, "last").Imported, true)
	}
}

func TestRewindAtATerminalOffersThePromptsAndThenTheOldOne(t *testing.T) {
	s := newUserShell(t, "")
	for args, opening := range map[string]string{"-p": "-p -- second try", "first": "--prefill=second"} {
		p := newTwoPromptRun(t, args)
		s.run("cd "+p.Dir+"; HOME="+p.Home, 0)
		for _, consent := range []string{"n", "y"} {
			s.enter("playhead rewind")
			s.expect(`first(?s:.*)second(?s:.*)which prompt\?`)
			s.enter("2")
			s.expect(`modified  notes.txt(?s:.*)\[y/N\]`)
			wantEqual(t, "notes.txt before the answer", p.ReadFile("notes.txt"), "second")
			if s.enter(consent); consent == "n" {
				s.prompt(2)
			}
		}
		if args == "-p" {
			s.expect("> second")
			s.press(" try\r")
		}
		s.wantShown(s.prompt(7), opening, "did first", "to undo: ")
		wantEqual(t, "notes.txt", p.ReadFile("notes.txt"), "first")
	}
}

func TestRewindSaysWhatItCannotBringBackAndWhoElseIsAtWork(t *testing.T) {
	t.Parallel()
	const key = "sk-ant-made-up-0123456789abcdef"
	p, _ := withUpstream(t, echoModel)
	p.Setenv("ANTHROPIC_API_KEY", key)
	a := recordClaudePuppet(t, p, "--append-system-prompt", "use "+key, "-w", "-p", "x")
	a.job("first")
	a.wantEnd(0)
	other := recordPuppet(t, p)
	other.post(messagesURL, `{"model":"claude-sonnet-4-5","messages":[]}`)
	said := p.Run("rewind", "job", "--at", "1", "--say", "x").Stderr
	for _, note := range []string{"[playhead:credential] in place of a value", "--worktree is left out", shownRun(t, p, "last").ID + " is still at work"} {
		wantText(t, said, note)
	}
	other.wantEnd(0)
}

func TestRewindStartsNoAgentWhereALinkLeads(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	if out, err := exec.Command(testkit.Need(t, "git", "install it"), "init", p.Dir).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v\n%s", err, out)
	}
	top, inner := p.Dir, filepath.Join(p.Dir, "inner")
	p.WriteFile("inner/notes.txt", "")
	p.Dir = inner
	a := recordClaudePuppet(t, p, "-p", "x")
	p.Dir = top
	a.job("first")
	if err := errors.Join(os.RemoveAll(inner), os.Symlink(t.TempDir(), inner)); err != nil {
		t.Fatal(err)
	}
	a.job("second")
	a.wantEnd(0)
	wantText(t, p.Run("rewind", "job", "--at", "4", "--say", "x", "--yes").Stdout, "started in: "+must(filepath.EvalSymlinks(top))(t)+"\n")
}

func TestRewindAtATerminalSparesWhatItDidNotListAndTakesALongPrompt(t *testing.T) {
	s := newUserShell(t, "")
	p, _ := withUpstream(t, echoModel)
	a := recordClaudePuppet(t, p)
	a.job("first")
	a.call(a.note("user", jsonText(strings.Repeat("a pasted log ", 20000))))
	p.WriteFile("notes.txt", "second")
	a.wantEnd(0)
	s.run("cd "+p.Dir+"; HOME="+p.Home, 0)

	s.enter("playhead rewind --at 3")
	s.expect(`too long to be filled in(?s:.*)\[y/N\]`)
	p.WriteFile("meanwhile.txt", "mine")
	s.enter("y")
	s.wantShown(s.prompt(2), "in the meantime: meanwhile.txt")
	wantEqual(t, "the files", p.ReadFile("meanwhile.txt")+" "+p.ReadFile("notes.txt"), "mine second")

	s.enter("playhead rewind --at 3 --yes")
	s.wantShown(s.prompt(7), "did first")
}
