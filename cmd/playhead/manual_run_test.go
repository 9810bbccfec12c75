//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// manualAgent takes the place of each agent that the manual starts. It runs the model's commands.
const manualAgent = `import json, os, subprocess, urllib.request
tools = [{"name": "bash", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}]
talk = [{"role": "user", "content": "Mend the flaky test: connection refused"}]
while True:
    body = json.dumps({"model": "claude-sonnet-4-5", "system": "Be brief.", "tools": tools, "messages": talk})
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body.encode(), {"x-api-key": "made-up"})
    answer = json.load(urllib.request.urlopen(request))["content"]
    if answer[-1]["type"] != "tool_use":
        break
    printed = subprocess.getoutput(answer[-1]["input"]["command"])
    talk += [{"role": "assistant", "content": answer}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": answer[-1]["id"], "content": printed}]}]
`

// newReadersProject returns a repository whose agents take so many steps.
func newReadersProject(t *testing.T, steps int) restoreProject {
	t.Helper()
	testkit.Need(t, "python3", "install Python")
	script := scripted.Script{Steps: make([]scripted.Step, steps), Cue: "eave the test as it is", Detour: &scripted.Script{Last: "HEARD"}}
	for i := range script.Steps {
		script.Steps[i].Command = fmt.Sprintf("echo step %d | tee src/main.go src/a.go", i+1)
	}
	project, _ := withUpstream(t, (&scripted.Provider{Script: script}).ServeHTTP)
	p := restoreProject{project, t}
	p.WriteFile("agent.py", manualAgent)
	for _, name := range []string{"claude", "codex", "python"} {
		p.WriteFile("bin/"+name, "#!/bin/sh\ntest x$1 = x--version || exec python3 agent.py\n")
	}
	p.WriteFile("bin/gh", `#!/bin/sh
if test $1 = auth; then echo made-up-token-of-the-reader; else echo '{"title": "Store the cursor", "body": "In a file."}'; fi`)
	p.WriteFile("Makefile", "test:\n")
	p.WriteFile(filepath.Join(p.Home, ".gitconfig"), "[user]\nname = T\nemail = t@example.com\n")
	p.Setenv("PATH", strings.Join([]string{filepath.Join(p.Dir, "bin"), filepath.Dir(testkit.Binary(t)), os.Getenv("PATH")}, ":"))
	p.sh("chmod +x bin/*; mkdir src; touch src/a.go src/main.go; git init -q; git add -A; git commit -qm first")
	return p
}

// unattended says what becomes of a line that waits for a person, or that ends in a difference.
var unattended = strings.NewReplacer(
	"playhead dashboard ", "playhead dashboard --detach --no-open; playhead dashboard --stop ",
	"playhead rewind job ", "playhead show job --turns ", // a rewind needs a real agent's session, and has its own tests
	"playhead diff job last ", "playhead diff job last || test $? = 1 ",
	"playhead diff job better", "playhead diff job better || test $? = 1",
	"playhead show last\nplayhead replay last\n", "playhead show last\nplayhead replay last --yes\n",
)

func TestTheManualsSequencesRun(t *testing.T) {
	t.Parallel()
	for _, story := range []struct {
		steps  int
		before string
		blocks []string // each is a page, and some words of one of its blocks
	}{
		{12, "", []string{"README.md: record --name job"}},
		{31, "playhead record --name job -- claude", []string{
			"docs/fork.md: fork job", "docs/diff.md: diff job", "docs/restore.md: --at 30", "docs/restore.md: --branch retry",
		}},
		{1, "", []string{
			"docs/recording.md: record", "docs/replay.md: replay last", "docs/files.md: log", "docs/search.md: search", "docs/redaction.md: redact add",
			"docs/export.md: export", "docs/packs.md: unpack", "docs/cost.md: --max-cost", "docs/store.md: gc", "docs/install.md: completion",
		}},
		{1, "", []string{"docs/goldens.md: pack refund", "README.md: task add"}},
	} {
		t.Run(strings.TrimPrefix(story.blocks[0], "docs/"), func(t *testing.T) {
			t.Parallel()
			p := newReadersProject(t, story.steps)
			p.sh(story.before)
			for _, block := range story.blocks {
				name, words, _ := strings.Cut(block, ": ")
				p.sh(unattended.Replace(readPage(t, name).script(t, words)))
			}
		})
	}
}

func TestTheManualsAliasRecordsAPlainCommand(t *testing.T) {
	t.Parallel()
	p, install := newReadersProject(t, 0), readPage(t, "docs/install.md")
	p.WriteFile(filepath.Join(p.Home, ".bashrc"), install.script(t, "alias"))
	testkit.Need(t, "bash", "install it")
	p.sh("printf 'claude -p hello\ncommand claude\n' | setsid bash -i")
	wantEqual(t, "what was recorded", strings.Join(firstRun(t, p.Project).Command, " "), "claude -p hello")
	wantEqual(t, "runs", len(listedRuns(t, p.Project)), 1)

	wantText(t, install.prose, "`git clean -x -e .playhead`")
	p.sh("git clean -fd -x -e .playhead; test -e .playhead/playhead.db; git clean -fd -x; ! test -e .playhead")
}
