package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// stageVar tells a child of Isolate how far it has come.
const (
	stageVar      = "TESTKIT_ISOLATION"
	stageStarting = "starting" // in its namespace, with loopback still down
	stageReady    = "ready"
)

// Isolate runs the calling test again in a child process that has no network
// but a loopback of its own. It returns true in that child. In the parent it
// returns false once the child has ended, and the test shares the child's fate:
//
//	if !testkit.Isolate(t) {
//		return
//	}
//
// Whatever precedes the call runs twice, so start servers after it.
func Isolate(t *testing.T) bool {
	t.Helper()
	if os.Getenv(stageVar) == stageReady {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run="+onlyTest(t.Name()))
	if deadline, ok := t.Deadline(); ok {
		// The child times out first, so that its stacks are the ones shown.
		cmd.Args = append(cmd.Args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	cmd.Dir = packageDir
	cmd.Env = append(os.Environ(), stageVar+"="+stageStarting, binaryVar+"="+Binary(t))
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	cmd.WaitDelay = time.Second
	if err := startWithoutNetwork(cmd); err != nil {
		Unavailable(t, "this test needs Linux with user and network namespaces: "+err.Error())
	}
	err = cmd.Wait()
	switch log := out.String(); {
	case err != nil:
		t.Fatalf("isolated: %v\n%s", err, log)
	case strings.Contains(log, "--- SKIP: "):
		Unavailable(t, log)
	case !strings.Contains(log, "--- PASS: "+t.Name()+" "):
		t.Fatalf("the isolated child did not run this test:\n%s", log)
	default:
		t.Log(log)
	}
	return false
}

// onlyTest returns the -run pattern that selects one test or subtest.
func onlyTest(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
