//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// askFunction lets a script make a model call, whose answer repeats the prompt.
const askFunction = `ask() { curl -sf -o /dev/null "$ANTHROPIC_BASE_URL/v1/messages" ` +
	`-d "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":\"$1\"}]}"; }; `

// newStagedProject has a commit, an edit that is not committed, and an ignored folder too large to be copied.
func newStagedProject(t *testing.T) *boxedProject {
	t.Helper()
	t.Parallel()
	return furnish(newBoxedProject(t, testkit.NewProject(t), "user"))
}

func furnish(b *boxedProject) *boxedProject {
	testkit.Need(b.t, "curl", "install curl")
	model := httptest.NewServer(http.HandlerFunc(echoModel))
	b.t.Cleanup(model.Close)
	b.Setenv("ANTHROPIC_BASE_URL", model.URL)
	b.outside(`git init -q; echo one >a.txt; printf 'node_modules/\n*.log\n' >.gitignore; git add .; git commit -qm first
		echo two >>a.txt; mkdir -p node_modules/dep; for n in $(seq 40); do echo "module $n" >node_modules/dep/$n.js; done`)
	return b
}

func (b *boxedProject) recordJob(script string) testkit.Result {
	b.t.Helper()
	return b.outside(`exec playhead record --name job -- sh -ec "$1"`, askFunction+script)
}

// everything returns the name, mode and content of all of the user's files, but for the store.
func (b *boxedProject) everything() string {
	b.t.Helper()
	return b.outside(`cd "$BASE"; find . -name .playhead -prune -o -name bin -prune -o -printf '%p %m %l\n' -type f -exec cksum {} + | sort`).Stdout
}

func (b *boxedProject) wantUntouched(before string) {
	b.t.Helper()
	for line := range strings.Lines(b.everything()) {
		if !strings.Contains(before, line) {
			b.t.Errorf("new or changed: %s", line)
		}
		before = strings.Replace(before, line, "", 1)
	}
	wantEqual(b.t, "what is gone", before, "")
}

// gitServer serves a new repository on loopback, and counts its requests.
func gitServer(t *testing.T) (address string, requests *atomic.Int32) {
	dir, git := t.TempDir(), testkit.Need(t, "git", "install git")
	must(exec.Command(git, "init", "-q", "--bare", dir+"/repo").Output())(t)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada"}}
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/repo", requests
}

func TestReplayLeavesTheCheckoutItsRefsHomeAndLoopbackAlone(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		remote, requests := gitServer(t)
		furnish(b).configure("services = [" + remote[strings.LastIndex(remote, ":")+1:len(remote)-len("/repo")] + "]")
		b.outside(`git remote add origin "$1"; git worktree add -q "$BASE/linked" -b topic`, remote)
		main := b.Dir
		b.Dir = b.base + "/linked"
		recording := b.recordJob(`ask start; echo made >"$BASE/linked/made.txt"; echo noted >>~/diary; git add .; git commit -qm second
			git log --format=%s; git rev-parse --git-common-dir; git branch
			git push -q origin topic || echo unpushed; NO_PROXY= no_proxy= git -c http.proxy="$HTTP_PROXY" push -q origin topic || echo unpushed; ask end`)
		if requests.Swap(0) == 0 || strings.Contains(recording.Stdout, "unpushed") {
			t.Fatalf("the recording did not push: %v", recording)
		}
		b.outside(`git reset -q --hard main; echo later >later.txt`)
		b.Dir = main
		before := b.everything()
		for _, backend := range []string{"namespaces", "bubblewrap"} {
			b.Setenv("PLAYHEAD_SANDBOX_BACKEND", backend)
			replay := b.outside("playhead replay job --strict")
			wantEqual(t, "what the agent saw in "+backend, replay.Stdout, recording.Stdout+"unpushed\nunpushed\n")
			b.wantUntouched(before)
		}
		wantEqual(t, "the requests that the server got", requests.Load(), 0)
	})
}

