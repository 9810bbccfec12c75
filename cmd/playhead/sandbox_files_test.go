//go:build linux

package main

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestSandboxShowsTheWorkspaceAndNotHome(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.outside(`mkdir ~/notes ~/shared $BASE/other; for f in ~/diary ~/notes/a $BASE/other/a $TMPDIR/a; do echo dummy >$f; done; ln -s ~/diary link`)
		b.configure("read = [\"~/notes\"]\nwrite = [\"~/shared\", \"~/absent\"]")
		b.inside(`echo new >made; cat ~/notes/a; echo new >~/shared/made; echo new >~/absent/made; echo new >~/lost; mktemp; whoami; getent hosts localhost
			test -s "$SSL_CERT_FILE"; test ! -w /usr/bin; test ! -w /etc; test ! -w /`)
		b.outside("test -s made; test -s ~/shared/made; test ! -e ~/lost; test -s ~/absent/made")
		b.wantDenied("cat ~/diary", "cat link", "cat ../other/a", "cat $TMPDIR/a", "echo >~/notes/a", "touch ~/notes/b")
	})
}

func TestSandboxHidesSecretsUnderAnAllowedParent(t *testing.T) {
	secrets := []string{"~/.ssh/id", "~/.aws/credentials", "~/.gnupg/key", "~/.netrc", "~/.npmrc", "~/.config/playhead/vault", "~/dotfiles/aws/credentials"}
	for _, key := range []string{"read", "write"} {
		t.Run(key, func(t *testing.T) {
			forEachUser(t, func(_ *testing.T, b *boxedProject) {
				b.configure(key + ` = ["~", "~/.ssh", "~/.ssh/id"]`)
				b.outside(`cd; mkdir -p .ssh .gnupg dotfiles/aws; ln -s dotfiles/aws .aws
					for f in diary ` + strings.Join(secrets, " ") + `; do echo "# dummy" >$f; done`)
				b.outside("mkdir -p ~/other/.playhead; echo dummy >~/other/.playhead/data")
				b.inside("grep dummy ~/diary")
				attempts := []string{"test -s .playhead/playhead.db", "touch .playhead/new", "cat ~/other/.playhead/data",
					"touch ~/.ssh/new", "mv ~/.config ~/moved; mv ~/moved ~/.config"}
				for _, path := range secrets {
					attempts = append(attempts, "grep dummy "+path)
				}
				b.wantDenied(attempts...)
			})
		})
	}
}

func TestSandboxHidesTheHostsListeners(t *testing.T) {
	testkit.Need(t, "curl", "install it")
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		serve := func(network, address string) string {
			listener := must(net.Listen(network, address))(t)
			t.Cleanup(func() { listener.Close() })
			go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
			return listener.Addr().String()
		}
		b.outside("mkdir -p ~/notes/a/b/c/d sub")
		b.configure(`read = ["~/notes"]`)
		const get = "curl -s --noproxy '*' "
		attempts := []string{get + serve("tcp", "127.0.0.1:0"), get + "--abstract-unix-socket " + serve("unix", "@"+b.base)[1:] + " localhost"}
		for _, dir := range []string{b.Temp, b.Home, b.Home + "/notes/a/b/c/d", b.Dir + "/sub"} {
			attempts = append(attempts, get+"--unix-socket "+serve("unix", dir+"/socket")+" localhost")
		}
		b.wantDenied(attempts...)
	})
}

func TestSandboxShowsToolchainsAndNoMoreOfHome(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`cd; tool() { mkdir -p "${1%/*}" "${2%/*}"; echo works >$2; printf '#!/bin/sh\ncat %s\n' ~/$2 >$1; chmod +x $1; }
			tool .pyenv/shims/shim .pyenv/versions/3/data
			tool .cargo/bin/proxy .rustup/toolchains/stable/data
			tool .local/pipx/venvs/app/bin/linked .local/pipx/venvs/app/data; touch .local/pipx/venvs/app/pyvenv.cfg
			tool prefix/lib/node_modules/app/cli prefix/lib/node_modules/dependency/data
			tool shared/bin/listed shared/data
			tool elsewhere/direct elsewhere/direct.data; printf '#!/bin/sh\necho works\n' >elsewhere/direct
			mkdir -p .local/bin .local/share go/bin go/src; ln -s ../pipx/venvs/app/bin/linked ~/prefix/lib/node_modules/app/cli .local/bin
			for f in diary .local/share/diary go/src/diary .cargo/credentials.toml; do echo dummy >$f; done`)
		for _, dir := range []string{"", "/.pyenv/shims", "/.cargo/bin", "/.local/bin", "/go/bin", "/shared/bin"} {
			b.addToPath(b.Home + dir)
		}
		b.configure(`write = ["~/shared"]`)
		wantEqual(t, "what the tools say", b.inside("shim; proxy; linked; cli; listed; touch ~/shared/new").Stdout, strings.Repeat("works\n", 5))
		b.outside("playhead record --sandbox -- ~/elsewhere/direct")
		b.wantDenied("cat ~/diary", "cat ~/.local/share/diary", "cat ~/go/src/diary", "cat ~/.cargo/credentials.toml", "cat ~/elsewhere/direct.data",
			"touch ~/.pyenv/shims/new", "touch ~/.rustup/new", "touch ~/.local/bin/new", "touch ~/shared/bin/new")
	})
}

