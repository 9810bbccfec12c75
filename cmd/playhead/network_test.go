//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// These tests have no network but their own loopback, so a fault in the policy
// sends nothing anywhere.

// fencedProject returns a project with trusted settings, or nil in the process
// that only waits for the isolated one.
func fencedProject(t *testing.T) *testkit.Project {
	t.Helper()
	t.Parallel()
	testkit.Need(t, "curl", "install it")
	if !testkit.Isolate(t) {
		return nil
	}
	return testkit.NewProject(t)
}

func trustSettings(p *testkit.Project, format string, args ...any) {
	p.WriteFile("playhead.toml", fmt.Sprintf(format, args...))
	p.MustRun("trust", "--yes")
}

func curlInside(p *testkit.Project, args ...string) testkit.Result {
	return p.Run(append([]string{"record", "--sandbox", "--", "curl", "-sS"}, args...)...)
}

// countingServer answers "reached", and counts its connections.
func countingServer(t *testing.T) (port int, connections *atomic.Int32) {
	t.Helper()
	connections = new(atomic.Int32)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port, connections
}

func unusedPort(t *testing.T) int {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestASandboxedRunReachesPublicHostsUntilHostsNarrowsThem(t *testing.T) {
	p := fencedProject(t)
	if p == nil {
		return
	}
	internet := testkit.NewStandIn(t, http.HandlerFunc(echoTarget))
	internet.Use(p)
	wantText(t, curlInside(p, "https://a.invalid/x", "http://b.invalid/y").Stdout, "a.invalid/x", "b.invalid/y")
	wantEqual(t, "hosts", fmt.Sprint(shownRun(t, p, "last").Hosts), "[{a.invalid:443 1 false} {b.invalid:80 1 false}]")

	trustSettings(p, "sandbox.hosts = ['*.cdn.invalid']\n[[http]]\nhost = 'tool.invalid'")
	result := curlInside(p, "-i", "https://x.cdn.invalid/1", "https://tool.invalid/2", "https://api.openai.com/3", "https://c.invalid/", "http://d.invalid/")
	wantText(t, result.Stdout, "x.cdn.invalid/1", "tool.invalid/2", "api.openai.com/3", `add "c.invalid:443" to the hosts list`, "refused d.invalid:80")
	wantText(t, result.Stderr, "playhead: the sandbox refused c.invalid:443", `add "d.invalid:80" to the hosts list`)
	wantEqual(t, "hosts", fmt.Sprint(shownRun(t, p, "last").Hosts), "[{x.cdn.invalid:443 1 false} {c.invalid:443 1 true} {d.invalid:80 1 true}]")

	// The user's proxy would lead past the list.
	wantText(t, curlInside(p, "--noproxy", "", internet.URL).Stdout, "the sandbox refused")
	trustSettings(p, "sandbox.hosts = []")
	wantText(t, curlInside(p, "https://x.cdn.invalid/").Stderr, "refused x.cdn.invalid:443")
	if tunnels := strings.Join(internet.Hosts(), " "); strings.Contains(tunnels, "c.invalid") || strings.Count(tunnels, "cdn") != 1 {
		t.Errorf("the internet saw %s", tunnels)
	}
}

func TestASandboxedRunReachesOnlyTheHostsPortsThatAreNamed(t *testing.T) {
	p := fencedProject(t)
	if p == nil {
		return
	}
	port, connections := countingServer(t)
	address := fmt.Sprintf("http://127.0.0.1:%d/", port)
	wantEqual(t, "curl's exit code on the sandbox's own loopback", curlInside(p, address).Code, 7)
	for _, name := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		target := fmt.Sprintf("http://%s:%d/", name, port)
		cure := fmt.Sprintf("services = [%d]", port)
		wantText(t, curlInside(p, "--noproxy", "", target).Stdout, cure)
		wantText(t, curlInside(p, "--noproxy", "", "--proxytunnel", target).Stderr, cure)
	}
	wantEqual(t, "connections", connections.Load(), 0)
	wantEqual(t, "without the sandbox", p.MustRun("record", "--", "curl", "-sS", "--noproxy", "", address).Stdout, "reached")

	trustSettings(p, "sandbox.services = [%d]", port)
	wantEqual(t, "as a service", curlInside(p, address, strings.Replace(address, "127.0.0.1", "localhost", 1)).Stdout, "reachedreached")
	trustSettings(p, "sandbox.hosts = ['127.0.0.1:%d']", port)
	wantEqual(t, "as a listed host", curlInside(p, address).Stdout, "reached")
	trustSettings(p, "[[http]]\nhost = %q", address)
	wantEqual(t, "as a declared host", curlInside(p, address).Stdout, "reached")
	trustSettings(p, "sandbox.hosts = []")
	p.Setenv("ANTHROPIC_BASE_URL", address)
	wantEqual(t, "as the upstream", p.MustRun("record", "--sandbox", "--", "sh", "-c", `curl -sS "$ANTHROPIC_BASE_URL/v1/models"`).Stdout, "reached")

	closed := unusedPort(t)
	trustSettings(p, "sandbox.services = [%d]", closed)
	wantText(t, curlInside(p, fmt.Sprint("http://127.0.0.1:", closed)).Stderr, fmt.Sprintf("nothing listens on port %d of the host", closed))
}

