package main

import (
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestManWritesAPageForEachCommand(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("man", "man1")
	for name, want := range map[string]string{"playhead": `playhead\-record(1)`, "playhead-replay": `\-\-strict`, "playhead-redact-add": `playhead\-redact(1)`} {
		if page := p.ReadFile("man1/" + name + ".1"); !strings.HasPrefix(page, ".TH "+strings.ToUpper(name)+" 1") || !strings.Contains(page, want) {
			t.Errorf("%s lacks its title or %s:\n%s", name, want, page)
		}
	}
}
