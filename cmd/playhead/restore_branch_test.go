package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// workInScratch stores a run as a fork leaves one: its script ran in a clone
// that borrowed the checkout's objects, and is gone.
func (p restoreProject) workInScratch(name, script string) {
	t, scratch := p.t, filepath.Join(p.t.TempDir(), "scratch")
	p.sh("playhead record -- true; git clone -q --shared . " + scratch)
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	run := trace.Run{Name: name, Kind: trace.Fork, Files: trace.Files{Root: p.Dir}, Started: time.Now()}
	w := must(st.Begin(&run))(t)
	defer w.Close()
	source := must(snapshot.SourceAt(scratch, environ.Parse(p.Env)))(t)
	source.OwnObjects = true
	camera := snapshot.NewCamera(st, source)
	must(camera.Take(w, snapshot.Start))(t)
	p.sh("cd " + scratch + "\n" + script)
	must(camera.Take(w, snapshot.End))(t)
	run.Status, run.Ended = trace.Finished, time.Now()
	if err := w.Update(run); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(scratch); err != nil {
		t.Fatal(err)
	}
}

func TestBranchBringsCommitsHome(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ init, after string }{
		"loose": {"", "true"}, "packed": {"", "git gc -q"}, "sha256": {"--object-format=sha256", "true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newRestoreProject(t)
			p.sh("git init -q " + c.init + "; printf 1 > a; git add a; git commit -qm one")
			p.workInScratch("try", "printf 2 > a; git commit -qam two; printf 3 > b; git add b; git commit -qm three; printf 4 > a; "+c.after)
			p.sh(`printf '#!/bin/sh\ntouch "$HOME/ran"\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*
				git config core.fsmonitor "$PWD/.git/hooks/reference-transaction"`)
			before := readDiskTree(t, filepath.Join(p.Dir, ".git"))
			wantText(t, p.MustRun("restore", "try", "--branch", "keep/it", "--dry-run").Stderr, "would make branch keep/it")
			wantDiskTree(t, "after a dry run", filepath.Join(p.Dir, ".git"), before)

			made := p.MustRun("restore", "try", "--branch", "keep/it")
			wantText(t, made.Stderr, "2 commits", "uncommitted changes in 1 file")
			p.wantFiles("a", "1", "b", "absent")
			p.sh(`test ! -e "$HOME/ran"; git config --unset core.fsmonitor; git fsck --strict`)
			wantEqual(t, "the log", p.sh("git log --format=%s keep/it; git branch --show-current").Stdout, "three\ntwo\none\nmain\n")
			_, rest, _ := strings.Cut(made.Stderr, "to get them: ")
			p.sh(rest)
			p.wantFiles("a", "4", "b", "3")
			wantEqual(t, "what is left of the checking", p.sh(`ls "$TMPDIR"`).Stdout, "")
		})
	}
}

func TestBranchRefusesBadNames(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh("git init -q; printf 1 > a; git add a; git commit -qm one; git branch packed/x; git pack-refs --all; git branch loose")
	p.record("job", "printf 2 > a; git commit -qam two", "git reset -q --hard HEAD^; printf 3 > b")
	p.sh("rm b")
	for _, name := range []string{"main", "loose", "loose/x", "packed", "packed/x"} {
		p.wantRefused("playhead restore job --merge --branch "+name, "already")
	}
	for _, name := range []string{"../../hooks/x", "-f", "HEAD", "a..b", "'a b'", "x.lock"} {
		p.wantRefused("playhead restore job --merge --branch="+name, "cannot be a branch's name")
	}
	p.wantFiles("b", "absent")
	p.MustRun("restore", "job", "--at", "2", "--merge", "--branch", "undone")
	wantEqual(t, "the branch's file", p.sh("git show undone:a").Stdout, "2")
	p.wantFiles("a", "2")
}

func TestBranchRefusesDamagedCommits(t *testing.T) {
	t.Parallel()
	const objectOf = `file() { git rev-parse "$1" | sed 's|..|.git/objects/&/|'; }; printf 2 > a; printf 3 > b; git add -A; git commit -qm two; `
	for name, script := range map[string]string{
		"an object under another's name": objectOf + `cp -f "$(file HEAD:b)" "$(file HEAD:a)"`,
		"a missing object":               objectOf + `rm -f "$(file HEAD:b)"`,
		"a tree with .git in it": `inner=$(git rev-parse HEAD^{tree}); tree=$(printf '040000 tree %s\t.git\n' $inner | git mktree)
			git update-ref HEAD $(git commit-tree -p HEAD -m odd $tree)`,
		"a HEAD that is no commit": `blob=$(git rev-parse HEAD:a); echo $blob > .git/refs/heads/main`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newRestoreProject(t)
			p.sh("git init -q; printf 1 > a; git add a; git commit -qm one")
			p.workInScratch("try", script)
			before := readDiskTree(t, filepath.Join(p.Dir, ".git"))
			p.wantRefused("playhead restore try --branch keep", "no branch was made")
			wantDiskTree(t, "the repository", filepath.Join(p.Dir, ".git"), before)
		})
	}
}
