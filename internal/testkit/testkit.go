// Package testkit lets a test use playhead as a person does: the real binary,
// in a scratch project, beside real programs.
//
// Call [Main] from TestMain, then start from [NewProject]. [Need] finds an
// outside program, and [Isolate] takes the network away from one that would
// otherwise use it.
package testkit

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// scratch is the folder that Main removes when the tests are over.
var scratch string

// Main runs the tests, cleans up after them and returns the exit code:
//
//	func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }
func Main(m *testing.M) int {
	err := errors.Join(finishIsolation(), seedProperties())
	if err == nil {
		scratch, err = os.MkdirTemp("", "playhead-test-")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "testkit:", err)
		return 1
	}
	defer os.RemoveAll(scratch)
	return m.Run()
}

// seedProperties makes rapid's property tests repeatable. RAPID_SEED=0 draws a new seed.
func seedProperties() error {
	if flag.Lookup("rapid.seed") == nil || os.Getenv("RAPID_SEED") != "" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
}

// Full reports whether the slow suites are wanted, as under `make test-full`.
func Full() bool { return full }

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	for dir := packageDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatalf("no go.mod above %q", packageDir)
		}
	}
}

// packageDir is read before any test can change the working folder. If that
// fails, Root says so.
var packageDir, _ = os.Getwd()
