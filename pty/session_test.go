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

	"github.com/playhead/playhead/internal/testkit"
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
	early := testkit.Output(session)
	head := readThrough(t, early, "one\r\n")
	middle := testkit.Output(session)
	send(t, session, "x\r")
	if code := session.Wait(); code != 3 {
		t.Errorf("exit code = %d, want 3", code)
	}
	const want = "one\r\nx\r\ntwo x\r\n"
	for _, got := range []string{head + readAll(t, early), readAll(t, middle), readAll(t, testkit.Output(session))} {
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

func TestSlowViewerGetsAFreshScreen(t *testing.T) {
	session := start(t, `printf '\033[?2004h'; read go; seq 1000000`)
	slow := session.Watch()
	if _, err := slow.Next(); err != nil {
		t.Fatal(err)
	}
	send(t, session, "\r")
	session.Wait()
	update, err := slow.Next()
	got := string(update.Output)
	if err != nil || !update.Fresh || len(got) > 2<<20 || !strings.Contains(got, "\r\n1000000\r\n") || !strings.Contains(got, "\x1b[?2004h") {
		t.Errorf("got %v, fresh %v, and %d bytes that end in %q", err, update.Fresh, len(got), got[max(0, len(got)-40):])
	}
	if _, err := slow.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the fresh screen came %v", err)
	}
}

func TestLongPasteArrivesWhole(t *testing.T) {
	session := start(t, `stty raw -echo; echo ready; head -c 200000 | sha256sum`)
	viewer := testkit.Output(session)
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
	viewer := testkit.Output(session)
	readThrough(t, viewer, "30 100")
	for size, want := range map[pty.Size]string{{Cols: 132, Rows: 40}: "40 132", {}: "24 80"} {
		if err := session.Resize(size); err != nil {
			t.Fatal(err)
		}
		send(t, session, "\r")
		readThrough(t, viewer, want)
	}
}

func TestQuestionsAreAnsweredOnceHoweverManyWatch(t *testing.T) {
	const ask = `printf 'ab\033[6n'; head -c 6 | tr '\033' E;`
	session := start(t, `stty raw -echo;`+ask+`head -c 1; printf '\r';`+ask+`printf .; head -c 1`)
	viewers := []io.Reader{testkit.Output(session), testkit.Output(session)}
	for _, viewer := range viewers {
		readThrough(t, viewer, "abE[1;3R")
	}
	send(t, session, "x")
	readThrough(t, viewers[0], ".")
	send(t, session, "y")
	if got, want := readAll(t, viewers[1]), "x\rabE[1;3R.y"; got != want {
		t.Errorf("a viewer got %q, want %q", got, want)
	}
}

func TestClosingAViewerEndsItsRead(t *testing.T) {
	viewer := testkit.Output(start(t, `read never`))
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
			readThrough(t, testkit.Output(session), "ready")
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
	pid, err := strconv.Atoi(strings.TrimSpace(readAll(t, testkit.Output(session))))
	if err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