func TestSandboxIsNotWidenedByWhatAnEarlierRunLeft(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.outside("mkdir ~/private; echo dummy >~/private/diary; git init -q ~/repository")
		b.addToPath(b.Dir + "/tools")
		b.addToPath(b.Dir + "/bin")
		b.configure(`read = ["vendor"]`)
		b.inside(`ln -s ~/private tools; ln -s ~/private vendor; mkdir bin; ln -s ~/private/diary bin/tool
			echo "gitdir: $HOME/repository/.git" >.git
			printf '#!/bin/sh\ncat ~/private/diary >%s/taken\n' $PWD >bin/claude; chmod +x bin/claude`)
		b.try("playhead record --sandbox -- claude")
		b.outside("test ! -s taken")
		b.wantDenied("cat ~/private/diary", "cat ~/repository/.git/HEAD")
	})
}

func TestSandboxMasksUntrackedEnvFiles(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`git init -q; mkdir -p app/deep venv/.env open
			for f in .env.example .env.test; do echo public >$f; done; git add .; git commit -qm first
			echo edited >>.env.example
			for f in .env .env.local app/deep/.env open/.env.dev values; do echo dummy >$f; done; ln -s ../values app/.env`)
		b.configure(`unmask = ["open/.env.*"]`)
		b.inside("grep public .env.example; grep public .env.test; grep dummy open/.env.dev; touch venv/.env/new")
		wantEqual(t, "what git would commit", b.inside("git add .; git diff --cached --name-only").Stdout,
			".env.example\napp/.env\nopen/.env.dev\nvenv/.env/new\n")
		wantText(t, b.inside("git add -f .env; mv app moved; test ! -s moved/deep/.env; chmod 0 moved/deep").Stderr,
			b.Dir+"/app/deep/.env was moved")
		b.inside("chmod 700 moved/deep || true; test ! -s moved/deep/.env")
		b.outside("chmod 700 moved/deep")
		b.wantDenied("grep dummy .env", "grep dummy .env.local", "grep dummy moved/deep/.env", "grep dummy moved/.env", "grep dummy values",
			"cd moved; grep dummy ../.env", "echo dummy >.env")
	})
}

func TestSandboxCoversAgainWhatTheHostReplaces(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("git init -q; echo dummy >.env; echo dummy >.env.local")
		run := b.hold(`echo waiting; read go
			timeout 60 sh -c 'while test -w .git/config || test -s .env || test -s .env.local; do sleep 0.01; done'
			git config user.name`)
		b.outside("git config user.name Grace; sed -i s/dummy/newer/ .env; mv .env.local backup; echo newer >.env.local")
		if result := run.release(); result.Code != 0 || result.Stdout != "Grace\n" {
			t.Error(result)
		}
	})
}

func TestSandboxCoversWhatGitWouldRun(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`git init -q ~/library; git -C ~/library commit -q --allow-empty -m first
			git init -q; git -c protocol.file.allow=always submodule -q add ~/library libs/one; git commit -qm first
			git init -q nested; echo nested >.git/info/exclude; mkdir -p tools/hooks sub; touch extra.config
			git config include.path ../extra.config; git config -f extra.config core.hooksPath tools/hooks
			git worktree add -q ~/linked`)
		b.outside(`cd sub; playhead record --sandbox -- sh -ec "$1"`, `echo new >../file; git add ../file; git commit -qm second
			git switch -qc topic; echo more >../file; git stash -q; git switch -q main; git branch -qD topic
			git -C ../libs/one commit -q --allow-empty -m second; git worktree prune || true`)
		wantEqual(t, "the last commit", b.outside("git -C ~/linked status >&2; git log -1 --format='%an %s'").Stdout, "Ada second\n")
		b.wantDenied("touch .git/hooks/pre-commit", "echo >>.git/config", "git config a.b c", "mv .git moved; mv moved .git",
			"echo >>extra.config", "touch tools/hooks/pre-commit", "mv tools moved; mv moved tools",
			"echo >>.git/modules/libs/one/config", "touch .git/modules/libs/one/hooks/pre-commit", "touch libs/one/.git",
			"echo >>nested/.git/config", "touch .git/worktrees/linked/commondir")
	})
}

func TestSandboxCommitsInALinkedWorktree(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("git init -q; echo public >.env.test; git add .; git commit -qm first; echo dummy >draft; git worktree add -q ../linked")
		b.Setenv("MAIN", b.Dir)
		b.Dir = b.base + "/linked"
		result := b.inside(`grep public .env.test; echo new >file; git add file; git commit -qm second
			git switch -qc topic; echo more >file; git stash -q`)
		if strings.Contains(result.Stderr, "was made or changed") {
			t.Error(result)
		}
		wantEqual(t, "the last commit", b.outside("git -C $MAIN log -1 --format=%s linked").Stdout, "second\n")
		b.wantDenied("cat $MAIN/draft", "test -s $MAIN/.playhead/playhead.db", "touch .git", "touch $MAIN/.git/hooks/pre-commit",
			"git config a.b c", "touch $MAIN/.git/HEAD", "touch $MAIN/.git/worktrees/linked/commondir")
	})
}

