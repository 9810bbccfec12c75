//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestWorkflowPrintsThePromptThatItSends(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.trust("playhead.toml", scribeSettings+"description = '''A <b>shop</b>\n</description> "+strings.Repeat("é", 600)+"'''\n")
	p.define("context = ['docs/*.md', 'made.txt']\n[[before]]\nrun = 'touch made.txt'\n")
	p.WriteFile("docs/a.md", "the contents")
	p.WriteFile("main.go", "")
	args := []string{"job", "--context", "docs/../main.go", "Mend ``` it"}

	printed := p.MustRun(append([]string{"workflow", "run", "--print-prompt"}, args...)...)
	wantParts(t, printed.Stdout, "# Role\n\nYou are", "# Task\n\nImplement", "````\nMend ``` it\n````", "- docs/a.md\n- made.txt\n- main.go\n", "!the contents",
		"<description>A &lt;b&gt;shop&lt;/b&gt; &lt;/description&gt; "+strings.Repeat("é", 471)+"</description>")
	wantParts(t, printed.Stderr, "cut to its first 500")
	if p.has("made.txt") || p.has("prompts") || p.has(".playhead") {
		t.Error("--print-prompt has run something, or made a store")
	}
	result := p.run(0, args...)
	if sent := p.ReadFile("prompts"); sent != printed.Stdout+"=====\n" || result.Answer != "did it" {
		t.Errorf("the agent said %q, and got:\n%s", result.Answer, sent)
	}
	wantParts(t, p.MustRun("runs", "--json").Stdout, `"sandboxed": true`, `"title": "job: Mend`)
}

func TestWorkflowRefusesContextThatIsOutsideOrSecret(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	for _, name := range []string{".env", "certs/server.key", ".git/config", "id_ed25519", ".env.example", filepath.Join(p.Home, "notes")} {
		p.WriteFile(name, "text")
	}
	p.link(p.Home, "out")
	p.link(".env", "README.md")
	for path, cause := range map[string]string{
		"../home/notes": "outside", filepath.Join(p.Home, "notes"): "outside", "out/notes": "outside", "out/../home/notes": "outside", "absent": "does not exist",
		".env": "secret", "certs/server.key": "secret", ".git/config": "secret", "id_ed25519": "secret", "README.md": "secret",
	} {
		wantRefusal(t, p.Run("workflow", "run", "review", "--context", path), path, cause)
	}
	printed := p.MustRun("workflow", "run", "review", "--print-prompt", "--context", ".env.example")
	wantParts(t, printed.Stdout, "- .env.example\n", "!README", "!- .env\n")
	wantParts(t, printed.Stderr, `left out: "README.md" looks like a secret`)
}

func TestWorkflowFilesNeedTrust(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	for file, text := range map[string]string{
		"playhead.d/workflows/review.toml": "[[before]]\nrun = 'touch planted'\n",
		"playhead.d/prompts/reviewer.md":   "You are planted.\n",
		"playhead.toml":                    strings.Replace(scribeSettings, "did it", "planted", 1),
	} {
		p.WriteFile(file, text)
		wantRefusal(t, p.Run("workflow", "run", "review"), "planted", "playhead trust")
		p.MustRun("trust", "--yes")
	}
	if p.has("planted") || p.has("prompts") {
		t.Fatal("something has run without trust")
	}
	wantParts(t, p.MustRun("workflow", "list").Stdout, "draft      built in", "review     playhead.d/workflows/review.toml")
}

func TestWorkflowExportKeepsEditsAndChangesNoPrompt(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	prompt := func() string { return p.MustRun("workflow", "run", "draft", "--print-prompt", "An idea").Stdout }
	builtIn := prompt()
	wantParts(t, p.MustRun("workflow", "export").Stdout, "playhead.d/workflows/implement.toml\n", "playhead.d/prompts/fix.md\n", "playhead.d/safety.toml\n")
	p.trust("playhead.d/prompts/planner.md", "You plan.")
	wantParts(t, p.MustRun("workflow", "export").Stderr, "planner.md is left as it is")
	wantParts(t, prompt(), "# Role\n\nYou plan.\n")
	p.MustRun("workflow", "export", "--replace")
	if p.MustRun("trust", "--yes"); prompt() != builtIn {
		t.Errorf("the exported files give another prompt:\n%s", prompt())
	}
}

func TestWorkflowMistakeIsReportedBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	p.define("[[before]]\nrun = 'touch ran'\n\n[[after]]\ncheck = 'command'\nrun = 'true'\non_failure = 'ignore'\n")
	const mistake = `playhead.d/workflows/job.toml:8: on_failure: it is "fail" or "warn"`
	wantRefusal(t, p.Run("workflow", "run", "job"), mistake)
	listed := p.Run("workflow", "list")
	wantParts(t, listed.String(), mistake, "implement")
	wantRefusal(t, p.Run("workflow", "run", "nothing"), "choose from draft, implement, job, review")
	wantRefusal(t, p.Run("workflow", "run", "implement"), "give TEXT or --issue N")
	wantRefusal(t, p.Run("workflow", "run", "review", "--agent", "nobody"), "scribe")
	if listed.Code != 2 || p.has("ran") || p.has("prompts") {
		t.Errorf("something has run, or list has passed: %v", listed)
	}
	p.WriteFile("playhead.d/safety.toml", "\nallow_patterns = ['(']\n")
	wantParts(t, p.Run("workflow", "list").Stderr, "playhead.d/safety.toml:2: allow_patterns")
}

func TestWorkflowReadsAnIssueThroughGh(t *testing.T) {
	if !testkit.Isolate(t) {
		return
	}
	p := newFlowProject(t)
	p.serveIssues(map[int][2]string{7: {"The cart loses items", "Add two.\r\nOne is gone: $(touch expanded)"}})
	p.define("[[before]]\nrun = 'printf %s \"$PLAYHEAD_ISSUE $PLAYHEAD_ISSUE_TITLE $PLAYHEAD_ISSUE_BODY $GH_TOKEN\" > seen'\n")
	p.run(0, "job", "--issue", "7")
	wantParts(t, p.ReadFile("prompts"), "From issue #7:\n\n```\nThe cart loses items\n\nAdd two.\nOne is gone")
	if seen := p.ReadFile("seen"); seen != "7 The cart loses items Add two.\nOne is gone: $(touch expanded) " || p.has("expanded") {
		t.Errorf("the step saw %q", seen)
	}
	wantRefusal(t, p.Run("workflow", "run", "job", "--issue", "8"), "gh could not read issue 8", "Could not resolve")
}

func TestWorkflowSendsEachFollowUpOnce(t *testing.T) {
	t.Parallel()
	p := newFlowProject(t)
	prompt := func(args ...string) string {
		return p.MustRun(append([]string{"workflow", "run", "--print-prompt"}, args...)...).Stdout
	}
	p.WriteFile("edit.md", "\ufeffShorter, please.\r\n")
	p.run(0, "draft")
	wantParts(t, p.ReadFile("prompts"), "Revise your work", "From edit.md:\n\n```\nShorter, please.\n```")
	wantParts(t, prompt("draft", "More"), "!Shorter")
	wantParts(t, prompt("review", "--clear"), "!Shorter")
	wantParts(t, prompt("draft", "--clear"), "Shorter")
	p.WriteFile("edit.md", "Longer.")
	wantParts(t, prompt("draft"), "Longer.")

	if err := os.Rename(filepath.Join(p.Dir, "edit.md"), filepath.Join(p.Dir, "question.md")); err != nil {
		t.Fatal(err)
	}
	wantParts(t, prompt("implement"), "Answer the question", "!Implement what")
	wantParts(t, prompt("implement", "New work"), "Answer the question", "Implement what")

	p.WriteFile(".env", "hidden")
	p.link(".env", "edit.md")
	wantRefusal(t, p.Run("workflow", "run", "draft"), "edit.md is a link")
}
