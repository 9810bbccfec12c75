package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// binaryVar hands the binary to an isolated child, which could not fetch
// modules to build its own.
const binaryVar = "TESTKIT_BINARY"

var binary struct {
	once sync.Once
	path string
	err  error
}

// Binary returns the path of playhead, built from this checkout once for each
// test process.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(binaryVar); path != "" {
		return path
	}
	if scratch == "" {
		t.Fatal("this package's TestMain must call testkit.Main")
	}
	root := Root(t)
	binary.once.Do(func() {
		binary.path = filepath.Join(scratch, "playhead")
		binary.err = build(root, binary.path)
	})
	if binary.err != nil {
		t.Fatal(binary.err)
	}
	return binary.path
}

func build(root, path string) error {
	noteSources(root)
	cmd := exec.Command("go", "build", "-o", path, "./cmd/playhead")
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build playhead: %w\n%s", err, out)
	}
	return nil
}

// noteSources lists every folder of the checkout. go test cannot see what a
// child process reads, but it does rerun a test when a file has changed in a
// folder that the test itself listed.
func noteSources(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
}
