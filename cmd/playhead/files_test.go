package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/snapshot"
)

func TestEachStepListsWhatItChanged(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`git init -q; mkdir src; echo build/ > .gitignore; echo '*.tmp' > src/.gitignore; echo 1 > src/a; echo 1 > gone; git add -A; git commit -qm one`)
	p.record("job", "sed -i s/1/2/ src/a; rm gone", "mkdir build; echo x > build/out; echo x > src/x.tmp", "chmod +x src/a; ln -s /etc/passwd link")
	var steps []string
	for _, call := range shownRun(t, p.Project, "job").Calls {
		steps = append(steps, strings.Join(call.Files, " "))
	}
	wantEqual(t, "the steps' files", strings.Join(steps, "|"), "gone src/a||link src/a")
	wantText(t, p.MustRun("show", "job").Stdout, "gone", "src/a", "link")
}

func TestRecordingLeavesTheRepositoryAloneAndRunsNothingOfIt(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`git init -q; echo 1 > a; git add a; git commit -qm one; echo '* filter=trap' > .gitattributes
		git config core.fsmonitor 'touch "$HOME/ran"'; git config filter.trap.clean 'touch "$HOME/ran"'`)
	before := readDiskTree(t, filepath.Join(p.Dir, ".git"))
	p.record("job", "echo 2 > a", "echo 3 > b")
	wantDiskTree(t, "the repository", filepath.Join(p.Dir, ".git"), before)
	p.sh(`test ! -e "$HOME/ran"`)
}

func TestWhatMustNotBeStoredIsListedAsLeftOut(t *testing.T) {
	t.Parallel()
	const key = "sk-ant-made-up-0123456789abcdefghij"
	p := newRestoreProject(t)
	p.Setenv("ANTHROPIC_API_KEY", key)
	p.WriteFile(filepath.Join(p.Home, "private"), "behind-a-link")
	p.sh(`git init -q; echo SHARED=for-all > .env.example; git add -A; git commit -qm one
		echo PASSWORD=in-dot-env > .env; ln "$PWD/.env" alias; ln -s "$HOME/private" link; ln -s "$HOME" folder`)
	p.WriteFile("large", "")
	if err := os.Truncate(filepath.Join(p.Dir, "large"), snapshot.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	p.record("job", `mkdir app; echo PASSWORD=in-dot-env > app/.env.local; echo "key: $ANTHROPIC_API_KEY" > settings.yml`)

	var leftOut []string
	for _, file := range shownRun(t, p.Project, "job").LeftOut {
		leftOut = append(leftOut, file.Path)
	}
	wantEqual(t, "the files left out", strings.Join(leftOut, " "), ".env alias app/.env.local large settings.yml")
	stored := storedText(t, p.Project)
	wantText(t, stored, "SHARED=for-all")
	for _, text := range []string{"in-dot-env", "behind-a-link", key} {
		if strings.Contains(stored, text) {
			t.Errorf("%q is in the store", text)
		}
	}
}

func TestHomeIsRecordedWithoutFiles(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.Dir = p.Home
	wantText(t, p.MustRun("record", "--", "touch", "new").Stderr, "recording without files", "not a project's folder")
	if run := shownRun(t, p.Project, "last"); run.Missing == nil || len(run.Changed) > 0 {
		t.Errorf("the run's files are %+v", run.Files)
	}
	p.wantRefused("playhead restore last", "has no files")
}

func TestOutputThatIsSentIntoTheProjectIsNoChange(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`playhead record -- sh -c 'echo said; echo made > made' > output.txt`)
	wantEqual(t, "the run's files", strings.Join(shownRun(t, p.Project, "last").Changed, " "), "made")
}

func TestAReplayThatChangesOtherFilesDiverges(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.MustRun("record", "--name", "job", "--", "sh", "-c", "echo one > result")
	p.sh("rm result")
	result := p.Run("replay", "job", "--", "sh", "-c", "echo two > result")
	wantEqual(t, "the exit code", result.Code, 1)
	wantText(t, result.Stderr, "diverged", `"result"`)
}

func TestAProjectThatTakesSeveralTransactionsIsStoredWhole(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	for i := range 240 { // some repeat
		p.WriteFile(fmt.Sprintf("part%d/file%d", i%7, i), strings.Repeat(fmt.Sprintf("line %03d\n", i%200), 8000))
	}
	p.record("job")
	fresh := t.TempDir()
	p.MustRun("restore", "job", "--to", fresh)
	wantDiskTree(t, "the restored project", fresh, readDiskTree(t, p.Dir))
}
