package gitpanel_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/gitpanel"
)

// A fixture is a repository, with a linked worktree to work in and a remote beside it.
type fixture struct {
	*gitpanel.Panel
	t    *testing.T
	base string
}

func newFixture(t *testing.T) fixture {
	f := fixture{t: t, base: t.TempDir()}
	t.Setenv("HOME", f.base)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("BASE", f.base)
	must(0, os.Mkdir(filepath.Join(f.base, "work"), 0o700))
	f.sh(`cd .. && git config --global user.name Person && git config --global user.email person@example.com
		git init -q --bare remote && git init -q -b main project && cd project && git remote add origin ../remote
		printf 'one\ntwo\n' >kept; echo gone >gone; echo file >turns; git add . && git commit -qm First && git push -q origin main
		git worktree add -q -b task ../work`)
	f.Panel = must(gitpanel.Open(t.Context(), filepath.Join(f.base, "work")))
	t.Cleanup(func() { f.Close() })
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f fixture) sh(script string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = filepath.Join(f.base, "work")
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f fixture) status() gitpanel.Status { return must(f.Status(f.t.Context())) }

func (f fixture) wantFiles(files []diff.File, want string) {
	f.t.Helper()
	var lines []string
	for _, file := range files {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%q %s +%d -%d %s", file.Path, file.Status, file.Added, file.Removed, file.Note)))
	}
	if got := strings.Join(lines, "; "); got != want {
		f.t.Errorf("the files are\n%s, want\n%s", got, want)
	}
}

func (f fixture) wantRefusal(err error, words string) {
	f.t.Helper()
	if !errors.Is(err, gitpanel.ErrRefused) || !strings.Contains(err.Error(), words) {
		f.t.Errorf("got %v, want a refusal that says %q", err, words)
	}
}

func TestChangesAreStagedCommittedAndPushed(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	first := f.sh(`printf 'one\ndiff --git a b\n2' >kept; rm gone turns; ln -s kept turns; printf '\0' >binary; echo x >'-*
odd'; git rev-parse HEAD`)
	f.wantFiles(f.status().Unstaged, `"-*\nodd" added +1 -0; "binary" added +0 -0 binary; "gone" deleted +0 -1; "kept" modified +2 -1; "turns" modified +1 -1 a link`)
	must(0, f.Stage(ctx, ""))
	must(0, f.Unstage(ctx, "-*\nodd"))
	seen := f.status()
	const committed = `"binary" added +0 -0 binary, or too large to compare; "gone" deleted +0 -1; "kept" modified +2 -1; "turns" modified +1 -1 a link`
	f.wantFiles(seen.Staged, committed)
	f.wantFiles(seen.Unstaged, `"-*\nodd" added +1 -0`)
	if hunk := seen.Staged[2].Hunks[0]; hunk.Header() != "@@ -1,2 +1,3 @@" || !hunk.Lines[3].NoNewline {
		t.Errorf("the hunk is %+v", hunk)
	}

	must(0, f.Commit(ctx, seen.Tree, "Second\r\n\r\nWhy."))
	f.wantFiles(must(f.Between(ctx, first, f.sh("git rev-parse HEAD"))), committed)
	seen = f.status()
	if len(seen.Unpushed) != 1 || seen.Unpushed[0].Subject != "Second" || seen.Unpushed[0].Author != "Person" {
		t.Fatalf("not pushed: %+v", seen.Unpushed)
	}
	must(0, f.Push(ctx, seen.Pushes[0].Ticket))
	if got := f.sh("git -C ../remote log --format=%s task"); got != "Second\nFirst" || len(f.status().Unpushed) > 0 {
		t.Errorf("the remote has %q, and %+v is left", got, f.status().Unpushed)
	}
}

func TestOnlyWhatThePersonSawIsDone(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.wantRefusal(f.Commit(ctx, "", "Empty"), "nothing is staged")
	f.wantRefusal(f.Stage(ctx, "../project/kept"), "no such change")
	f.sh(`echo new >kept; git add kept`)
	seen := f.status()
	f.wantRefusal(f.Commit(ctx, seen.Tree, " \n"), "needs a message")
	f.sh(`echo newer >kept; git add kept`)
	f.wantRefusal(f.Commit(ctx, seen.Tree, "Stale"), "has changed since")
	f.sh(`git commit -qm Later`)
	f.wantRefusal(f.Push(ctx, seen.Pushes[0].Ticket), "has changed since")

	f.sh(`cd ../project; echo other >kept; git commit -qam Other; git push -q origin main:task; cd ../work; git merge -q main || true`)
	seen = f.status()
	f.wantRefusal(f.Commit(ctx, seen.Tree, "Merge"), "a merge is under way")
	if err := f.Push(ctx, seen.Pushes[0].Ticket); err == nil || f.sh("git -C ../remote log -1 --format=%s task") != "Other" {
		t.Errorf("a push that needs force gave %v", err)
	}
}

func TestNothingThatTheRepositoryNamesIsRun(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.sh(`mark=$BASE/mark; printf '#!/bin/sh\necho "$0 $*" >>"$BASE/ran"\n' >$mark; chmod +x $mark
		git init -q nested; (cd nested; echo a >a; git add a; git commit -qm a); git add nested 2>&1; git commit -qm Nested
		echo '* filter=x diff=x' | tee .gitattributes >nested/.gitattributes; echo changed >kept; echo b >nested/a
		for hook in pre-commit commit-msg post-commit pre-push reference-transaction post-index-change; do cp $mark ../project/.git/hooks/$hook; done
		git config extensions.worktreeConfig true
		for key in core.fsmonitor core.sshCommand core.pager filter.x.clean diff.x.textconv diff.external gpg.program credential.helper remote.origin.receivepack; do
			git config $key $mark; git config --worktree $key $mark; git -C nested config $key $mark
		done; git config commit.gpgSign true`)
	must(0, f.Stage(ctx, ""))
	must(0, f.Unstage(ctx, "kept"))
	must(0, f.Commit(ctx, f.status().Tree, "Quiet"))
	must(0, f.Push(ctx, f.status().Pushes[0].Ticket))

	f.sh(`git init -q --bare inner; cp $BASE/mark inner/hooks/pre-receive; ln -s work/inner ../link; git config remote.origin.pushurl $BASE/link`)
	f.wantRefusal(f.Push(ctx, f.status().Pushes[0].Ticket), "where an agent can write")
	f.sh(`git config remote.origin.pushurl ext::$BASE/mark`)
	if err := f.Push(ctx, f.status().Pushes[0].Ticket); err == nil {
		t.Error("a command was taken for a remote")
	}
	if ran := f.sh(`cat ../ran 2>/dev/null || true`); ran != "" {
		t.Errorf("these ran:\n%s", ran)
	}
	if f.sh(`git status >/dev/null 2>&1 || true; cat ../ran`) == "" {
		t.Error("plain git runs none of them either, so this proves nothing")
	}
}