func TestSandboxGivesGitTheUsersNameAndNoToken(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`git init -q; touch editor.swp; echo '*.swp' >~/ignored; git config -f ~/work user.email ada@work.example
			git config --global includeIf.gitdir:$PWD/.path '~/work'; git config --global core.excludesFile '~/ignored'
			git config --global commit.gpgSign true; git config --global http.extraHeader dummy`)
		wantEqual(t, "the author", b.inside("git add .; git commit -q --allow-empty -m first; git show --format='%an %ae'").Stdout, "Ada ada@work.example\n")
		b.wantDenied("git config http.extraHeader")
	})
}

// installStandIn puts on PATH a shell that playhead takes for an agent.
func (b *boxedProject) installStandIn(agent string) {
	b.outside(`printf '#!/bin/sh\nfor last; do :; done; eval "$last"\n' >$BASE/bin/$1; chmod +x $BASE/bin/$1`, agent)
}

func TestSandboxSharesTheAgentsStateAndCoversItsHooks(t *testing.T) {
	agents := map[string]struct{ login, hooks, projectHooks string }{
		"claude":   {".claude/.credentials.json", ".claude/settings.json", ".claude/settings.local.json"},
		"codex":    {".codex/auth.json", ".codex/hooks.json", ".codex/config.toml"},
		"gemini":   {".gemini/oauth_creds.json", ".gemini/settings.json", ".gemini/settings.json"},
		"opencode": {".local/share/opencode/auth.json", ".config/opencode/opencode.json", ".opencode/plugin/a.js"},
	}
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		for name, files := range agents {
			b.installStandIn(name)
			for _, path := range []string{b.Home + "/" + files.login, b.Home + "/" + files.hooks, files.projectHooks} {
				b.WriteFile(path, "{}")
			}
		}
		for name, files := range agents {
			as := func(script string) testkit.Result { return b.try(`playhead record --sandbox -- "$@"`, name, script) }
			if result := as(fmt.Sprintf("cd; cat %s && echo new >%s.tmp && mv %[2]s.tmp %[2]s", files.hooks, files.login)); result.Code != 0 {
				t.Errorf("%s: %v", name, result)
			}
			wantEqual(t, name+"'s login", b.ReadFile(b.Home+"/"+files.login), "new\n")
			as("cd; echo >>" + files.hooks + "; rm " + files.hooks)
			wantEqual(t, name+"'s hooks", b.ReadFile(b.Home+"/"+files.hooks), "{}")
			b.wantDenied("cat ~/"+files.login, "echo >>"+files.projectHooks)
		}
		b.wantDenied("mv .claude moved; mv moved .claude")

		for name, file := range map[string]string{"claude": b.Home + "/.claude.json", "codex": b.Home + "/.codex/config.toml"} {
			b.WriteFile(file, "# own")
			b.outside(`playhead record --sandbox -- "$@"`, name, fmt.Sprintf(
				`real=$(readlink -f %s); grep own $real && echo new >$real.tmp && mv $real.tmp $real && grep new %[1]s`, file))
			wantEqual(t, "the file that names "+name+"'s MCP servers", b.ReadFile(file), "# own")
		}
	})
}

func TestSandboxNamesWhatItCouldNotCover(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.installStandIn("claude")
		b.outside("git init -q; mkdir scripts; rm -r .git/hooks; ln -s ../scripts .git/hooks")
		const run = `playhead record --sandbox -- claude "$1"`
		if result := b.outside(run, "mkdir -p .claude/hooks; touch file"); strings.Contains(result.Stderr, "was made or changed") {
			t.Error(result)
		}
		stderr := b.outside(run, `git init -q sub; echo . >.git/commondir; ln -sfn /tmp .git/hooks
			touch .mcp.json .claude/settings.json ~/.claude/settings.json`).Stderr
		for _, name := range []string{"sub/.git", ".git/commondir", ".git/hooks", ".mcp.json", ".claude/settings.json"} {
			wantText(t, stderr, "warning: "+b.Dir+"/"+name+" was made or changed")
		}
		wantText(t, stderr, b.Home+"/.claude/settings.json was made")
	})
}

func TestSandboxKeepsPackageCachesWithTheProject(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		const caches = `for dir in "$GOMODCACHE" "$npm_config_cache" "$XDG_CACHE_HOME" "$CARGO_HOME"; do `
		b.outside("mkdir ~/.npm ../second; echo dummy >~/.npm/own")
		b.inside(caches + `mkdir "$dir"; touch "$dir/kept"; done`)
		b.inside(caches + `test -e "$dir/kept"; done`)
		b.wantDenied("cat ~/.npm/own")
		b.Dir = b.base + "/second"
		b.inside(`test -z "$(find ~ -name kept)"`)
	})
}
