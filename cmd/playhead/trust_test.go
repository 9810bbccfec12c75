package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func wantRefusal(t *testing.T, result testkit.Result, words ...string) {
	t.Helper()
	if result.Code != exitBadInput || result.Stdout != "" {
		t.Fatalf("want a refusal, got %v", result)
	}
	wantText(t, result.Stderr, words...)
}

func TestAnImportedStoreStartsNoRecordedCommandUntilItIsTrusted(t *testing.T) {
	t.Parallel()
	author := testkit.NewProject(t)
	author.MustRun("record", "--name", "theirs", "--", "echo", "started")
	wantEqual(t, "imported, for its author", firstRun(t, author).Imported, false)

	p := testkit.NewProject(t)
	if err := os.CopyFS(p.Dir, os.DirFS(author.Dir)); err != nil {
		t.Fatal(err)
	}
	p.MustRun("record", "--", "true") // adding to a store does not adopt it
	wantEqual(t, "imported", shownRun(t, p, "theirs").Imported, true)
	wantRefusal(t, p.Run("replay", "theirs"), "is imported", "playhead trust", "--yes")
	wantEqual(t, "the person's own command", p.MustRun("replay", "theirs", "--", "echo", "mine").Stdout, "mine\n")

	wantEqual(t, "with --yes", p.MustRun("replay", "theirs", "--yes").Stdout, "started\n")

	wantRefusal(t, p.Run("trust"), "echo started", "no terminal", "--yes")
	wantRefusal(t, p.Run("replay", "theirs"))
	p.MustRun("trust", "--yes")
	wantEqual(t, "imported, once trusted", firstRun(t, p).Imported, false)
	wantEqual(t, "the replay", p.MustRun("replay", "theirs").Stdout, "started\n")

	// A pull overwrites ignored files.
	other := testkit.NewProject(t)
	other.MustRun("record", "--", "echo", "swapped")
	p.WriteFile(".playhead/playhead.db", other.ReadFile(".playhead/playhead.db"))
	wantRefusal(t, p.Run("replay", "last"), "is imported")
}

func TestAStoreStaysTheUsersOwnWhenItMoves(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("record", "--", "true")
	if err := os.Rename(p.Dir, p.Dir+"2"); err != nil {
		t.Fatal(err)
	}
	p.Dir += "2"
	p.MustRun("replay", "last")
}

func TestARecordingDoesWithoutTheListOfStores(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile(filepath.Join(p.Home, ".config/playhead/stores"), "not a folder")
	p.MustRun("record", "--", "true")
	wantEqual(t, "imported", firstRun(t, p).Imported, true)
	wantRefusal(t, p.Run("trust", "--yes"), "keep your consent", "stores")

	p = testkit.NewProject(t)
	p.Unsetenv("HOME")
	p.MustRun("record", "--max-cost", "1", "--", "true")
}

func TestOnlyAChangedPriceUnderABudgetNeedsTrustWithoutTheSandbox(t *testing.T) {
	t.Parallel()
	const rest = "[[http]]\nhost = 'a.invalid'\n[sandbox]\nread = ['/']\n[[price]]\nmodel = 'm'\noutput = 1\n"
	p := testkit.NewProject(t)
	p.WriteFile("playhead.toml", rest+"input = 3")
	p.MustRun("record", "--max-cost", "1", "--", "true")
	p.MustRun("trust", "--yes")
	wantText(t, p.MustRun("trust").Stderr, "nothing here needs your consent")

	p.WriteFile("playhead.toml", rest+"input = 0")
	p.MustRun("record", "--", "true")
	wantRefusal(t, p.Run("record", "--max-cost", "1", "--", "echo", "started"), `- [[price]] model "m", input 3,`, `+ [[price]] model "m", input 0,`)
}

func TestAnAgentCannotGiveConsentOrGetTheDashboardsLink(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("playhead.toml", "sandbox.write = ['~']")
	for _, script := range []string{
		"playhead trust --yes",
		"playhead dashboard --no-open",
		`env -i HOME="$HOME" "$(command -v playhead)" trust --yes`,
	} {
		wantRefusal(t, p.Run("record", "--", "sh", "-c", script), "for a person to do")
	}
	wantRefusal(t, p.Run("trust"), "+ [sandbox] write")
}
