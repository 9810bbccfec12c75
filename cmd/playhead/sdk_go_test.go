//go:build full

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// The first build of these SDKs takes minutes.
func TestGoSDKsRecordAndReplay(t *testing.T) {
	goOffline := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = "testdata/sdk/go", append(os.Environ(), "GOPROXY=off", "CGO_ENABLED=0")
		return cmd.CombinedOutput()
	}
	if _, err := goOffline("list", "-deps", "."); err != nil {
		testkit.Unavailable(t, "the Go SDKs are not downloaded: run `make tools`")
	}
	if !testkit.Isolate(t) {
		return
	}
	agent := filepath.Join(t.TempDir(), "agent")
	if out, err := goOffline("build", "-buildvcs=false", "-o", agent, "."); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	trySDKs(t, "sdk/go", []string{agent}, map[string][]string{
		"anthropic": {"anthropic"},
		"openai":    {"openai"},
		"google":    {"gemini", "vertex"},
		"converse":  {"bedrock-arn", "bedrock-role"},
	})
}