func TestReplayPutsRightWhatAPersonEditedMeanwhile(t *testing.T) {
	b := newStagedProject(t)
	recording := b.shell(`exec playhead record --name job -- sh -ec "$1"`, askFunction+`ask first; echo waiting; read -r _ || true; ask second; ask "$(cat note)"`)
	goOn, output := must(recording.StdinPipe())(t), must(recording.StdoutPipe())(t)
	if err := recording.Start(); err != nil {
		t.Fatal(err)
	}
	must(bufio.NewReader(output).ReadString('\n'))(t)
	b.WriteFile("note", "by hand")
	goOn.Close()
	if err := recording.Wait(); err != nil {
		t.Fatal(err)
	}
	b.outside("rm note")
	wantText(t, b.outside("playhead replay job").Stderr, "at call 2 the files differed", `"note"`, "drifted (3 calls)")
	wantEqual(t, "the exit code on today's files", b.try("playhead replay job --files current").Code, 1)
}

func TestReplayStartsFromTheRecordedFilesOrFromTodays(t *testing.T) {
	b := newStagedProject(t)
	b.outside("echo staged >b.txt; git add b.txt; ln -s a.txt link; echo old >old.log")
	const look = `cat link; git status --short; git log --format=%s; ls; cat node_modules/dep/7.js`
	recording := b.recordJob(look + `; echo built >new.log; echo patched >>node_modules/dep/8.js; rm -f node_modules/dep/9.js`)
	b.outside(`echo three >a.txt; git add .; git commit -qm second; git gc -q; echo loose >c.txt; echo 9 >node_modules/dep/9.js`)
	today, before := b.outside(look).Stdout, b.everything()

	for backend, flags := range map[string]string{"namespaces": "", "bubblewrap": "", "": "--no-sandbox"} {
		b.Setenv("PLAYHEAD_SANDBOX_BACKEND", backend)
		replay := b.outside("playhead replay job --strict " + flags)
		wantEqual(t, "the recorded files", replay.Stdout, recording.Stdout)
		wantText(t, replay.Stderr, "--files current")
		replay = b.outside("playhead replay job --strict --files current " + flags)
		wantEqual(t, "today's files", replay.Stdout, today)
		if strings.Contains(replay.Stderr, "--files current") {
			t.Errorf("it names the flag that it was given: %s", replay.Stderr)
		}
		b.wantUntouched(before)
	}
}

func TestReplayShowsSubmodulesAsTheyWere(t *testing.T) {
	b := newStagedProject(t)
	b.outside(`git clone -q . "$BASE/lib"; git -c protocol.file.allow=always submodule -q add "$BASE/lib" vendor/lib; git commit -qm lib`)
	const look = `git status --short; git -C vendor/lib status --short; git -C vendor/lib log --format=%s; `
	recording := b.recordJob(look + `ask one; echo more >>vendor/lib/a.txt; ` + look + `git -C vendor/lib commit -qam "${WORD:-second}"; ask two; git -C vendor/lib rev-parse HEAD`)
	b.outside(`git -C vendor/lib commit -q --allow-empty -m later`)
	before := b.everything()
	for backend, flags := range map[string]string{"namespaces": "", "bubblewrap": "", "landlock": "", "": "--no-sandbox"} {
		b.Setenv("PLAYHEAD_SANDBOX_BACKEND", backend)
		wantEqual(t, "what the agent saw in "+backend, b.outside("playhead replay job --strict "+flags).Stdout, recording.Stdout)
		b.wantUntouched(before)
	}
	b.Unsetenv("PLAYHEAD_SANDBOX_BACKEND")
	fork := b.outside("WORD=live playhead fork job --at 1 --name live")
	wantEqual(t, "the fork's own commit, in its replay", b.outside("playhead replay live --strict").Stdout, fork.Stdout)
	wantText(t, b.try("playhead replay job --files current").Stdout, "later")
	b.wantUntouched(before)
}

