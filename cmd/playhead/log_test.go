package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestLogListsTheStepsThatChangedAPath(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh("git init -q; mkdir src")
	p.record("first", "echo one > src/a", "echo x > src2", "echo two > src/a; echo b > src/b")
	p.record("second", "rm src/a")
	p.MustRun("record", "--name", "silent", "--", "sh", "-c", "echo c > src/b")
	p.MustRun("replay", "silent", "--name", "again")
	steps := func(script string) string {
		var list []string
		type entry struct {
			Name  string
			Call  int
			Files []struct{ Status string }
		}
		for _, e := range decodeInto[[]entry](t, p.sh(script+" --json").Stdout) {
			list = append(list, fmt.Sprint(e.Name, " ", e.Call, " ", e.Files[0].Status, " ", len(e.Files)))
		}
		return strings.Join(list, ", ")
	}
	wantEqual(t, "a file's log", steps("cd src; playhead log a"), "second 1 deleted 1, first 3 modified 1, first 1 added 1")
	wantEqual(t, "a folder's log", steps("playhead log src/ --limit 3"), "silent 0 modified 1, second 1 deleted 1, first 3 modified 2")
	wantEqual(t, "the log of an unchanged path", steps("playhead log sr"), "")
	wantText(t, p.MustRun("log", "src/a").Stdout, "modified src/a +1 -1", "re: step 3")
	wantText(t, p.MustRun("log", "src/a", "--patch").Stdout, "(first), call 3", "-one\n", "+two\n")
	p.wantRefused("playhead log ../elsewhere", "is not in")
}
