package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need returns the path of a program, from the checkout's .tools folder or
// else from PATH. Without one the test is skipped, saying how to get it.
func Need(t testing.TB, program, howToGetIt string) string {
	t.Helper()
	for _, dir := range toolDirs(t) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Unavailable(t, program+" is not installed: "+howToGetIt)
	}
	return path
}

// Unavailable ends a test that this machine cannot run. That is a skip, except
// in CI, which installs everything.
func Unavailable(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// toolDirs lists where `make tools` puts programs.
func toolDirs(t testing.TB) []string {
	t.Helper()
	tools := filepath.Join(Root(t), ".tools")
	return []string{
		filepath.Join(tools, "node_modules", ".bin"),
		filepath.Join(tools, "conda", "bin"),
	}
}