func TestReplayWithoutASandboxHasCopiesOfTheFilesInHome(t *testing.T) {
	b := newStagedProject(t)
	b.outside(`cd; mkdir dotfiles; echo mine >dotfiles/profile; ln -s dotfiles/profile .profile; echo mine >diary`)
	b.recordJob(`cat ~/.profile ~/diary; echo more >>~/.profile; echo more >>~/diary; git config --global replayed.at "$$"`)
	before := b.everything()
	wantEqual(t, "what the agent saw", b.outside("playhead replay job --no-sandbox").Stdout, "mine\nmore\nmine\nmore\n")
	b.wantUntouched(before)
}

func TestReplayOfAMovedProjectIsAtTheRecordedPath(t *testing.T) {
	b := newStagedProject(t)
	b.outside("mkdir sub")
	was := b.Dir
	b.Dir += "/sub"
	recording := b.recordJob(`ask "$PWD"; pwd; git log --format=%s; cat ../node_modules/dep/1.js; echo made >"$BASE/project/made"`)
	b.Dir = b.base
	b.outside(`mv "$1" moved`, was)
	b.Dir += "/moved"
	before := b.everything()
	wantEqual(t, "what the agent saw", b.outside("playhead replay job --strict").Stdout, recording.Stdout)
	wantRefusal(t, b.try("playhead replay job --no-sandbox --yes"), "call 1 names "+was, "not this checkout")
	b.wantUntouched(before)

	b.outside("rm -rf .git")
	wantText(t, b.try("playhead replay job").Stderr, "which is not in this repository")
}

func TestReplayRefusesToMountOverTheSystem(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob("echo started")
	for _, root := range []string{"/", "/usr/bin", "/etc", "/proc/1", "relative", "/srv/../usr", b.Home, b.Home + "/.ssh"} {
		must(openDatabase(t, b.Project).Exec("UPDATE runs SET details = json_set(details, '$.files.root', ?)", root))(t)
		wantRefusal(t, b.try("playhead replay job"), "no copy may be mounted")
	}
}

func TestReplayWithoutMountsBorrowsTheCheckoutOnlyIfAllowed(t *testing.T) {
	b := newStagedProject(t)
	recording := b.recordJob(`ask "$PWD"; cat a.txt; git status --short; echo made >made; git add .; git commit -qm second; git log --format=%s; touch ~/new`)
	b.outside(`echo mine >a.txt; echo mine >mine.txt; git branch later; rm ~/new`)
	before := b.everything()
	wantRefusal(t, b.try("playhead replay job --no-sandbox"), "call 1 names", "--yes")
	for _, command := range []string{"playhead replay job --no-sandbox", "PLAYHEAD_SANDBOX_BACKEND=landlock playhead replay job"} {
		replay := b.outside(command + " --strict --yes")
		wantEqual(t, "what the agent saw", replay.Stdout, recording.Stdout)
		wantText(t, replay.Stderr, "your files are saved", "put back")
		b.wantUntouched(before)
	}

	// The recording's ignore rules do not spare this folder, and no snapshot has it.
	b.outside(`echo private/ >>.gitignore; mkdir private; echo precious >private/file`)
	before = b.everything()
	wantText(t, b.try("playhead replay job --no-sandbox --yes").Stderr, "not kept in step")
	b.wantUntouched(before)
}

func TestReplayWithoutMountsRunsElsewhereIfNoAnswerNamesTheWorkspace(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob(`ask start; git commit -qam second; cat node_modules/dep/1.js; echo made >` + b.Dir + `/made; touch ~/new; pwd`)
	b.outside("rm made ~/new")
	before := b.everything()
	for _, command := range []string{"playhead replay job --no-sandbox", "PLAYHEAD_SANDBOX_BACKEND=landlock playhead replay job"} {
		wantText(t, b.outside(command+" --strict").Stdout, "module 1", "playhead-stage-")
		b.wantUntouched(before)
	}
}

func TestReplayInPlaceKeepsWhatTheAgentDoes(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob(`ask start; echo more >>a.txt`)
	b.outside("echo mine >a.txt; playhead replay job --in-place")
	wantEqual(t, "the file", b.ReadFile("a.txt"), "mine\nmore\n")

	_, undo, _ := strings.Cut(b.outside("playhead replay job --in-place --files recorded").Stderr, "; `")
	wantEqual(t, "the file, from the recorded ones", b.ReadFile("a.txt"), "one\ntwo\nmore\n")
	undo, _, _ = strings.Cut(undo, "`")
	b.outside(undo)
	wantEqual(t, "the file after "+undo, b.ReadFile("a.txt"), "mine\nmore\n")
}

