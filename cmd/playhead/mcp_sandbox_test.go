//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// The client gives the wrapper no variable and another folder, while a second run goes on.
func TestMCPInsideARunAlwaysFindsItsSidecar(t *testing.T) {
	t.Parallel()
	const client = `cd /; echo '{"id":1,"method":"tools/call","params":{"name":"x"}}' |
		env -i "$PROGRAM" mcp -- /bin/sh -c 'read l; echo live >&2; echo "{\"id\":1,\"result\":7}"'`
	for _, backend := range []string{"", "namespaces", "bubblewrap", "landlock"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t)
			p.Setenv("PROGRAM", testkit.Binary(t))
			other := recordPuppet(t, p)
			record, replay := "--sandbox=false", "--no-sandbox"
			if backend != "" {
				p.Setenv("PLAYHEAD_SANDBOX_BACKEND", backend)
				record, replay = "--sandbox", "--strict"
			}
			wantText(t, p.MustRun("record", record, "--name", "job", "--", "sh", "-c", client).Stderr, "live\n")
			replayed := p.MustRun("replay", replay, "job")
			if wantText(t, replayed.Stdout, `"result":7`); strings.Contains(replayed.Stderr, "live\n") {
				t.Errorf("the server was started: %v", replayed)
			}
			other.wantEnd(0)
			wantCalls(t, p, 0, 1, 1)
		})
	}
}