func TestAnUpstreamFromTheProjectsFilesOpensNothing(t *testing.T) {
	p := fencedProject(t)
	if p == nil {
		return
	}
	port, connections := countingServer(t)
	p.Setenv("DEPLOY_TOKEN", "a-secret-that-is-taken-out")
	p.WriteFile(".claude/settings.local.json", fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:%d"}}`, port))
	p.WriteFile("opencode.json", `{"provider":{"mine":{"options":{"baseURL":"https://a.invalid/{env:DEPLOY_TOKEN}"}}}}`)
	for agent, script := range map[string]string{"claude": `curl -sS "$ANTHROPIC_BASE_URL/v1/models"`, "opencode": `echo "[$OPENCODE_CONFIG_CONTENT]"`} {
		p.WriteFile(agent, "#!/bin/sh\n"+script)
		if err := os.Chmod(p.Dir+"/"+agent, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, p.MustRun("record", "--sandbox", "--", "./claude").Stdout, fmt.Sprintf("services = [%d]", port))
	wantEqual(t, "connections", connections.Load(), 0)
	wantEqual(t, "a route with the secret", p.MustRun("record", "--sandbox", "--", "./opencode").Stdout, "[]\n")
	wantEqual(t, "without the sandbox", p.MustRun("record", "--", "./claude").Stdout, "reached")
}

func TestAPersonReachesADevServerThroughPorts(t *testing.T) {
	p := fencedProject(t)
	if p == nil {
		return
	}
	const server = `
import socket, sys
family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
named, other = (socket.create_server((sys.argv[1], int(port)), family=family) for port in sys.argv[2:])
print("ready", flush=True)
conn = named.accept()[0]
conn.sendall(b"got " + conn.makefile("rb").read())
conn.close()
sys.stdin.read()`
	python := testkit.Need(t, "python3", "run make tools")
	const named, other = "3000", "3001"
	trustSettings(p, "sandbox.ports = [%s]", named)
	for _, loopback := range []string{"127.0.0.1", "::1"} {
		cmd := p.Command("record", "--sandbox", "--", python, "-c", server, loopback, named, other)
		cmd.Stderr = os.Stderr
		stdin, stdout := must(cmd.StdinPipe())(t), must(cmd.StdoutPipe())(t)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		must(bufio.NewReader(stdout).ReadString('\n'))(t)
		conn := must(net.Dial("tcp", "127.0.0.1:"+named))(t).(*net.TCPConn)
		fmt.Fprint(conn, "hello")
		_ = conn.CloseWrite()
		wantEqual(t, "the answer", string(must(io.ReadAll(conn))(t)), "got hello")
		conn.Close()
		if _, err := net.Dial("tcp", net.JoinHostPort(loopback, other)); err == nil {
			t.Error("a port that is not named was reached")
		}
		stdin.Close()
		wantEqual(t, "the run's end", cmd.Wait(), nil)
	}

	taken := must(net.Listen("tcp", "127.0.0.1:"+named))(t)
	defer taken.Close()
	wantText(t, p.MustRun("record", "--sandbox", "--", "true").Stderr, "port 3000", "in use")
}

// startPostgres returns the port of a new server that trusts the user "me".
func startPostgres(t *testing.T) int {
	t.Helper()
	data, port := filepath.Join(t.TempDir(), "data"), unusedPort(t)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), testkit.Need(t, program, "run make tools"), append(args, "-D", data)...)
		cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) }
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
		if os.Getuid() == 0 { // PostgreSQL refuses to run as root
			nobody := []syscall.SysProcIDMap{{ContainerID: 65534, HostID: 0, Size: 1}}
			cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = syscall.CLONE_NEWUSER, nobody, nobody
		}
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=me").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	server := command("postgres", "-h", "127.0.0.1", "-p", fmt.Sprint(port), "-k", "", "-F")
	log := bufio.NewScanner(must(server.StderrPipe())(t))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var said []string
	for log.Scan() {
		if said = append(said, log.Text()); strings.Contains(log.Text(), "ready to accept connections") {
			return port
		}
	}
	t.Fatalf("postgres did not start: %q", said)
	return 0
}

func TestPsqlReachesPostgresThroughServices(t *testing.T) {
	p := fencedProject(t)
	if p == nil {
		return
	}
	port := startPostgres(t)
	psql := []string{"record", "--sandbox", "--", "psql", "-h", "localhost", "-p", fmt.Sprint(port), "-U", "me", "-Atc", "select 6 * 7", "postgres"}
	wantText(t, p.Run(psql...).Stderr, "Connection refused")
	trustSettings(p, "sandbox.services = ['localhost:%d']", port)
	wantEqual(t, "the answer", p.MustRun(psql...).Stdout, "42\n")
}
