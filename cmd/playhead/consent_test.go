//go:build linux

package main

import (
	"path/filepath"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// withUnpackedRun returns a project with an imported run, named theirs.
func withUnpackedRun(t *testing.T) *testkit.Project {
	t.Helper()
	author := newNotesProject(t)
	author.WriteFile("playhead.toml", "[[http]]\nhost = 'https://tools.example'\n")
	author.sh(`rm -r out; playhead record --name theirs -- sh -c 'python3 agent.py; echo "ran $((6*7))"'
		playhead pack theirs -o ../theirs --files all`)
	p, _ := withUpstream(t, echoModel)
	p.MustRun("unpack", filepath.Join(author.Dir, "../theirs"))
	return p
}

func TestAnUnpackedRunStartsOnlyWithConsent(t *testing.T) {
	t.Parallel()
	p := withUnpackedRun(t)
	p.MustRun("trust", "--yes") // that is for the store, and leaves a run's own mark
	wantRefusal(t, p.Run("replay", "theirs"), "is imported", "6*7", "no terminal", "--yes")
	wantRefusal(t, p.Run("fork", "theirs", "--at", "2"), "is imported", "https://tools.example:443")
	wantRefusal(t, p.Run("replay", "theirs", "--yes", "--no-sandbox"), "only in the sandbox")
	for _, answer := range []string{"y\r", "\r", "yes please\r", "\x04"} {
		c := openConsole(t, p, 200, 24, "replay", "theirs")
		c.see(`6\*7`, "Type yes")
		wantEqual(t, "the exit code after "+answer, c.end(answer), 2)
	}
	wantEqual(t, "runs", len(listedRuns(t, p)), 1)

	c := openConsole(t, p, 200, 24, "replay", "theirs")
	c.see("Type yes")
	c.press("yes\r", "ran 42", "identical")
	wantEqual(t, "the exit code", c.end(""), 0)
	wantRefusal(t, p.Run("replay", "last"), "is imported")
	p.MustRun("fork", "theirs", "--at", "2", "--yes")
	wantEqual(t, "the person's own command", p.Run("replay", "theirs", "--", "echo", "mine").Stdout, "mine\n")
	for _, run := range listedRuns(t, p)[:3] {
		wantEqual(t, "the "+string(run.Kind)+" is imported and sandboxed", run.Imported && run.Sandboxed, true)
	}
}
