//go:build linux

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// chatScript asks the model each line that it reads.
const chatScript = `while printf 'you> '; read -r line; do
	curl -s -H Content-Type:application/json "$ANTHROPIC_BASE_URL/v1/messages" \
		-d '{"model":"m","messages":[{"role":"user","content":"'"$line"'"}]}' | grep -o 're: [^"]*'
done`

func newChat(t *testing.T) *testkit.Project {
	t.Helper()
	t.Parallel()
	testkit.Need(t, "curl", "install curl")
	p, _ := withUpstream(t, echoModel)
	p.WriteFile("chat.sh", chatScript)
	return p
}

func recordShell(t *testing.T, p *testkit.Project, args ...string) *console {
	t.Helper()
	return openConsole(t, p, 91, 27, append([]string{"record", "--name", "job", "--", "sh"}, args...)...)
}

// spell types one key at a time, in a way that is not one read.
func (c *console) spell(keys string) {
	c.t.Helper()
	for _, key := range keys {
		c.press(string(key))
		c.idle(5 * time.Millisecond)
	}
}

func recordChat(t *testing.T, p *testkit.Project) {
	t.Helper()
	c := recordShell(t, p, "chat.sh")
	c.see(`you>$`)
	c.spell("firsy\x7ft\r")
	c.see(`re: first\nyou>$`)
	c.press("second\r", `re: second\nyou>$`)
	wantEqual(t, "the exit code", c.end("\x04"), 0)
}

