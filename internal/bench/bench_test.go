//go:build full

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// The figures mean nothing at this size, but the benchmark also fails unless
// recording and replay give the agent the same bytes as the floor does.
func TestASmallBenchmarkRuns(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "run", ".", "-n", "1", "-turns", "3", "-long", "-playhead", testkit.Binary(t))
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "Ten times the turns") {
		t.Errorf("%v\n%s", err, out)
	}
}
