package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
)

// relayServer is a server whose words the test reads on one descriptor, and writes on another.
const relayServer = `echo started >&4; cat <&3 4>&- & exec cat >&4`

// An mcpPair is `playhead mcp` with the test on both of its sides.
type mcpPair struct {
	t                      *testing.T
	cmd                    *exec.Cmd
	asClient, asServer     io.WriteCloser
	forClient, forServer   *lineReader
	stderr                 bytes.Buffer
	isStarted, isReplaying bool
}

type lineReader struct {
	file *os.File
	*bufio.Reader
	early string // has been read, and is next
}

func newLineReader(file *os.File) *lineReader {
	return &lineReader{file: file, Reader: bufio.NewReader(file)}
}

// next returns a line with its end, or nothing once there are no more.
func (r *lineReader) next(t *testing.T) string {
	t.Helper()
	if line := r.early; line != "" {
		r.early = ""
		return line
	}
	_ = r.file.SetReadDeadline(time.Now().Add(time.Minute))
	line, err := r.ReadString('\n')
	if os.IsTimeout(err) {
		t.Fatal("no line came")
	}
	return line
}

// startMCP starts a wrapper that has the given variables, and none of a run's.
func startMCP(t *testing.T, p *testkit.Project, env ...string) *mcpPair {
	t.Helper()
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close(); w.Close() })
		return r, w
	}
	pair := &mcpPair{t: t, cmd: p.Command("mcp", "--name", "shop", "--", "sh", "-c", relayServer)}
	serverIn, asServer := pipe()
	forServer, serverOut := pipe()
	forClient, stdout := pipe()
	pair.cmd.Env = slices.Concat(pair.cmd.Env, env)
	pair.cmd.Stdout, pair.cmd.Stderr, pair.cmd.ExtraFiles = stdout, &pair.stderr, []*os.File{serverIn, serverOut}
	pair.asClient, pair.asServer = must(pair.cmd.StdinPipe())(t), asServer
	pair.forClient, pair.forServer = newLineReader(forClient), newLineReader(forServer)
	if err := pair.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	serverOut.Close()
	stdout.Close()
	return pair
}

// mcp starts a wrapper in the puppet's run.
func (a *puppet) mcp(p *testkit.Project) *mcpPair {
	pair := startMCP(a.t, p, "PLAYHEAD_URL="+a.env["PLAYHEAD_URL"], "PLAYHEAD_KIND="+a.env["PLAYHEAD_KIND"])
	pair.isReplaying = a.env["PLAYHEAD_KIND"] != "record"
	return pair
}

// play follows a script. Each line is a message, after a mark for its way:
//
//	c>s  from the client to the server    c>  from the client     >s  to the server
//	s>c  from the server to the client    s>  from the server     >c  to the client
//
// A message that passes must keep its bytes. #7 is an id or a token, which is another one in a replay.
func (m *mcpPair) play(script string) {
	m.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script) + "\n") {
		way, text, _ := strings.Cut(strings.TrimLeft(line, "\t"), " ")
		text = regexp.MustCompile(`#(\d+)`).ReplaceAllString(text, map[bool]string{false: "$1", true: `"again-$1"`}[m.isReplaying])
		from, to, _ := strings.Cut(way, ">")
		if from != "" {
			fmt.Fprint(map[string]io.Writer{"c": m.asClient, "s": m.asServer}[from], text)
		}
		if to == "s" && !m.isStarted {
			m.isStarted = true
			wantEqual(m.t, "the server's first line", m.forServer.next(m.t), "started\n")
		}
		if to != "" {
			got := map[string]*lineReader{"c": m.forClient, "s": m.forServer}[to].next(m.t)
			if way == ">c" && isResponse(got) && isResponse(text) && !sameJSON(got, text) {
				// On a busy machine, the replayed responses to two parallel calls may change places.
				got, m.forClient.early = m.forClient.next(m.t), got
			}
			if got != text && (from != "" || !sameJSON(got, text)) {
				m.t.Fatalf("at %s got\n%.2000s\nwant\n%.2000s", way, got, text)
			}
		}
	}
}

// withoutServer returns a script as its client alone sees it.
func withoutServer(script string) string {
	return strings.NewReplacer("c>s ", "c> ", "s>c ", ">c ").Replace(script)
}

func isResponse(line string) bool { return !strings.Contains(line, `"method"`) }

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// end hangs up as the client, checks that nobody has been sent any more, and returns what playhead said.
func (m *mcpPair) end() string {
	m.t.Helper()
	m.asClient.Close()
	m.asServer.Close()
	wantEqual(m.t, "the rest for the client", m.forClient.next(m.t), "")
	wantEqual(m.t, "the rest for the server", m.forServer.next(m.t), "")
	if err := m.cmd.Wait(); err != nil {
		m.t.Errorf("%v: %s", err, &m.stderr)
	}
	return m.stderr.String()
}

// recordMCP returns a project with one run, in which a client and a server have followed a script.
func recordMCP(t *testing.T, script string) *testkit.Project {
	t.Helper()
	p := testkit.NewProject(t)
	agent := recordPuppet(t, p)
	pair := agent.mcp(p)
	pair.play(script)
	wantEqual(t, "the wrapper's stderr", pair.end(), "")
	agent.wantEnd(0)
	return p
}

func mcpHandshake(version string) string {
	return strings.ReplaceAll(`
		c>s {"jsonrpc":"2.0","id":#0,"method":"initialize","params":{"protocolVersion":"V","capabilities":{},"clientInfo":{"name":"test","version":#1}}}
		s>c {"result":{"protocolVersion":"V","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}},"jsonrpc":"2.0","id":#0}
		c>s {"jsonrpc":"2.0","method":"notifications/initialized"}
		c>s {"jsonrpc":"2.0","id":#1,"method":"tools/list"}
		s>c {"jsonrpc":"2.0","id":#1,"result":{"tools":[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"buy"}]}}`, `"V"`, `"`+version+`"`)
}