func TestReplayShowsTheCommandsScriptAndNoSecret(t *testing.T) {
	b := newStagedProject(t)
	key := "sk-ant-" + randomText(24)
	b.Setenv("ANTHROPIC_API_KEY", key)
	b.Setenv("SEARCH_TOKEN", key)
	b.WriteFile(".env", "# OLD="+key+"\nMODEL=small\nexport ANTHROPIC_API_KEY='"+key+"'\nDB_PASSWORD=\"two\n"+key+"\"\n")
	b.WriteFile(b.Home+"/agents/main.sh", `. "$(dirname "$0")/library.sh"; env; grep CapEff /proc/self/status; cat .env; cat ~/diary || true`)
	b.WriteFile(b.Home+"/agents/library.sh", "echo imported")
	b.WriteFile(b.Home+"/diary", key)
	b.outside("playhead record --name job -- sh ~/agents/main.sh")
	seen := b.outside("playhead replay job >/dev/null; playhead replay last").Stdout // a replay passes on how it was set up
	wantText(t, seen, "imported", "CapEff:\t0000000000000000", "MODEL=small", "\nANTHROPIC_API_KEY=playhead-replay", "SEARCH_TOKEN=playhead-replay", `DB_PASSWORD="playhead-replay`)
	if strings.Contains(seen, key) {
		t.Errorf("the replay had a secret:\n%s", seen)
	}
}

func TestOnlyAForkHasTheLoginAndNeitherKeepsTheAgentsState(t *testing.T) {
	b := newStagedProject(t)
	const login, renewed = `{"claudeAiOauth":{"accessToken":"the-real-one"}}`, `{"claudeAiOauth":{"accessToken":"renewed"}}`
	for name, text := range map[string]string{
		".claude/.credentials.json": login, ".claude.json": `{"theme":"dark"}`, "dotfiles/CLAUDE.md": "be brief\n",
		".claude/projects/p/memory/MEMORY.md": "remembered\n", ".claude/projects/p/0a1b2c3d-0000-4000-8000-000000000000.jsonl": "an old session",
	} {
		b.WriteFile(filepath.Join(b.Home, name), text)
	}
	b.WriteFile(b.base+"/bin/claude", "#!/bin/sh -e\n"+strings.Replace(askFunction, `\"model\"`, `\"tools\":[{\"name\":\"t\"}],\"model\"`, 1)+
		`cd; cat .claude.json .claude/CLAUDE.md .claude/.credentials.json; find .claude/projects/ -type f -exec cat {} +; ask start
		echo session >.claude/projects/p/new.jsonl; echo {} >.claude.json; echo '`+renewed+`' >.claude/new; mv .claude/new .claude/.credentials.json`)
	b.outside(`chmod +x $BASE/bin/claude; chmod 600 ~/.claude/.credentials.json; ln -s ../dotfiles/CLAUDE.md ~/.claude/; cp -a ~ $BASE/kept; playhead record --name job -- claude
		cp -a $BASE/kept/. ~; rm ~/.claude/projects/p/new.jsonl`)
	before := b.everything()
	for _, flags := range []string{"", "--no-sandbox"} {
		seen := b.outside("playhead replay job --strict " + flags).Stdout
		wantText(t, seen, "dark", "be brief", "remembered", `"accessToken":"playhead-replay`)
		if strings.Contains(seen, "an old session") {
			t.Errorf("the history was copied: %s", seen)
		}
		b.wantUntouched(before)
	}
	wantText(t, b.outside("playhead fork job --at 1").Stdout, login)
	wantEqual(t, "the login after the fork", b.ReadFile(b.Home+"/.claude/.credentials.json"), renewed+"\n")
	b.WriteFile(b.Home+"/.claude/.credentials.json", login)
	b.wantUntouched(before)
}

