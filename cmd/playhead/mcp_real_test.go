//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// installMCPServer returns a script outside the project that starts one of the MCP project's
// servers. What that hears and says is added to the script's path with .in and .out.
func installMCPServer(t *testing.T, p *testkit.Project, name string) string {
	script := filepath.Join(p.Home, "servers", name)
	p.WriteFile(script, fmt.Sprintf("#!/bin/sh\ntee -a \"$0.in\" | %q \"$@\" | tee -a \"$0.out\"\n", testkit.Need(t, "mcp-server-"+name, "run `make tools`")))
	if err := os.Chmod(script, 0o755); err != nil {
		t.Fatal(err)
	}
	return script
}

// withoutPlayhead runs a command in the project, and returns its output.
func withoutPlayhead(t *testing.T, p *testkit.Project, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, args[0], "run `make tools`"), args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.Dir, p.Env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

func officialClient(t *testing.T, p *testkit.Project, job string) []string {
	p.Setenv("NODE_PATH", must(filepath.EvalSymlinks(filepath.Join(testkit.Root(t), ".tools", "node_modules")))(t))
	return []string{"node", must(filepath.Abs("testdata/mcp/client.cjs"))(t), job}
}

func wantSameMessages(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(strings.TrimSpace(got), "\n"), strings.Split(strings.TrimSpace(want), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if !sameJSON(gotLines[i], wantLines[i]) {
			t.Fatalf("message %d is\n%.600s\nwant\n%.600s", i+1, gotLines[i], wantLines[i])
		}
	}
	wantEqual(t, "the number of messages", len(gotLines), len(wantLines))
}

func TestMCPProjectsServersSayTheSameThroughTheWrapperAndReplayWhenAbsent(t *testing.T) {
	t.Parallel()
	for name, server := range map[string]struct {
		argument string
		has      []string
	}{
		"everything": {"stdio", []string{"roots/list", "sampling/createMessage", "elicitation/create", "notifications/progress", "notifications/cancelled", "list_changed"}},
		"filesystem": {".", []string{`{"onDisk":"second\n"}`, "ENOENT"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t)
			client, script := officialClient(t, p, name), installMCPServer(t, p, name)
			direct := withoutPlayhead(t, p, append(client, script, server.argument)...)
			wantText(t, direct, server.has...)
			heard := p.ReadFile(script + ".in")
			_ = os.Remove(filepath.Join(p.Dir, "note.txt"))

			recorded := p.MustRun(slices.Concat([]string{"record", "--"}, client, []string{testkit.Binary(t), "mcp", "--", script, server.argument})...)
			wantEqual(t, "what the client saw", recorded.Stdout, direct)
			wantEqual(t, "what the server heard", strings.TrimPrefix(p.ReadFile(script+".in"), heard), heard)

			if err := os.RemoveAll(filepath.Dir(script)); err != nil {
				t.Fatal(err)
			}
			replayed := p.MustRun("replay", "--strict", "last")
			wantSameMessages(t, replayed.Stdout, direct)
			wantText(t, replayed.Stderr, "identical")
		})
	}
}

// everythingURL is where [serveEverything] listens.
const everythingURL = "http://127.0.0.1:3001/mcp"

// serveEverything starts that server over HTTP, and declares its host. It listens on every
// address, and on a port that must be free, so the test must be isolated.
func serveEverything(t *testing.T, p *testkit.Project) (stop func()) {
	const address = "127.0.0.1:3001"
	ctx, kill := context.WithCancel(t.Context())
	t.Cleanup(kill)
	server := exec.CommandContext(ctx, testkit.Need(t, "mcp-server-everything", "run `make tools`"), "streamableHttp")
	server.Env = p.Env
	log := bufio.NewScanner(must(server.StderrPipe())(t))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	for log.Scan() {
		if strings.Contains(log.Text(), "listening") {
			break
		}
	}
	p.WriteFile("playhead.toml", fmt.Sprintf("[[http]]\nhost = \"http://%s\"\n", address))
	return func() {
		kill()
		_ = server.Wait()
		if conn, err := net.Dial("tcp", address); err == nil {
			t.Fatalf("the server is still there, at %v", conn.RemoteAddr())
		}
	}
}

func TestMCPProjectsServerOverHTTPSaysTheSameAndReplaysWhenAbsent(t *testing.T) {
	t.Parallel()
	if !testkit.Isolate(t) {
		return
	}
	p := testkit.NewProject(t)
	stop := serveEverything(t, p)
	client := append(officialClient(t, p, "everything"), everythingURL)
	direct := withoutPlayhead(t, p, client...)
	wantEqual(t, "what the client saw", p.MustRun(append([]string{"record", "--"}, client...)...).Stdout, direct)
	stop()
	replayed := p.MustRun("replay", "--strict", "last")
	wantSameMessages(t, replayed.Stdout, direct)
	wantText(t, replayed.Stderr, "identical")
}

