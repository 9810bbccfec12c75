package supervisor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty"
)

// These tests cover what only a caller of the package can see. What a user sees
// is tested through the real binary, in cmd/playhead.

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == Command {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

// A tapped run has /dev/null for the user's streams, unless a test changes them.
type tapped struct {
	Spec
	got   map[trace.Stream]string // to be read after Wait
	ready chan struct{}           // gets a value whenever the agent says "ready"
}

func newTapped(t *testing.T, script string, args ...string) *tapped {
	t.Helper()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { null.Close() })
	r := &tapped{got: map[trace.Stream]string{}, ready: make(chan struct{}, 8)}
	r.Spec = Spec{
		Path: "sh", Args: append([]string{"sh", "-c", script}, args...),
		Stdin: null, Stdout: null, Stderr: null,
		Tap: func(stream trace.Stream, data []byte) {
			r.got[stream] += string(data)
			if strings.Contains(string(data), "ready") {
				r.ready <- struct{}{}
			}
		},
	}
	return r
}

func (r *tapped) start(t *testing.T) *Process {
	t.Helper()
	p, err := Start(r.Spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Stop()
		_, _ = p.Wait()
	})
	return p
}

func wantExit(t *testing.T, p *Process, want int) {
	t.Helper()
	if code, err := p.Wait(); code != want || err != nil {
		t.Errorf("Wait() = %d, %v; want %d", code, err, want)
	}
}

func (r *tapped) want(t *testing.T, stream trace.Stream, want string) {
	t.Helper()
	if got := r.got[stream]; got != want {
		t.Errorf("stream %c = %q, want %q", stream, got, want)
	}
}

func TestSpecReachesTheAgentByteForByte(t *testing.T) {
	r := newTapped(t, `printf '%s|' "$0" "$1" "$A" "${#B}" "$HOME"; pwd >&2`, "\xff", "")
	r.Env = []string{"A=first", "A=\xfe last", "B=" + strings.Repeat("x", 100000)}
	r.Dir = "/"
	wantExit(t, r.start(t), 0)
	r.want(t, trace.Stdout, "\xff||\xfe last|100000||")
	r.want(t, trace.Stderr, "/\n")
}

func TestStartSaysWhoIsAtFault(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string, mode fs.FileMode) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for name, test := range map[string]struct {
		path, dir string
		want      error
	}{
		"a missing file":        {path: dir + "/missing", want: fs.ErrNotExist},
		"a name not in PATH":    {path: "no-such-program", want: fs.ErrNotExist},
		"a missing interpreter": {path: write("orphan", "#!/no/such/shell\n", 0o700), want: fs.ErrNotExist},
		"no execute bit":        {path: write("plain", "true\n", 0o600), want: fs.ErrPermission},
		"a folder":              {path: dir, want: fs.ErrPermission},
		"a foreign binary":      {path: write("binary", "\x01\x00\x02", 0o700), want: fs.ErrPermission},
		"a missing Dir":         {path: "sh", dir: dir + "/missing"},
	} {
		r := newTapped(t, "true")
		r.Path, r.Dir = test.path, test.dir
		_, err := Start(r.Spec)
		for _, class := range []error{fs.ErrNotExist, fs.ErrPermission} {
			if err == nil || errors.Is(err, class) != errors.Is(test.want, class) {
				t.Errorf("%s: error = %v, want %v", name, err, test.want)
			}
		}
	}
}

func TestStop(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		want   int
	}{
		"terminates":                {`echo ready; exec sleep 1000`, 143},
		"lets the agent clean up":   {`trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done`, 7},
		"kills an agent that stays": {`trap '' TERM; echo ready; sleep 1000`, 137},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTapped(t, test.script)
			p := r.start(t)
			<-r.ready
			p.Stop()
			p.Stop()
			wantExit(t, p, test.want)
		})
	}
}

func TestTapAndNotifyAtATerminal(t *testing.T) {
	master, slave, err := tty.Open(unix.Winsize{Col: 100, Row: 30})
	if err != nil {
		t.Fatal(err)
	}
	defer slave.Close()
	var shown string
	prompted := make(chan struct{})
	screen := tty.StartRelay(master, func(data []byte) error {
		if shown += string(data); shown == "prompt" {
			close(prompted)
		}
		return nil
	})

	r := newTapped(t, `printf prompt; read line`)
	r.Stdin, r.Stdout, r.Stderr = slave, slave, slave
	p := r.start(t)
	<-prompted
	p.Notify("playhead: a word")
	if err := tty.Resize(master, unix.Winsize{Col: 132, Row: 43}); err != nil {
		t.Fatal(err)
	}
	if _, err := master.WriteString("\r"); err != nil {
		t.Fatal(err)
	}
	wantExit(t, p, 0)
	p.Notify("playhead: the end")
	screen.Finish()

	if want := "prompt\r\nplayhead: a word\r\n\r\nplayhead: the end\r\n"; shown != want {
		t.Errorf("the terminal showed %q, want %q", shown, want)
	}
	r.want(t, trace.Terminal, "prompt\r\n")
	r.want(t, trace.Resize, "100x30"+"132x43")
}

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	r := newTapped(t, `echo lost`)
	r.Stdout = full
	if _, err := r.start(t).Wait(); !errors.Is(err, unix.ENOSPC) {
		t.Errorf("error = %v, want %v", err, unix.ENOSPC)
	}
}
