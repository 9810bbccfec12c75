package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// A restoreProject has a shell in which git and playhead can be typed.
type restoreProject struct {
	*testkit.Project
	t *testing.T
}

func newRestoreProject(t *testing.T) restoreProject {
	t.Helper()
	p, _ := withUpstream(t, echoModel)
	p.Setenv("PATH", strings.Join([]string{filepath.Dir(testkit.Binary(t)), filepath.Dir(testkit.Need(t, "git", "install git")), os.Getenv("PATH")}, ":"))
	p.WriteFile(filepath.Join(p.Home, ".gitconfig"), "[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n")
	return restoreProject{p, t}
}

func (p restoreProject) try(script string) testkit.Result {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(p.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, p.Env, &stdout, &stderr
	_ = cmd.Run()
	return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func (p restoreProject) sh(script string) testkit.Result {
	p.t.Helper()
	result := p.try(script)
	if result.Code != 0 {
		p.t.Fatalf("%s: %v", script, result)
	}
	return result
}

// record makes a run with a call before each of the scripts.
func (p restoreProject) record(name string, scripts ...string) {
	p.t.Helper()
	agent := recordPuppet(p.t, p.Project, "--name", name)
	for i, script := range scripts {
		agent.ask(fmt.Sprint("step ", i+1))
		p.sh(script)
	}
	agent.wantEnd(0)
}

// undo types the command that a restore printed.
func (p restoreProject) undo(restored testkit.Result) testkit.Result {
	p.t.Helper()
	_, command, found := strings.Cut(restored.Stderr, "to undo: ")
	if !found {
		p.t.Fatalf("no undo in %v", restored)
	}
	return p.sh(command)
}

// wantFiles takes names and texts in turn. "absent" stands for no file.
func (p restoreProject) wantFiles(pairs ...string) {
	p.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		text, err := os.ReadFile(filepath.Join(p.Dir, pairs[i]))
		if os.IsNotExist(err) {
			text = []byte("absent")
		}
		wantEqual(p.t, pairs[i], string(text), pairs[i+1])
	}
}

func (p restoreProject) wantRefused(script string, words ...string) {
	p.t.Helper()
	result := p.try(script)
	wantEqual(p.t, "the exit code of "+script, result.Code, 2)
	wantText(p.t, result.Stderr, words...)
}

func decodeInto[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func TestRestoreNamedPathsAndUndoOnlyThose(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh("git init -q; mkdir src; printf 1 > src/a; printf 1 > src/b; printf 1 > top; git add -A; git commit -qm one")
	p.record("job", "printf 2 > src/a; printf 2 > src/b; printf 2 > top; printf 2 > src/new", "git commit -qam two")

	restored := p.sh("cd src; playhead restore job --at 1 a new ../top")
	p.wantFiles("src/a", "1", "src/b", "2", "top", "1", "src/new", "absent")
	wantText(t, restored.Stdout, "modified  src/a", "deleted   src/new")
	wantText(t, restored.Stderr, "HEAD was commit")
	p.sh("printf later > src/b")
	p.undo(restored)
	p.wantFiles("src/a", "2", "src/b", "later", "top", "2", "src/new", "2")
	wantEqual(t, "the runs listed", len(listedRuns(t, p.Project)), 1)

	p.sh(`rm -r src; ln -s "$HOME" src; playhead restore job "$PWD/src/a"; playhead restore job --to out top`)
	p.wantFiles("src/a", "2", "src/b", "absent", "out/top", "2", "out/src/a", "absent")
	if _, err := os.Lstat(filepath.Join(p.Home, "a")); err == nil {
		t.Error("the restore wrote through a link")
	}
}

func TestRestoreRefusesBadInput(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.record("job", "printf 1 > a")
	p.sh("printf mine > a")
	for flags, words := range map[string]string{
		"--at 2": "has no call 2", "--at -1": "has no call -1", "a typo": "typo is neither in", "../x": "is not in", "''": "is not in",
		"--to a": "is a file", "--to ..": "more than one project", `--to "$HOME"`: "more than one project", "--to ''": "cannot be empty",
		"--to .playhead/x": "playhead's own", "--branch b": "no commit", "--branch b a": "takes no paths",
	} {
		p.wantRefused("playhead restore job "+flags, words)
	}
	p.wantFiles("a", "mine")
}

func TestRestoreLeavesAloneWhatItCannotSave(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.Setenv("SOME_API_KEY", "sk-made-up-0123456789abcdef")
	p.sh("git init -q; echo '*.log' > .gitignore; printf 1 > notes; printf 1 > thing; printf 1 > big; printf 1 > key; printf old > .env; printf old > a.log")
	p.record("job", "true")
	p.sh(`echo notes >> .gitignore; printf mine > notes; printf new > .env; printf new > a.log; head -c 17000000 /dev/zero > big
		printf $SOME_API_KEY > key; rm thing; mkdir thing extra; printf x > thing/x.log; printf x > extra/x.log; printf x > extra/y`)
	planned := p.MustRun("restore", "job", "--dry-run")
	restored := p.MustRun("restore", "job")
	wantEqual(t, "the dry run's list", planned.Stdout, restored.Stdout)
	wantText(t, restored.Stdout, "skipped   notes  (ignored", "skipped   big  (larger than", "skipped   thing  (it is a folder", "skipped   key  (holds a credential")
	p.wantFiles(".gitignore", "*.log\n", "notes", "mine", ".env", "new", "a.log", "new", "thing/x.log", "x", "extra/x.log", "x", "extra/y", "absent")
	wantText(t, p.MustRun("restore", "job", "a.log", ".env", "extra").Stdout, "skipped   a.log", "skipped   .env")

	// The checkout's rules hold in a folder of it too.
	p.sh("printf x > extra/y; playhead restore job --to extra")
	p.wantFiles("extra/x.log", "x", "extra/y", "absent", "extra/thing", "1")
}

func TestRestoreSavesNothingInVain(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.record("job", "printf 1 > a", "printf 2 > a")
	db := openDatabase(t, p.Project)
	rows := func() (count int) {
		if err := db.QueryRow(`SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM chunks)`).Scan(&count); err != nil {
			t.Fatal(err)
		}
		return count
	}
	before := rows()
	wantText(t, p.MustRun("restore", "job").Stderr, "nothing to change")
	p.sh("printf mine > b; playhead restore job --dry-run --to new; test ! -e new")
	report := decodeInto[restoreReport](t, p.MustRun("restore", "job", "--at", "2", "--dry-run", "--json").Stdout)
	wantEqual(t, "the changes", fmt.Sprint(report.Changes, report.Undo), "[{a modified} {b deleted}] <nil>")
	wantEqual(t, "the rows stored", rows(), before)
	p.wantFiles("a", "2", "b", "mine")
}

func TestRestoreIntoAFolderWithOtherFiles(t *testing.T) {
	t.Parallel()
	p, other := newRestoreProject(t), t.TempDir()
	p.record("job", "for i in $(seq 60); do mkdir -p many; echo $i > many/$i; done")
	p.WriteFile(filepath.Join(other, "precious"), "mine")
	before := readDiskTree(t, other)
	report := decodeInto[restoreReport](t, p.MustRun("restore", "job", "--to", other, "--json").Stdout)
	wantDiskTree(t, "restored", other, readDiskTree(t, p.Dir))
	p.wantRefused("playhead restore "+*report.Saved, "--to")
	wantText(t, *report.Undo, " many precious")
	p.sh(*report.Undo)
	wantDiskTree(t, "undone", other, before)
}

func TestRestoreAKilledRun(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	agent := recordPuppet(t, p.Project, "--name", "job")
	p.sh("printf 1 > a")
	agent.ask("one")
	p.sh("printf 2 > a")
	if err := agent.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	agent.exit(0)
	wantText(t, p.MustRun("restore", "job").Stderr, "latest snapshot")
	p.wantFiles("a", "1")
}

func TestMergeKeepsBothSidesChanges(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	const start = `printf 'a\nb\nc\nd\ne' > both; printf 'a\r\nb\r\nc\r\n' > dos; echo 1 > script; echo 1 > gone; echo 1 > mine; ln -sfn 1 link
		mkdir -p old; echo 1 > old/a; echo 1 > tofolder`
	p.sh(start)
	p.record("job", `printf 'A\nb\nc\nd\ne' > both; printf 'A\r\nb\r\nc\r\n' > dos; chmod +x script; rm -r gone old tofolder; ln -sfn 2 link
		mkdir -p new/deep tofolder; echo 1 > new/deep/a; echo same > added`, "echo late > late")
	p.sh("rm -r new late script tofolder\n" + start + `
		printf 'a\nb\nc\nd\nE' > both; printf 'a\r\nb\r\nC\r\n' > dos; echo 2 > script; echo 2 > mine; echo 2 > old/mine`)
	before := readDiskTree(t, p.Dir)
	planned := p.MustRun("restore", "job", "--at", "2", "--merge", "--dry-run")
	wantDiskTree(t, "after a dry run", p.Dir, before)
	merged := p.MustRun("restore", "job", "--at", "2", "--merge")
	wantEqual(t, "the dry run's list", planned.Stdout, merged.Stdout)
	p.wantFiles("both", "A\nb\nc\nd\nE", "dos", "A\r\nb\r\nC\r\n", "script", "2\n", "gone", "absent", "mine", "2\n",
		"old/a", "absent", "old/mine", "2\n", "new/deep/a", "1\n", "added", "same\n", "late", "absent")
	p.sh(`test -x script; test -d tofolder; test "$(readlink link)" = 2`)
	wantText(t, p.MustRun("restore", "job", "--at", "2", "--merge").Stderr, "nothing to change")
	p.undo(merged)
	wantDiskTree(t, "undone", p.Dir, before)
}

func TestMergeNamesItsConflicts(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`for f in text kept back; do echo 1 > $f; done; printf '\0001' > binary; ln -s 1 link`)
	p.record("job", `for f in text back added clean shape; do echo run > $f; done; rm kept; printf '\000run' > binary; ln -sfn run link; mkdir d; echo run > d/a`)
	p.sh(`rm -r back clean d shape; mkdir shape; for f in text kept added d shape/a; do echo mine > $f; done; printf '\000mine' > binary; ln -sfn mine link`)
	before := readDiskTree(t, p.Dir)
	result := p.Run("restore", "job", "--merge", "--json")
	wantEqual(t, "the exit code", result.Code, 1)
	var paths []string
	for _, note := range decodeInto[restoreReport](t, result.Stdout).Conflicts {
		paths = append(paths, note.Path)
	}
	wantEqual(t, "the conflicts", strings.Join(paths, " "), "added back binary d d/a kept link shape text")
	marked := "<<<<<<< yours\nmine\n=======\nrun\n>>>>>>> run " + firstRun(t, p.Project).ID + "\n"
	p.wantFiles("text", marked, "added", marked, "back", "run\n", "kept", "mine\n", "binary", "\x00mine", "clean", "run\n", "d", "mine\n", "shape/a", "mine\n")
	p.undo(result)
	wantDiskTree(t, "undone", p.Dir, before)
}

func TestRestoreSparesARepositoryThatTheRunDidNotHave(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`git init -q; git init -q old; printf then >old/a; mkdir unused`)
	p.record("job")
	p.sh(`printf now >old/a; for repo in unused vendor/new; do git init -q $repo; printf work >$repo/a; done`)
	wantText(t, p.sh("playhead restore job").Stdout, "unused", "vendor/new", "a repository of its own")
	p.wantFiles("old/a", "then", "unused/a", "work", "vendor/new/a", "work")
	p.sh("playhead restore job vendor/new")
	p.wantFiles("unused/a", "work", "vendor/new/a", "absent")
}

func TestMergingAForkNamesWhatIsLeftOfItsParent(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh("git init -q; for name in code check notes; do echo old > $name; done")
	p.record("bad", "echo bad > code; echo silenced > check; echo junk > extra")
	const mender = `import os, urllib.request
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", os.environ["BODY"].encode()).read()
open("code", "w").write("good\n")`
	p.Setenv("BODY", promptBody("step 1"))
	p.MustRun("fork", "bad", "--at", "1", "--name", "good", "--", "python3", "-c", mender)
	p.WriteFile("notes", "mine\n")

	merged := p.Run("restore", "good", "--merge")
	_, command, found := strings.Cut(merged.Stderr, "To have only the fork's: ")
	if !found || !strings.Contains(merged.Stderr, "in 3 files") {
		t.Fatalf("no word of the parent's work: %v", merged)
	}
	command, _, _ = strings.Cut(command, "\n")
	p.sh(command)
	p.wantFiles("code", "good\n", "check", "old\n", "extra", "absent", "notes", "mine\n")

	p.MustRun("rm", "bad")
	wantText(t, p.MustRun("restore", "good", "--merge").Stderr, "nothing to change")
}
