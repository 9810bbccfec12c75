//go:build full

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

const (
	slugPrompt = "The slug test fails on accented titles. Find out why, and fix it."
	slugSource = `import re


def slugify(title):
    """Return a title as it goes into an address."""
    words = re.findall(r"[a-z0-9]+", title.lower())
    return "-".join(words)
`
	slugTest = `import unittest

from slug import slugify


class Slugs(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(slugify("Hello, World"), "hello-world")

    def test_accents(self):
        self.assertEqual(slugify("Crème brûlée"), "creme-brulee")
`
)

func slugScript() scripted.Script {
	return scripted.Script{
		Steps: []scripted.Step{
			{Text: "I'll look at the project first.", Command: "ls"},
			{Text: "Let me see the failure.", Command: "python3 -B -m unittest 2>&1 | tail -9"},
			{Text: "The accented letters are dropped.", Command: "cat slug.py"},
			{Text: "Who else depends on it?", Command: "grep -n slugify *.py"},
			{
				Thinking: "The pattern matches only ASCII, so each accented letter splits a word. Decomposing first keeps the base letters.",
				Text: "`slugify` treats **è** as a separator. I'll fold the title to ASCII before it is split:\n\n" +
					"1. decompose each letter with `NFKD`\n2. drop the combining marks",
				Command: `sed -i slug.py -e '1a import unicodedata' \
  -e 's/title.lower()/plain.decode().lower()/' -e '5a \
    letters = unicodedata.normalize("NFKD", title)\
    plain = letters.encode("ascii", "ignore")'
python3 -B -m unittest`,
			},
			{Text: "That passes. I'll note the change.", Command: "echo '- Slugs keep accented letters.' >> CHANGES.md"},
			{Text: "One last run.", Command: "python3 -B -m unittest"},
		},
		Last: "Fixed: `slugify` now folds accented letters to ASCII, and both tests pass.\n\nDONE",
	}
}

// With PICTURE set to a file, as `make picture` does, Claude Code's page is left there.
func TestRealAgentsOnTheRunPage(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if !testkit.Isolate(t) {
				return
			}
			job := recordSlugJob(t, realAgents()[name])
			tab := openBrowser(t)
			tab.resize(1440, 810)
			tab.open(startDashboard(t, job.Project, "--no-open"), "/runs/job")
			tab.see("#steps .changes", "sed -i")
			tab.press("]")
			tab.seeStep(job.show(t, "job").mainCalls()[4].N)
			tab.see("#step .result", "Ran 2 tests")
			tab.see("#files ins", "import unicodedata")
			tab.see(playbackRows, "combining marks")
			tab.seeNo("#screen-note", "drawing")
			tab.audit("run-" + name)
			if file := os.Getenv("PICTURE"); file != "" && name == "claude" {
				tab.setScheme("dark")
				if err := os.WriteFile(file, tab.screenshot(), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func recordSlugJob(t *testing.T, agent realAgent) greetingJob {
	agent.interactive[slices.Index(agent.interactive, greetingPrompt)] = slugPrompt
	job := newGreetingJob(t, agent)
	job.model.Script = slugScript()
	// A real model takes a moment, in which the agent draws the step before.
	thoughtful := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(1500 * time.Millisecond)
		job.model.ServeHTTP(w, r)
	}))
	t.Cleanup(thoughtful.Close)
	job.Setenv(agent.baseURLVar, thoughtful.URL+agent.baseURLPath)
	job.WriteFile("slug.py", slugSource)
	job.WriteFile("test_slug.py", slugTest)
	job.recordInTerminal(t, &pty.Winsize{Rows: 30, Cols: 80})
	return job
}
