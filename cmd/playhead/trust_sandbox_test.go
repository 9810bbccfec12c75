//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestAnAgentGainsNothingByEditingTheSettings(t *testing.T) {
	t.Parallel()
	const trusted = "[sandbox]\nhosts = []\nread = ['docs']\n"
	for name, c := range map[string]struct{ edit, shown string }{
		"a wider key":     {`echo "write = ['~']" >>playhead.toml`, "+ [sandbox] write"},
		"a declared host": {`printf "[[http]]\nhost = 'localhost:22'" >>playhead.toml`, `+ [[http]] host "http://localhost:22"`},
		"a star":          {`sed -i "s/\[\]/['*']/" playhead.toml`, `- [sandbox] hosts is set`},
		"a deleted line":  {`sed -i /hosts/d playhead.toml`, "- [sandbox] hosts is set"},
		"a deleted file":  {`rm playhead.toml`, "- [sandbox] hosts is set"},
		"a link":          {`ln -s "$HOME" docs`, "which leads to"},
		"its own consent": {`rm playhead.toml; playhead trust --yes; mkdir -p ~/.config/playhead; rm -rf ~/.config/playhead/*; true`, "- [sandbox]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t)
			p.WriteFile("playhead.toml", trusted)
			wantRefusal(t, p.Run("record", "--sandbox", "--", "echo", "started"), "+ [sandbox] hosts is set", "playhead trust")
			p.MustRun("trust", "--yes")
			p.MustRun("record", "--sandbox", "--", "sh", "-c", c.edit)
			wantRefusal(t, p.Run("record", "--sandbox", "--", "echo", "started"), c.shown)
			p.MustRun("record", "--", "true")

			os.Remove(filepath.Join(p.Dir, "docs"))
			p.WriteFile("playhead.toml", "# spelled another way\nsandbox = { read = './docs/', hosts = [] }")
			p.MustRun("record", "--sandbox", "--", "true")
		})
	}
}

func TestAnAgentCannotLiftItsBudgetWithANewPrice(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("record", "--sandbox", "--", "sh", "-c", `printf "[[price]]\nmodel = '*'\ninput = 0\noutput = 0" >playhead.toml`)
	p.MustRun("record", "--sandbox", "--", "true")
	wantRefusal(t, p.Run("record", "--sandbox", "--max-cost", "1", "--", "true"), `+ [[price]] model "*"`)
}

func TestANewRepositoryDoesNotLeaveTheTrustedCopyBehind(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile(".git/HEAD", "ref: refs/heads/main\n")
	trustSettings(p, "sandbox.hosts = []")
	p.WriteFile("web/.git/HEAD", "ref: refs/heads/main\n")
	p.Dir = filepath.Join(p.Dir, "web")
	wantRefusal(t, p.Run("record", "--sandbox", "--", "true"), "- [sandbox] hosts is set")
}

func TestTheUsersOwnSettingsNeedNoTrust(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	notes := filepath.Join(p.Home, "notes", "a")
	p.WriteFile(notes, "mine")
	p.WriteFile(filepath.Join(p.Home, ".config/playhead/config.toml"), "sandbox.read = ['~/notes']")
	wantEqual(t, "the notes", p.MustRun("record", "--sandbox", "--", "cat", notes).Stdout, "mine")
}

func TestARunAsksForTrustAtATerminal(t *testing.T) {
	s := newUserShell(t, "echo the agent ran")
	s.WriteFile("playhead.toml", "sandbox.env = ['HOUSE_KEY']")
	const command = "playhead record --sandbox -- bash agent"
	s.enter(command)
	s.expect(`(?s)\+ \[sandbox\] env "HOUSE_KEY".*\[y/N\] `)
	s.run("", exitBadInput)

	s.enter(command)
	s.expect(`\[y/N\] `)
	wantText(t, s.run("y", 0), "the agent ran")
	wantText(t, s.run(command, 0), "the agent ran")

	// An agent has a terminal too, and neither a new session nor a dead parent hides it.
	s.WriteFile("playhead.toml", "")
	s.WriteFile("orphan", "(setsid sh -c 'playhead trust --yes; echo >gate' &); read <gate")
	wantText(t, s.run("playhead record -- "+command, exitBadInput), "for a person to do")
	wantText(t, s.run("playhead record -- bash orphan", 0), "for a person to do")
}

func TestTrustSaysThatAStarOpensEveryPublicHost(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("playhead.toml", "sandbox.hosts = ['*', 'nas.invalid']")
	shown := p.MustRun("trust", "--yes").Stderr
	if !strings.Contains(shown, "every public host is open") || strings.Contains(shown, "refused") {
		t.Error(shown)
	}
}
