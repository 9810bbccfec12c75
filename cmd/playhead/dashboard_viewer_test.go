//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
)

// newShellProject returns a project whose user has bash, with a dotfile that sets the prompt.
func newShellProject(t *testing.T) *testkit.Project {
	t.Helper()
	project := testkit.NewProject(t)
	project.Setenv("SHELL", testkit.Need(t, "bash", "install it"))
	project.Setenv("OWN_PATH", strings.TrimPrefix(project.Env[0], "PATH=")) // /etc/profile sets another
	project.WriteFile(project.Home+"/.bash_profile", `PATH=$OWN_PATH HISTFILE= PS1='ready> '`)
	return project
}

// addAgent gives the user an agent named "scripted", which is a script of bash's.
func addAgent(project *testkit.Project, script string) {
	project.WriteFile("agent.sh", script)
	project.WriteFile(project.Home+"/.config/playhead/config.toml", "[[agent]]\nname = \"scripted\"\ncommand = [\"bash\", \"agent.sh\"]\n")
}

// start makes a request that opens a terminal, and returns its id.
func (d *dashboard) start(request, body string) string {
	d.t.Helper()
	status, answer := d.ask(request, body)
	var started struct{ Terminal string }
	if err := json.Unmarshal([]byte(answer), &started); status != http.StatusOK || err != nil {
		d.t.Fatalf("%s got %d %s", request, status, answer)
	}
	return started.Terminal
}

func (d *dashboard) dial(path string) *websocket.Conn {
	d.t.Helper()
	socket, _, err := websocket.Dial(d.t.Context(), d.origin+path, &websocket.DialOptions{Subprotocols: []string{"playhead", d.token}})
	if err != nil {
		d.t.Fatal(err)
	}
	socket.SetReadLimit(-1)
	d.t.Cleanup(func() { _ = socket.CloseNow() })
	return socket
}

func (d *dashboard) terminals() (list []terminal.Info) {
	d.t.Helper()
	if _, answer := d.ask("GET /api/terminals", ""); json.Unmarshal([]byte(answer), &list) != nil {
		d.t.Fatalf("the list of terminals is %s", answer)
	}
	return list
}

// awaitState returns a terminal once it is in a state.
func (d *dashboard) awaitState(id string, state terminal.State) terminal.Info {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), dashboardPatience)
	defer cancel()
	for changes := d.dial("/api/changes"); ; {
		if _, _, err := changes.Read(ctx); err != nil {
			d.t.Fatalf("waiting for %s to be %s: %v\n%+v", id, state, err, d.terminals())
		}
		list := d.terminals()
		if i := slices.IndexFunc(list, func(info terminal.Info) bool { return info.ID == id && info.State == state }); i >= 0 {
			return list[i]
		}
	}
}

func (d *dashboard) kill() {
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()
}

// A terminalViewer is at the browser's end of a terminal's WebSocket.
type terminalViewer struct {
	t      *testing.T
	id     string
	socket *websocket.Conn
	unread []byte
	total  int // bytes of output
}

func (d *dashboard) view(id string, cols, rows int) *terminalViewer {
	d.t.Helper()
	return &terminalViewer{t: d.t, id: id, socket: d.dial(fmt.Sprintf("/api/terminals/%s?cols=%d&rows=%d", id, cols, rows))}
}

// shell opens a terminal of a [newShellProject], and waits for its prompt.
func (d *dashboard) shell() *terminalViewer {
	d.t.Helper()
	viewer := d.view(d.start("POST /api/terminals", ""), 80, 24)
	viewer.await("ready> ")
	return viewer
}

func (v *terminalViewer) send(kind websocket.MessageType, message string) {
	v.t.Helper()
	if err := v.socket.Write(v.t.Context(), kind, []byte(message)); err != nil {
		v.t.Fatal(err)
	}
}

func (v *terminalViewer) enter(line string) { v.send(websocket.MessageBinary, line+"\r") }

// await reads through the next output that fits the pattern, and returns the
// pattern's groups. Text messages count as output.
func (v *terminalViewer) await(pattern string) []string {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.t.Context(), dashboardPatience)
	defer cancel()
	for want := regexp.MustCompile(pattern); ; {
		if at := want.FindIndex(v.unread); at != nil {
			groups := want.FindStringSubmatch(string(v.unread[at[0]:]))
			v.unread = v.unread[at[1]:]
			return groups
		}
		v.unread = v.unread[max(0, len(v.unread)-8<<10):]
		_, message, err := v.socket.Read(ctx)
		if err != nil {
			v.t.Fatalf("waiting for %s: %v\n%q", pattern, err, v.unread)
		}
		v.unread, v.total = append(v.unread, message...), v.total+len(message)
	}
}