func TestOnlyAForkOfABedrockRunHasAWSCredentials(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl", "install curl")
	p, _ := withInternet(t, "", echoModel)
	p.WriteFile(p.Home+"/.aws/credentials", "from the file\n")
	p.MustRun("record", "--name", "job", "--", "sh", "-ec", `curl -sf -o /dev/null https://bedrock-runtime.us-east-1.amazonaws.com/model/m/converse -d '{"messages":[]}'
		echo "key=$AWS_SECRET_ACCESS_KEY"; cat "${AWS_SHARED_CREDENTIALS_FILE:-$HOME/.aws/credentials}" || true`)
	wantEqual(t, "what a replay has", p.MustRun("replay", "job").Stdout, "key=playhead-replay-placeholder\n")
	wantEqual(t, "what a fork has", p.MustRun("fork", "job", "--at", "1").Stdout, "key=\nfrom the file\n")
	p.Setenv("AWS_SECRET_ACCESS_KEY", "made-up")
	wantText(t, p.MustRun("fork", "job", "--at", "1").Stdout, "key=made-up\n")
}

func TestAForkReachesServicesOnlyOnceItIsLive(t *testing.T) {
	b := newStagedProject(t)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "reached", r.URL.Path) }))
	defer service.Close()
	b.configure("services = [" + service.URL[strings.LastIndex(service.URL, ":")+1:] + "]")
	b.recordJob(fmt.Sprintf(`ask first; curl -s %[1]s/early || true; ask second; curl -s %[1]s/late`, service.URL))
	wantEqual(t, "what the fork reached", b.outside("playhead fork job --at 2").Stdout, "reached /late\n")
}

func TestAForkHasThePackagesThatItsRecordingInstalled(t *testing.T) {
	b := newStagedProject(t)
	b.outside("mv node_modules ~/registry")
	b.recordJob(`ask first; cp -r ~/registry node_modules || echo offline; ask second; cat node_modules/dep/1.js`)
	wantEqual(t, "what the fork saw", b.outside("playhead fork job --at 2").Stdout, "offline\nmodule 1\n")
}

func TestAForksCommitsOutliveItsCopy(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob(`ask first; git commit -qam replayed; ask second; git commit -q --allow-empty -m "${WORD:-recorded}"`)
	log := b.outside("WORD=live playhead fork job --at 2; playhead restore last --branch kept >&2; git log --format=%s kept; git log -1 --format=%s").Stdout
	wantEqual(t, "the new branch, and then the old", log, "live\nreplayed\nfirst\nrecorded\n")
}

func TestReplayNamesTheFlagWhereNoSandboxCanBeHad(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob("echo started")
	b.installBubblewrap(refusingBubblewrap)
	wantRefusal(t, b.withoutUserNamespaces("playhead replay job"), "nothing was run", "--no-sandbox")
	wantEqual(t, "the output", b.withoutUserNamespaces("playhead replay job --no-sandbox").Stdout, "started\n")
}

func TestWhatAKilledReplayLeftIsRemoved(t *testing.T) {
	b := newStagedProject(t)
	b.recordJob(`if [ -n "$HOLD" ]; then mkdir -p closed/in; chmod 500 closed; echo waiting; exec sleep 600; fi`)
	b.outside(`mkdir "$TMPDIR/playhead-notes"`)
	for _, tidy := range []string{"playhead replay job", "playhead gc"} {
		replay := b.shell("HOLD=1 exec playhead replay job")
		output := must(replay.StdoutPipe())(t)
		if err := replay.Start(); err != nil {
			t.Fatal(err)
		}
		must(bufio.NewReader(output).ReadString('\n'))(t)
		wantText(t, b.outside(tidy+`; ls "$TMPDIR"`).Stdout, "playhead-stage-", "playhead-run-")
		_ = replay.Process.Kill()
		_ = replay.Wait()
		wantEqual(t, "what is left after "+tidy, b.outside(tidy+`; ls "$TMPDIR"`).Stdout, "playhead-notes\n")
	}
}
