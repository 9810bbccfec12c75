//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// scribeSettings has an agent of the project's own, which adds each prompt to a file.
const scribeSettings = `
[[agent]]
name = "scribe"
command = ["sh", "-c", 'printf "%s\n=====\n" "$1" >> prompts; echo "did it$GREETING"', "sh", "{prompt}"]

[workflow]
agent = "scribe"
`

// A flowProject is a project whose workflows are run by the scribe.
type flowProject struct {
	*testkit.Project
	t *testing.T
}

func newFlowProject(t *testing.T) flowProject {
	p := flowProject{testkit.NewProject(t), t}
	p.trust("playhead.toml", scribeSettings)
	return p
}

func (p flowProject) trust(file, text string) {
	p.t.Helper()
	p.WriteFile(file, text)
	p.MustRun("trust", "--yes")
}

// define writes the workflow "job".
func (p flowProject) define(text string) {
	p.t.Helper()
	p.trust("playhead.d/workflows/job.toml", "task = 'implement'\n"+text)
}

func (p flowProject) has(file string) bool {
	_, err := os.Lstat(filepath.Join(p.Dir, file))
	return err == nil
}

func (p flowProject) link(target, name string) {
	p.t.Helper()
	if err := os.Symlink(target, filepath.Join(p.Dir, name)); err != nil {
		p.t.Fatal(err)
	}
}

// A flowResult spells out the promised JSON.
type flowResult struct {
	Outcome, Problem, Answer string
	Runs                     []string
	Steps                    []flowEvent
}

type flowEvent struct{ Kind, Name, Outcome, Detail, By string }

// run runs a workflow, which has to exit with a code.
func (p flowProject) run(code int, args ...string) (result flowResult) {
	p.t.Helper()
	ran := p.Run(append([]string{"workflow", "run", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(ran.Stdout), &result); err != nil || ran.Code != code {
		p.t.Fatalf("want exit %d and JSON (%v): %v", code, err, ran)
	}
	return result
}

func (p flowProject) events(run string) []flowEvent {
	p.t.Helper()
	var shown struct{ Events []flowEvent }
	if err := json.Unmarshal([]byte(p.MustRun("show", run, "--json").Stdout), &shown); err != nil {
		p.t.Fatal(err)
	}
	return shown.Events
}

// wantTimeline takes each event as "kind outcome: name".
func (p flowProject) wantTimeline(run string, want ...string) {
	p.t.Helper()
	var got []string
	for _, e := range p.events(run) {
		got = append(got, fmt.Sprintf("%s %s: %s", e.Kind, e.Outcome, e.Name))
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		p.t.Errorf("the timeline is:\n%s\nwant:\n%s", got, want)
	}
}

// serveIssues has the real gh find issues, as title and body, at a stand-in for GitHub.
func (p flowProject) serveIssues(issues map[int][2]string) {
	testkit.Need(p.t, "gh", "run `make tools`")
	testkit.NewStandIn(p.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var query struct {
			Variables struct {
				Owner, Repo string
				Number      int
			}
		}
		if json.NewDecoder(r.Body).Decode(&query) != nil || r.Host+r.URL.Path != "api.github.com/graphql" {
			http.NotFound(w, r)
			return
		}
		issue, found := issues[query.Variables.Number]
		if !found || query.Variables.Owner+"/"+query.Variables.Repo != "shop/cart" {
			fmt.Fprint(w, `{"errors": [{"type": "NOT_FOUND", "message": "Could not resolve to an issue"}]}`)
			return
		}
		fields, _ := json.Marshal(map[string]any{"__typename": "Issue", "number": query.Variables.Number, "title": issue[0], "body": issue[1]})
		fmt.Fprintf(w, `{"data": {"repository": {"hasIssuesEnabled": true, "issue": %s}}}`, fields)
	})).Use(p.Project)
	p.Setenv("GH_TOKEN", "made-up-for-the-workflow-tests")
	p.Setenv("GH_REPO", "shop/cart")
	p.Setenv("DO_NOT_TRACK", "1")
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