func storedInput(t *testing.T, p *testkit.Project, stream trace.Stream) string {
	t.Helper()
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	reader := must(st.Read(listedRuns(t, p)[0].ID))(t)
	defer reader.Close()
	var all strings.Builder
	err := reader.InputAndOutput(func(event trace.Output) error {
		if event.Stream == stream {
			all.Write(event.Data)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestTypedLinesReplayWithAndWithoutATerminal(t *testing.T) {
	p := newChat(t)
	recordChat(t, p)
	result := p.MustRun("replay", "job", "--name", "again")
	wantText(t, result.Stdout, "re: first\nyou> second\nre: second\n")
	wantText(t, result.Stderr, "identical (2 calls)")

	c := openConsole(t, p, 100, 30, "replay", "again")
	c.see("typing the recording's keys")
	wantEqual(t, "the exit code", c.end("not these\r"), 0)
	wantText(t, c.screen.Text(), "re: second", "identical (2 calls)")
}

func TestTypedForkHandsOverTheKeyboard(t *testing.T) {
	p := newChat(t)
	recordChat(t, p)
	c := openConsole(t, p, 100, 30, "fork", "job", "--at", "2", "--name", "mine")
	c.see(`re: second\nyou>$`)
	c.press("third\r", `re: third\nyou>$`)
	wantEqual(t, "the exit code", c.end("\x04"), 0)
	wantText(t, p.MustRun("replay", "mine").Stderr, "identical (3 calls)")
	wantText(t, p.MustRun("fork", "job", "--at", "1").Stderr, "nobody is at the keyboard", "1 call (1 live)")
}

func TestTypedReplayHasTheRecordedTerminal(t *testing.T) {
	p := newChat(t)
	const script = `stty size; stty raw -echo; printf '\033[c'; head -c 7 | tr -d '\033'; printf ' ready'; head -c 1; stty sane; echo; stty size`
	c := recordShell(t, p, "-c", script)
	c.see(`ready`)
	c.resize(70, 20)
	c.idle(300 * time.Millisecond)
	c.end("x\x1b[I")
	wantEqual(t, "the stored keys", storedInput(t, p, trace.Keys), "x")
	output := p.MustRun("replay", "job").Stdout
	wantText(t, output, "27 91\n[?1;2c readyx\n", "20 70\n")
	if strings.Contains(output, "\x1b[c") {
		t.Errorf("the query went on to stdout: %q", output)
	}
}

func TestTypedReplayNeverTypesBlindly(t *testing.T) {
	p := newChat(t)
	c := recordShell(t, p, "-c", `printf 'Keep the notes? '; read answer`)
	c.see(`notes\?`)
	c.end("yes\r")
	other := []string{"replay", "job", "--", "sh", "-c", `trap "" INT; printf 'Delete everything? '; read answer; echo "got $answer"`}

	c = openConsole(t, p, 200, 30, other...)
	c.see(`everything\?`)
	wantEqual(t, "the exit code", c.end("\x03"), 1)
	wantText(t, c.screen.Text(), "stopped typing at Ctrl-C")

	result := p.Run(other...)
	wantEqual(t, "the exit code", result.Code, 1)
	wantEqual(t, "the output", result.Stdout, "Delete everything? ")
	wantText(t, result.Stderr, "the screen never got where the recording was", "Keep the notes", "diverged")
}

func TestTypedPasswordIsNotStored(t *testing.T) {
	p := newChat(t)
	c := recordShell(t, p, "-c", `stty -echo; printf 'Password: '; read word; stty echo; printf '\n%s letters, sure? ' ${#word}; read answer; echo "$answer"`)
	c.see(`Password:`)
	c.spell("hunter2\r")
	c.see(`sure\?`)
	c.end("quite\r")
	wantEqual(t, "the stored keys", storedInput(t, p, trace.Keys), "quite\r")
	wantEqual(t, "the notes of it", strings.Count(storedInput(t, p, trace.Note), trace.NotePassword), 1)

	result := p.Run("replay", "job")
	wantEqual(t, "the exit code", result.Code, 1)
	wantText(t, result.Stderr, "password", "was not stored")

	c = openConsole(t, p, 200, 30, "replay", "job")
	c.see(`type it now`)
	wantEqual(t, "the exit code", c.end("open\r"), 0)
	wantText(t, c.screen.Text(), "4 letters, sure? quite")
	wantEqual(t, "the replay's keys", storedInput(t, p, trace.Keys), "quite\r")
}

func TestTypedKeyCutsAnAnswerShortAgain(t *testing.T) {
	p := newChat(t)
	p.Setenv("ANTHROPIC_BASE_URL", stallingModel(t))
	c := recordShell(t, p, "-c", `trap : INT; curl -sN -d '{"model":"m","stream":true,"messages":[]}' "$ANTHROPIC_BASE_URL/v1/messages"; echo "curl: $?"`)
	c.see(`so far`)
	c.end("\x03")
	result := p.MustRun("replay", "job")
	wantText(t, result.Stdout, "so far", "curl: 130")
}

func TestTypedRunThatWasEndedByASignalEndsSoAgain(t *testing.T) {
	p := newChat(t)
	c := recordShell(t, p, "chat.sh")
	c.see(`you>$`)
	c.press("first\r", `re: first\nyou>$`)
	if err := c.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the exit code", c.end(""), 143)
	wantText(t, p.MustRun("replay", "job").Stderr, "identical")
}

func TestTypedInputGoesIntoPacksAndNowhereElse(t *testing.T) {
	p := newChat(t)
	const credential, token = "sesame-0123456789-abcdef", "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
	p.Setenv("SOME_TOKEN", credential)
	p.MustRun("redact", "add", "--pattern", "secrets")
	c := recordShell(t, p, "-c", `stty -icanon -echo; echo ready; read line`)
	c.see(`ready`)
	c.spell("unseen " + credential + " " + token + " words")
	c.end("\r")
	wantEqual(t, "the stored keys", storedInput(t, p, trace.Keys), "unseen [playhead:credential] "+token+" words\r")

	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	var played strings.Builder
	for _, event := range must(view.ReadReel(st, listedRuns(t, p)[0].ID, 0, time.Hour))(t).Events {
		played.Write(event.Data)
	}
	wantEqual(t, "the playback", played.String(), "91x27ready\r\n")
	wantEqual(t, "the output", p.MustRun("show", "job", "--output").Stdout, "ready\r\n")
	cast := filepath.Join(p.Temp, "job.cast")
	p.MustRun("export", "cast", "job", "-o", cast)
	wantEqual(t, "the lines of the cast", strings.Count(p.ReadFile(cast), "\n"), 2)

	pack := filepath.Join(p.Temp, "pack")
	p.MustRun("pack", "job", "-o", pack)
	other := testkit.NewProject(t)
	other.MustRun("unpack", pack)
	if keys := storedInput(t, other, trace.Keys); !strings.HasPrefix(keys, "unseen ") || !strings.HasSuffix(keys, " words\r") || strings.Contains(keys, token[4:12]) {
		t.Errorf("the pack's keys are %q", keys)
	}
	p.MustRun("test", pack)
}

func TestPipedInputReplays(t *testing.T) {
	p := newChat(t)
	p.WriteFile(filepath.Join(p.Temp, "lines"), "first\nsecond\n")
	for _, feed := range []string{`cat "$TMPDIR/lines" | playhead record`, `<"$TMPDIR/lines" playhead record`, `<"$TMPDIR/lines" playhead record --sandbox`} {
		inShell(t, p, feed+` -- sh chat.sh`)
		wantEqual(t, "the stored input of "+feed, storedInput(t, p, trace.Stdin), "first\nsecond\n")
		wantEqual(t, "the output", p.MustRun("replay", "last").Stdout, "you> re: first\nyou> re: second\nyou> ")
	}
	wantText(t, p.MustRun("fork", "last", "--at", "1").Stderr, "2 live")
	wantText(t, p.Run("replay", "last", "--input", "current").Stderr, "never made recorded calls 1, 2")
}

func TestPipedInputIsReadNoFurtherThanTheAgentReadsIt(t *testing.T) {
	p := newChat(t)
	p.WriteFile(filepath.Join(p.Temp, "lines"), "mine\nyours\n")
	const both = `{ playhead record --sandbox -- sh -c 'read line' 2>/dev/null; cat; }`
	for _, script := range []string{`cat "$TMPDIR/lines" | ` + both, both + ` <"$TMPDIR/lines"`} {
		wantEqual(t, "what is left", inShell(t, p, script), "yours\n")
		wantEqual(t, "the stored input", storedInput(t, p, trace.Stdin), "mine\n")
	}
}

func TestPipedInputIsStoredUpToALimit(t *testing.T) {
	p := newChat(t)
	wantEqual(t, "what the agent read", inShell(t, p, `head -c 20000000 /dev/zero | playhead record -- wc -c`), "20000000\n")
	if stored := len(storedInput(t, p, trace.Stdin)); stored > 16<<20 {
		t.Errorf("%d bytes are stored", stored)
	}
	result := p.Run("replay", "last")
	wantEqual(t, "the exit code", result.Code, 2)
	wantText(t, result.Stderr, "--input current")
}

func inShell(t *testing.T, p *testkit.Project, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return string(must(cmd.Output())(t))
}

// stallingModel begins an answer, and never ends it.
func stallingModel(t *testing.T) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: so far\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTypedPythonPromptReplays(t *testing.T) {
	p := newChat(t)
	testkit.Need(t, "python3", "run `make tools`")
	c := recordShell(t, p, "-c", "python3 -q")
	c.see(`>>>$`)
	c.spell("open('made', 'w').write('some')\r")
	c.see(`^4\n>>>$`)
	c.press("6 * 7\r", `^42\n>>>$`)
	wantEqual(t, "the exit code", c.end("\x04"), 0)
	result := p.MustRun("replay", "--strict", "job")
	wantText(t, result.Stdout, "42\n")
	wantText(t, result.Stderr, "identical")
}
