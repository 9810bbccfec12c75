//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestSandboxCoversAgentsSettingsInEveryWritableFolder(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.configure(`write = ["~/other"]`)
		b.outside("mkdir -p web/.claude ~/other/a/.codex; touch web/.claude/settings.json web/.mcp.json ~/other/a/.codex/config.toml")
		wantEqual(t, "warnings of changes", strings.Count(b.inside("mkdir -p docs/.claude; touch web/file docs/.claude/notes").Stderr, "was made"), 0)
		b.wantDenied("echo >>web/.claude/settings.json", "echo >>web/.mcp.json", "echo >>~/other/a/.codex/config.toml", "mv web moved; mv moved web")

		stderr := b.inside(`mkdir -p api/.gemini; git init -q ~/other/new
			touch web/.claude/settings.local.json api/.gemini/settings.json api/opencode.json ~/other/.mcp.json`).Stderr
		for _, name := range []string{"web/.claude/settings.local.json", "api/.gemini/settings.json", "api/opencode.json", "other/.mcp.json", "other/new/.git"} {
			wantText(t, stderr, "/"+name+" was made or changed")
		}
	})
}

// virtualEnv lays out, in $2, an environment for a stand-in interpreter at $1.
const virtualEnv = `venv() { mkdir -p "${1%/*}" $2/bin $2/lib; printf '#!/bin/sh\ncat "${0%%/*}/../lib/package"\n' >$1; chmod +x $1
	ln -s $1 $2/bin/python; touch $2/pyvenv.cfg; echo works >$2/lib/package; }; `

func TestSandboxRunsVirtualEnvironments(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(virtualEnv + `venv ~/.local/share/uv/python/3/bin/python3 .venv; venv ~/.pyenv/versions/3/bin/python3 second
			venv ~/built/bin/python3 ~/.virtualenvs/v`)
		for _, dir := range []string{".venv", "second", "~/.virtualenvs/v"} {
			wantEqual(t, "the output in "+dir, b.outside("playhead record --sandbox -- "+dir+"/bin/python").Stdout, "works\n")
		}

		b.outside(virtualEnv + "venv ~/own/bin/python3 third")
		advice := []string{b.Home + "/own/bin/python3, which is not in the sandbox", `read = ["` + b.Home + `/own"]`}
		wantRefusal(t, b.try("playhead record --sandbox -- third/bin/python"), advice...)
		wantText(t, b.inside("test ! -e ~/own").Stderr, advice...)
		b.configure(`read = ["~/own"]`)
		wantEqual(t, "the output after the cure", b.outside("playhead record --sandbox -- third/bin/python").Stdout, "works\n")
	})
}

func TestSandboxSaysWhyAListedPathIsLeftOut(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("mkdir ~/.ssh ~/private; ln -s ~/private link")
		b.configure(`read = ["~/typo", "~/.ssh", "link", "/"]`)
		wantText(t, b.inside("true").Stderr, "typo, which is left out: it does not exist", ".ssh, which is left out: it is a place for credentials",
			"link, which is left out: it leads to "+b.Home+"/private", "/, which is left out: it is the root")

		b.configure(`write = ["link/out"]`)
		wantRefusal(t, b.try(recordInSandbox, "true"), "absent, and behind a link")
		b.outside("test ! -e ~/private/out")
	})
}

func TestSandboxWarnsOfATrackedEnvFileWithEdits(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("git init -q; echo public >.env; git add .; git commit -qm first; echo dummy >>.env")
		wantText(t, b.inside("test ! -s .env").Stderr, "`git commit -a` would commit it empty", "`git stash` fails", `unmask = [".env"]`)
	})
}

func TestUnmaskIsRelativeToTheWorkspace(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.configure(`unmask = [".env", "web/**/.env.*", "open/.env"]`)
		b.outside("git init -q; git commit -q --allow-empty -m first; git worktree add -qb linked '../linked [1]'")
		b.Dir = b.base + "/linked [1]"
		b.outside("mkdir -p web/a closed; ln -s closed open; for f in .env .env.local web/a/.env.dev closed/.env; do echo dummy >$f; done")
		b.inside("grep dummy .env; grep dummy web/a/.env.dev")
		b.wantDenied("grep dummy .env.local", "grep dummy open/.env")
	})
}

func TestSandboxMasksEnvFilesBesidePrograms(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.outside("mkdir -p ~/scripts/sub; cd ~/scripts; for f in tool .env sub/.env; do echo dummy >$f; done")
		b.addToPath(b.Home + "/scripts")
		b.inside("grep dummy ~/scripts/tool")
		b.wantDenied("grep dummy ~/scripts/.env", "grep dummy ~/scripts/sub/.env")
	})
}

func TestARunWithNoModelCallSaysWhatTheSandboxWithheld(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("echo dummy >.env")
		b.Setenv("HOUSE_KEY", "hunter2")
		stderr := b.inside("true").Stderr
		wantText(t, stderr, `unmask = [".env"]`, `env = ["HOUSE_KEY"]`, "[sandbox] read", "log in outside the sandbox")
		if free := b.outside("playhead record -- true").Stderr; strings.Contains(stderr, "hunter2") || strings.Contains(free, "sandbox]") {
			t.Error(stderr, free)
		}
	})
}

func TestSandboxAddsWorktreesBesideOthers(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("git init -q; git commit -q --allow-empty -m first; git worktree add -q ~/far")
		b.inside("git worktree add -q trees/one")
		stderr := b.inside("git worktree add -q trees/two; git -C trees/one commit -q --allow-empty -m second; git worktree prune || true").Stderr
		wantText(t, stderr, "trees/two/.git was made")
		wantEqual(t, "warnings of changes", strings.Count(stderr, "was made"), 1)
		b.outside("git -C ~/far status")
		b.wantDenied("touch .git/worktrees/one/commondir", "touch .git/worktrees/one/gitdir", "touch trees/one/.git", "touch .git/worktrees/far/HEAD",
			"mv .git/worktrees/one .git/moved; mv .git/moved .git/worktrees/one")

		run := b.hold("echo waiting; read go; cd .git/worktrees; echo /elsewhere >late/commondir; touch late/config.worktree one/config.worktree")
		b.outside("git worktree add -q ~/late")
		wantText(t, run.release().Stderr, "late/commondir was made", "late/config.worktree was made", "one/config.worktree was made")
	})
}

func TestSandboxKeepsWhereGoGetsModulesAndNoLogin(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.WriteFile(b.Home+"/.config/go/env", "GOPRIVATE=corp.invalid\nGONOSUMDB=saved\nGOPROXY=https://a.invalid,https://ada:dummy@b.invalid/go\nGOAUTH=dummy\n")
		for _, name := range []string{"GOENV", "GOPRIVATE", "GOPROXY", "GOAUTH"} {
			b.Unsetenv(name)
		}
		b.Setenv("GONOSUMDB", "set")
		wantEqual(t, "Go's settings", b.inside("echo $GOPRIVATE $GONOSUMDB $GOPROXY $GOAUTH").Stdout, "corp.invalid set https://a.invalid,https://b.invalid/go\n")
	})
}

func TestSandboxKeepsRootsLoginShell(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		const shell = "getent passwd $(id -u) | cut -d: -f7"
		wantEqual(t, "the login shell", b.inside(shell).Stdout, b.outside(shell).Stdout)
	})
}
