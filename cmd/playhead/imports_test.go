package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists our packages from the bottom up. One may import only those before it.
// docs/architecture.md draws the same map.
var layers = []string{
	"internal/trace",
	"internal/termtext", "internal/termout", "internal/filelock", "internal/scratch", "internal/environ", "internal/build", "internal/smallfile", "internal/fspath", "internal/jsonedit", "internal/chunk", "internal/toolcall",
	"store", "internal/approval",
	"internal/secret", "internal/provider", "internal/price", "internal/gitdir", "internal/baregit", "internal/project",
	"internal/audit", "internal/vault",
	"internal/config", "internal/snapshot", "internal/redact", "internal/match", "internal/edit",
	"internal/sidecar", "internal/agent", "internal/session", "internal/tape", "sdk", "internal/capture", "internal/tty", "pty", "internal/sandbox", "internal/supervisor",
	"internal/view", "internal/diff", "internal/naming", "internal/note",
	"internal/active", "internal/mcp",
	"internal/standin", "internal/typist", "internal/trust", "internal/vet", "internal/board", "internal/integration", "internal/outbox", "internal/gitpanel", "internal/pullrequest", "internal/announce", "internal/search", "internal/telemetry", "internal/stage", "internal/askvault", "internal/boardtools", "internal/hook", "internal/runner",
	"internal/pack", "internal/importer",
	"internal/export", "internal/restore", "internal/rewind", "internal/workflow", "internal/action", "internal/terminal", "internal/sealing", "internal/schedule",
	"internal/worktree", "internal/task", "internal/taskdiff", "internal/tui", "internal/worker",
	"internal/golden",
	"internal/webhook",
	"csp", "static", "ui", "internal/runpage", "server", "internal/scripted", "internal/demo", "internal/doctor",
	"cmd/playhead",
	"internal/testkit", "internal/bench", "internal/dist",
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/playhead/playhead/"
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(name string) bool { return strings.HasPrefix(path+"/", module+name+"/") })
	}
	out := must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output())(t)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s has no place in the list of layers", paths[0])
		}
		for _, imported := range paths[1:] {
			if layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}