// mcpHome gives an agent's file of servers, and its name for a server's tool.
func mcpHome(agent realAgent, everything, filesystem string) (path, text, toolName string) {
	servers := fmt.Sprintf(`"mcpServers": {"ev": {"command": %q}, "fs": {"command": %q, "args": ["."]}}`, everything, filesystem)
	extend := func(path, more string) string { return strings.Replace(agent.config[path], "{", "{"+more+",", 1) }
	switch agent.program {
	case "claude":
		return ".claude.json", `{"hasCompletedOnboarding": true, ` + servers + `}`, "mcp__%s__%s"
	case "gemini":
		return ".gemini/settings.json", extend(".gemini/settings.json", servers), "mcp_%s_%s"
	case "codex":
		path = ".codex/config.toml"
		return path, agent.config[path] + fmt.Sprintf("[mcp_servers.ev]\ncommand = %q\nrequired = true\n[mcp_servers.fs]\ncommand = %q\nargs = [\".\"]\nrequired = true\n", everything, filesystem), ""
	}
	path = ".config/opencode/opencode.json"
	return path, extend(path, fmt.Sprintf(`"mcp": {"ev": {"type": "local", "command": [%q]}, "fs": {"type": "local", "command": [%q, "."]}}`, everything, filesystem)), "%s_%s"
}

func TestMCPServersOfRealAgentsAreWrappedAndReplayWhenAbsent(t *testing.T) {
	t.Parallel()
	forClaudeOrAllAgents(t, recordAndReplayWithMCPServers)
}

func recordAndReplayWithMCPServers(t *testing.T, agent realAgent) {
	job := newGreetingJob(t, agent)
	scripts := []string{installMCPServer(t, job.Project, "everything"), installMCPServer(t, job.Project, "filesystem")}
	path, settings, toolName := mcpHome(agent, scripts[0], scripts[1])
	job.writeHome(map[string]string{path: settings})
	step := func(server, tool string, arguments map[string]any) scripted.Step {
		if toolName == "" { // Codex's model calls tools from JavaScript
			return scripted.Step{Tool: "exec", Arguments: map[string]any{"input": fmt.Sprintf("text(await tools.mcp__%s__%s(%s))", server, tool, jsonText(arguments))}}
		}
		return scripted.Step{Tool: fmt.Sprintf(toolName, server, tool), Arguments: arguments}
	}
	job.model.Script.Steps = []scripted.Step{
		step("ev", "echo", map[string]any{"message": "anybody there"}),
		step("fs", "write_file", map[string]any{"path": "hello.txt", "content": "by the server\n"}),
		{Command: "cat hello.txt"},
	}
	command := append([]string{agent.program}, agent.headless...)
	var direct []string
	if agent.program == "claude" {
		withoutPlayhead(t, job.Project, command...)
		direct = takeMCPLogs(t, job.Project, scripts)
		_ = os.Remove(filepath.Join(job.Dir, "hello.txt"))
	}

	job.MustRun(append([]string{"record", "--name", "job", "--"}, command...)...)
	wantEqual(t, "hello.txt", job.ReadFile("hello.txt"), "by the server\n")
	wantText(t, storedText(t, job.Project), "mcp://ev", "mcp://fs", "Echo: anybody there")
	if wrapped := takeMCPLogs(t, job.Project, scripts); direct != nil {
		wantEqual(t, "the servers' messages", strings.Join(wrapped, "\n"), strings.Join(direct, "\n"))
	}
	if now := job.ReadFile(filepath.Join(job.Home, path)); strings.Contains(now, "playhead\"") || !strings.Contains(now, scripts[0]) {
		t.Errorf("~/%s has become:\n%s", path, now)
	}

	job.stopProvider()
	if err := os.RemoveAll(filepath.Dir(scripts[0])); err != nil {
		t.Fatal(err)
	}
	wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")
	// As on a colleague's machine, where the agent has not even heard of them.
	_ = os.Remove(filepath.Join(job.Home, path))
	job.writeHome(agent.config)
	wantText(t, job.MustRun("replay", "job").Stderr, "identical")
}

// takeMCPLogs returns the distinct messages that the servers heard and said. It leaves out the ids, and
// the order, since an agent lists tools as often as it is told of a change, and while it starts other work.
func takeMCPLogs(t *testing.T, p *testkit.Project, scripts []string) (messages []string) {
	varying := regexp.MustCompile(`toolu_\w+|"progressToken":\d+`)
	for _, script := range scripts {
		for _, log := range []string{script + ".in", script + ".out"} {
			for line := range strings.Lines(p.ReadFile(log)) {
				var message map[string]any
				if err := json.Unmarshal([]byte(line), &message); err != nil {
					t.Fatal(err)
				}
				// The server asks for roots by a timer, and a quick job may be over by then.
				if !strings.Contains(strings.ToLower(line), "roots") || gjson.Get(line, "result.tools").Exists() || message["method"] == "initialize" {
					delete(message, "id")
					messages = append(messages, filepath.Base(log)+" "+varying.ReplaceAllString(jsonText(message), ""))
				}
			}
			_ = os.Remove(log)
		}
	}
	slices.Sort(messages)
	return slices.Compact(messages)
}
