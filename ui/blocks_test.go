package ui

import (
	"regexp"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func TestALongBlockIsCutBetweenCharacters(t *testing.T) {
	page := render(t, verbatim(strings.Repeat("語", maxBlockBytes)))
	if len(page) > maxBlockBytes+1000 || !strings.Contains(page, "語</pre>") || !strings.Contains(page, "kB more") {
		t.Errorf("%d bytes, ending in %s", len(page), page[len(page)-300:])
	}
}

func TestAToolIsReadByTheShapeOfItsInput(t *testing.T) {
	for input, want := range map[string]struct{ label, drawn string }{
		`{"command": ["bash", "-lc", "go test"], "timeout": 5}`:                      {"go test", `<pre>go test</pre>.*timeout`},
		`{"file_path": "/repo/a.go", "old_string": "x", "new_string": "y"}`:          {"a.go", `x</del>.*y</ins>`},
		`{"filePath": "/repo/a.go", "content": "new\n"}`:                             {"a.go", `new</ins>`},
		`{"file_path": "/repo/a.go", "old_string": "x", "new_string": "x"}`:          {"a.go", `old_string.*new_string`},
		`{"input": "*** Begin Patch\n*** Update File: b.go\n-x\n+y\n*** End Patch"}`: {"b.go", `x</del>.*y</ins>`},
		`{"path": "/repo/src", "pattern": "TODO"}`:                                   {"TODO", `<code>src</code>.*TODO`},
		`{"todos": [{"content": "Mend", "status": "completed"}]}`:                    {"1 task", `class="done">Mend`},
		`{"command": 7, "todos": "none"}`:                                            {"7", `command.*7.*todos.*none`},
		`{"input": "await tools.exec_command({cmd: \"ls -l\", tty: false})"}`:        {"ls -l", `<pre>ls -l</pre>.*await`},
		`"words"`: {"words", `<pre>words</pre>`},
	} {
		run, use := trace.Run{Workspace: "/repo"}, trace.Block{Kind: trace.ToolUse, Name: "tool", Input: []byte(input)}
		_, label, _ := stepLabel(run, view.Exchange{Answer: trace.Answer{Blocks: []trace.Block{use}}})
		if page := render(t, toolUse(run, use, nil)); label != want.label || !regexp.MustCompile(want.drawn).MatchString(page) {
			t.Errorf("%s has the label %q, and is drawn as %s; want %q", input, label, page, want)
		}
	}
}
