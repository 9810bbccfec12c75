package pty_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/pty"
)

func start(t *testing.T, script string) *pty.Session {
	t.Helper()
	t.Parallel()
	session, err := pty.Start(exec.Command("sh", "-c", script), pty.Size{Cols: 100, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// readThrough returns the output up to the end of want.
func readThrough(t *testing.T, viewer io.Reader, want string) string {
	t.Helper()
	var got []byte
	for next := make([]byte, 1); !bytes.HasSuffix(got, []byte(want)); got = append(got, next...) {
		if _, err := viewer.Read(next); err != nil {
			t.Fatalf("waiting for %q: %v after %q", want, err, got)
		}
	}
	return string(got)
}

func readAll(t *testing.T, viewer io.Reader) string {
	t.Helper()
	got, err := io.ReadAll(viewer)
	if err != nil {
		t.Fatal(err)
	}
	return string(got)
}

func send(t *testing.T, session *pty.Session, keys string) {
	t.Helper()
	if _, err := io.WriteString(session, keys); err != nil {
		t.Fatal(err)
	}
}

func TestEveryViewerGetsAllTheOutput(t *testing.T) {
	session := start(t, `echo one; read line; echo "two $line"; exit 3`)
	early := session.Attach()
	head := readThrough(t, early, "one\r\n")
	middle := session.Attach()
	send(t, session, "x\r")
	if code := session.Wait(); code != 3 {
		t.Errorf("exit code = %d, want 3", code)
	}
	const want = "one\r\nx\r\ntwo x\r\n"
	for _, got := range []string{head + readAll(t, early), readAll(t, middle), readAll(t, session.Attach())} {
		if got != want {
			t.Errorf("output = %q, want %q", got, want)
		}
	}
}

func TestMissingProgramIsAnError(t *testing.T) {
	if _, err := pty.Start(exec.Command("/no/such/program"), pty.Size{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error = %v, want one that says it does not exist", err)
	}
}

func TestSlowViewerSkipsAhead(t *testing.T) {
	session := start(t, `stty -opost; read go; seq 400000`)
	slow := session.Attach()
	send(t, session, "\r")
	session.Wait()
	var all strings.Builder
	for n := range 400000 {
		fmt.Fprintln(&all, n+1)
	}
	if got := readAll(t, slow); len(got) != 1<<20 || !strings.HasSuffix(all.String(), got) {
		t.Errorf("got %d bytes, want exactly the last MiB of the output", len(got))
	}
}

func TestLongPasteArrivesWhole(t *testing.T) {
	session := start(t, `stty raw -echo; echo ready; head -c 200000 | sha256sum`)
	viewer := session.Attach()
	readThrough(t, viewer, "ready")
	paste := make([]byte, 200000)
	for i := range paste {
		paste[i] = byte(i % 251)
	}
	send(t, session, string(paste))
	readThrough(t, viewer, fmt.Sprintf("%x", sha256.Sum256(paste)))
}

func TestResize(t *testing.T) {
	session := start(t, `stty size; read go; stty size; read go; stty size`)
	viewer := session.Attach()
	readThrough(t, viewer, "30 100")
	for size, want := range map[pty.Size]string{{Cols: 132, Rows: 40}: "40 132", {}: "24 80"} {
		if err := session.Resize(size); err != nil {
			t.Fatal(err)
		}
		send(t, session, "\r")
		readThrough(t, viewer, want)
	}
}

func TestQueriesAreAskedOnce(t *testing.T) {
	const asked = "a\x1b[6n\x1b[c\x1b]11;?\x07\x1b[?2026$p\x1b[31mb"
	session := start(t, "printf '"+asked+`'; read go; printf '\033[6n'`)
	if got := readThrough(t, session.Attach(), "b"); got != asked {
		t.Errorf("the first viewer got %q, want %q", got, asked)
	}
	second := session.Attach()
	send(t, session, "\r")
	if got, want := readAll(t, second), "a\x1b[31mb\r\n\x1b[6n"; got != want {
		t.Errorf("the second viewer got %q, want %q", got, want)
	}
}

func TestClosingAViewerEndsItsRead(t *testing.T) {
	viewer := start(t, `read never`).Attach()
	go func() { _ = viewer.Close() }()
	if _, err := viewer.Read(make([]byte, 1)); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("error = %v, want %v", err, fs.ErrClosed)
	}
}

func TestClose(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		want   int
	}{
		"hangs up":                   {`echo ready; read never`, 129},
		"kills a program that stays": {`trap '' HUP; echo ready; read never`, 137},
	} {
		t.Run(name, func(t *testing.T) {
			session := start(t, test.script)
			readThrough(t, session.Attach(), "ready")
			if err := session.Close(); err != nil {
				t.Fatal(err)
			}
			if code := session.Wait(); code != test.want {
				t.Errorf("exit code = %d, want %d", code, test.want)
			}
			if _, err := session.Write([]byte("x")); err == nil {
				t.Error("typing on a closed session succeeded")
			}
		})
	}
}

func TestChildThatKeepsTheTerminalDoesNotDelayTheEnd(t *testing.T) {
	// With -m the child has a process group of its own, and so survives.
	session := start(t, `set -m; sleep 1000 & echo $!`)
	pid, err := strconv.Atoi(strings.TrimSpace(readAll(t, session.Attach())))
	if err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
