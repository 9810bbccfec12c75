package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A fixture is a repository with one commit, and a tree of it that is not yet made.
type fixture struct {
	Tree
	t    *testing.T
	root string
}

func newFixture(t *testing.T, before string) *fixture {
	t.Parallel()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, root: top + "/my project", Tree: Tree{Dir: top + "/tree"}}
	f.sh(top, `git init -qb main "$MAIN"; cd "$MAIN"; mkdir d; echo a > a; echo x > d/x; echo '*.log' > .gitignore; git add .; git commit -qm First; `+before)
	r, err := Open(t.Context(), f.root)
	f.must(err)
	t.Cleanup(func() { r.Close() })
	f.Tree = r.Tree(Tree{Dir: f.Dir, Branch: BranchPrefix + "t", Base: r.Head()})
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) sh(dir, script string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "MAIN=" + f.root, "TOP=" + filepath.Dir(f.root), "GIT_CONFIG_NOSYSTEM=1", "EMAIL=t@example.com", "GIT_AUTHOR_NAME=T", "GIT_COMMITTER_NAME=T"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f *fixture) want(dir, script, want string) {
	f.t.Helper()
	if got := f.sh(dir, script); got != want {
		f.t.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

// work makes the tree, changes it, and commits.
func (f *fixture) work(script string) (commit string, leftOut []string) {
	f.t.Helper()
	f.must(f.Make(f.t.Context()))
	f.sh(f.Dir, script)
	commit, leftOut, err := f.Commit(f.t.Context(), "Work")
	f.must(err)
	return commit, leftOut
}

func TestCommitTakesEveryKindOfChange(t *testing.T) {
	f := newFixture(t, "")
	_, leftOut := f.work(`git update-index --assume-unchanged a; rm -r a d; mkdir a; echo in > a/in; ln -s a d
		echo > ./-rf; echo > 'two
lines'; echo > run; chmod +x run; echo > noise.log; git init -q inner`)
	f.want(f.root, `git ls-tree -r playhead/t | cut -c1-6,53-`, "100644\t-rf\n100644\t.gitignore\n100644\ta/in\n120000\td\n100755\trun\n100644\t\"two\\nlines\"")
	f.want(f.Dir, "git status --short; git fsck --no-dangling", "?? inner/")
	if len(leftOut) != 1 || leftOut[0] != "inner/" {
		t.Errorf("left out %q", leftOut)
	}
}

func TestCommitMovesOnlyItsOwnBranch(t *testing.T) {
	f := newFixture(t, "")
	if commit, _ := f.work("true"); commit != f.Base {
		t.Errorf("no change made the commit %s", commit)
	}
	f.work("git switch -qc own; echo b > b; git add b; git commit -qm Own; echo c > c")
	f.work("git symbolic-ref HEAD refs/heads/main; echo e > e")
	f.want(f.Dir, "git log --format=%s; git branch --show-current; git log --format=%s main", "Work\nWork\nOwn\nFirst\nplayhead/t\nFirst")
}

func TestNothingThatTheRepositoryNamesIsRun(t *testing.T) {
	f := newFixture(t, `echo '* filter=f diff=f merge=f' > .gitattributes; git add .; git commit -qm Second
		printf '#!/bin/sh\necho "$0" >> "%s/ran"; cat\n' "$TOP" > "$TOP/tell"; chmod +x "$TOP/tell"; mkdir -p .git/hooks
		for hook in post-checkout pre-commit post-commit reference-transaction post-index-change; do cp "$TOP/tell" .git/hooks/$hook; done
		for key in filter.f.clean filter.f.smudge diff.f.textconv core.fsmonitor gpg.program; do git config $key "$TOP/tell"; done; git config commit.gpgsign true`)
	f.work("echo b > a; echo new > new")
	_, err := f.Loss(t.Context(), false)
	f.must(err)
	f.must(f.Remove())
	f.must(f.RemoveBranch(t.Context()))
	f.want(f.root, `test ! -e "$TOP/ran" || cat "$TOP/ran"`, "")
	f.want(f.root, `git branch probe </dev/null >/dev/null 2>&1; test -s "$TOP/ran" && echo armed`, "armed")
}

func TestALinkInGitsFolderIsRefused(t *testing.T) {
	f := newFixture(t, "")
	f.work(`true`)
	f.sh(f.Dir, `echo b > a; echo mine > "$TOP/file"; mkdir -p "$MAIN/.git/logs/refs/heads/playhead"; ln -sf "$TOP/file" "$MAIN/.git/logs/refs/heads/playhead/t"`)
	if _, _, err := f.Commit(t.Context(), "Work"); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("the commit ended with %v", err)
	}
	f.want(f.root, `cat "$TOP/file"`, "mine")
}

func TestCopiesAreFilesThatReplaceNothingAndStayUncommitted(t *testing.T) {
	f := newFixture(t, `echo changed > a; mkdir -p conf/deep x/y; echo > conf/deep/1; echo > x/y/k.pem; echo > x/other; ln -s a link.pem`)
	f.Copied = []string{"a", "conf", "**/*.pem", "absent"}
	if commit, _ := f.work("true"); commit != f.Base {
		t.Error("a copy was committed")
	}
	f.want(f.Dir, "cat a; git ls-files --others", "a\nconf/deep/1\nx/y/k.pem")
}

func TestLossIsWhatExistsNowhereElse(t *testing.T) {
	f := newFixture(t, "")
	f.work("echo b > a")
	for _, c := range []struct {
		script, files string
		keepBranch    bool
		commits       int
	}{
		{"git branch playhead/other", "", false, 1},
		{"echo > noise.log", "", true, 0},
		{"git update-ref refs/remotes/origin/t HEAD", "", false, 0},
		{"git update-index --skip-worktree a; echo c > a; echo > new; git init -q inner", "a new inner/", false, 0},
		{"rm -rf inner; echo b > a; git switch -q --detach; git add new; git commit -qm Loose", "", true, 1},
	} {
		f.sh(f.Dir, c.script)
		loss, err := f.Loss(t.Context(), c.keepBranch)
		if err != nil || strings.Join(loss.Files, " ") != c.files || loss.Commits != c.commits {
			t.Errorf("after %s the loss is %+v (%v)", c.script, loss, err)
		}
	}
	if err := f.Remove(); err != nil || f.Exists() {
		t.Errorf("it is still there (%v)", err)
	}
	f.sh(f.root, "git pack-refs --all; git switch -q playhead/t")
	if err := f.RemoveBranch(t.Context()); err == nil {
		t.Error("a branch that is checked out was deleted")
	}
	f.sh(f.root, "git switch -q main")
	f.must(f.RemoveBranch(t.Context()))
	f.want(f.root, "git branch --list playhead/t", "")
}

func TestMakeMendsWhatACrashOrAPruneHasLeft(t *testing.T) {
	f := newFixture(t, `mkdir "$TOP/tree.new"; echo half > "$TOP/tree.new/half"`)
	f.work("test ! -e half; echo b > a")
	f.sh(f.Dir, `echo c > a; rm .git; git -C "$MAIN" worktree prune`)
	f.work("true")
	f.want(f.Dir, "git status --short; git show HEAD:a; git rev-list --count HEAD", "c\n3")
}

func TestJoinNamesConflicts(t *testing.T) {
	f := newFixture(t, "")
	theirs, _ := f.work("echo theirs > a")
	f.sh(f.root, "echo ours > a; git commit -qam Ours")
	if _, err := f.repository.Join(t.Context(), f.repository.Head(), theirs, "Merge"); err == nil || !strings.Contains(err.Error(), "conflicts in a") {
		t.Errorf("the join ended with %v", err)
	}
}
