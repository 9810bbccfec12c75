package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// newClientProject returns a project with the programs of a testdata folder,
// which can import the pinned npm packages.
func newClientProject(t *testing.T, folder string) *testkit.Project {
	t.Helper()
	p := testkit.NewProject(t)
	if err := os.CopyFS(p.Dir, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(npmPackages(t), filepath.Join(p.Dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return p
}

func npmPackages(t *testing.T) string {
	return filepath.Join(testkit.Root(t), ".tools", "node_modules")
}

func needNode(t *testing.T, packages ...string) {
	t.Helper()
	testkit.Need(t, "node", "install Node.js")
	for _, name := range packages {
		if _, err := os.Stat(filepath.Join(npmPackages(t), name)); err != nil {
			testkit.Unavailable(t, name+" is not installed: run `make tools`")
		}
	}
}

func needPython(t *testing.T, packages ...string) {
	t.Helper()
	python := testkit.Need(t, "python3", "run `make tools`")
	const findAll = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if exec.Command(python, append([]string{"-c", findAll}, packages...)...).Run() != nil {
		testkit.Unavailable(t, fmt.Sprintf("Python lacks one of %v: run `make tools`", packages))
	}
}

func lastRunDetail(t *testing.T, p *testkit.Project) view.Detail {
	t.Helper()
	var run view.Detail
	if err := json.Unmarshal([]byte(p.MustRun("show", "last", "--json").Stdout), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

// newListedProject declares a wildcard host, and serves it behind a stand-in.
func newListedProject(t *testing.T) *testkit.Project {
	t.Helper()
	p := newClientProject(t, "capture")
	p.WriteFile("playhead.toml", "[[http]]\nhost = \"*.listed.invalid\"\n")
	testkit.NewStandIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Playhead-Upstream") != "" {
			t.Errorf("the upstream header reached %s", r.Host)
		}
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case "/endless":
			fmt.Fprint(w, "first")
			http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s %s %s", r.Method, r.URL.RequestURI(), r.Host, body)
		}
	})).Use(p)
	return p
}

func TestCaptureRecordsEachRequestOnceAndUnchanged(t *testing.T) {
	needNode(t, "undici", "node-fetch", "https-proxy-agent")
	needPython(t, "aiohttp")
	if !testkit.Isolate(t) {
		return
	}
	for command, calls := range map[string]int{
		"node clients.mjs fetch":      3,
		"node clients.mjs redirect":   3,
		"node clients.mjs abort":      1,
		"node clients.mjs https":      5,
		"node clients.mjs http2":      2,
		"node clients.mjs worker":     1,
		"node clients.mjs packages":   3,
		"node clients.mjs proxied":    2,
		"node clients.mjs mocked":     0,
		"python3 clients.py direct":   3,
		"python3 clients.py redirect": 1,
		"python3 clients.py proxied":  1,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := newListedProject(t)
			p.MustRun(append([]string{"record", "--"}, strings.Fields(command)...)...)
			if run := lastRunDetail(t, p); len(run.Calls) != calls || len(run.Hosts) != 0 {
				t.Errorf("%d calls and the hosts %v, want %d calls and no hosts", len(run.Calls), run.Hosts, calls)
			}
		})
	}
}

func TestCaptureGuardsDirectSockets(t *testing.T) {
	needNode(t)
	needPython(t, "aiohttp")
	if !testkit.Isolate(t) {
		return
	}
	for command, addresses := range map[string][]string{
		"node sockets.mjs":   {"socket.invalid:5432", "tls.invalid:993", "client.invalid:443", "api.listed.invalid:443"},
		"python3 sockets.py": {"socket.invalid:5432", "tls.invalid:993", "client.invalid:443"},
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := newListedProject(t)
			check := func(blocked bool, args ...string) {
				t.Helper()
				result := p.MustRun(args...)
				failures := strings.Split(strings.TrimSpace(result.Stdout), "\n")
				if len(failures) != len(addresses) {
					t.Fatalf("%v: %v", args, result)
				}
				var want []trace.Host
				for i, address := range addresses {
					want = append(want, trace.Host{Address: address, Connections: 1, Blocked: blocked})
					if refused := strings.Contains(failures[i], address) && strings.Contains(failures[i], "--guard warn"); refused != blocked {
						t.Errorf("%v: %s failed with %q", args, address, failures[i])
					}
				}
				if hosts := lastRunDetail(t, p).Hosts; !slices.Equal(hosts, want) {
					t.Errorf("%v: the hosts are %v, want %v", args, hosts, want)
				}
			}
			check(false, append([]string{"record", "--name", "sockets", "--"}, strings.Fields(command)...)...)
			check(false, "replay", "sockets", "--guard", "warn")
			check(true, "replay", "sockets")
		})
	}
}

func TestCaptureLivesBesideTheUsersSetup(t *testing.T) {
	needNode(t)
	needPython(t, "aiohttp")
	if !testkit.Isolate(t) {
		return
	}
	const both = "node clients.mjs https && python3 clients.py direct"
	const bothCalls = 8
	const isPatched = `node -p 'String(require("tls").connect).includes("dialSidecar")'; ` +
		`python3 -c 'import socket; print("playhead" in socket.getaddrinfo.__module__)'`

	t.Run("their own preloads run, under an awkward path", func(t *testing.T) {
		p := newListedProject(t)
		temp := filepath.Join(p.Temp, `a "b" c`)
		p.WriteFile(filepath.Join(temp, "package.json"), `{"type": "module"}`)
		p.WriteFile("own/preload.cjs", `console.log("node")`)
		p.WriteFile("own/sitecustomize.py", `print("python")`)
		p.Setenv("TMPDIR", temp)
		p.Setenv("NODE_OPTIONS", "--require ./own/preload.cjs")
		p.Setenv("PYTHONPATH", "own")
		result := p.MustRun("record", "--", "sh", "-c", both)
		if calls := len(lastRunDetail(t, p).Calls); result.Stdout != "node\npython\n" || calls != bothCalls {
			t.Errorf("%d calls: %v", calls, result)
		}
	})
	t.Run("a run inside a run is recorded by both", func(t *testing.T) {
		p := newListedProject(t)
		p.MustRun("record", "--", "playhead", "record", "--", "sh", "-c", both)
		var runs []view.Run
		if err := json.Unmarshal([]byte(p.MustRun("runs", "--json").Stdout), &runs); err != nil {
			t.Fatal(err)
		}
		if len(runs) != 2 || runs[0].CallCount != bothCalls || runs[1].CallCount != bothCalls {
			t.Errorf("the runs are %+v", runs)
		}
	})
	t.Run("nothing is patched outside the run", func(t *testing.T) {
		p := newListedProject(t)
		for prelude, want := range map[string]string{
			"":                                    "true\nTrue\n",
			"unset PLAYHEAD_URL; ":                "false\nFalse\n",
			"export PLAYHEAD_CAPTURE=off; ":       "false\nFalse\n",
			`rm "$TMPDIR"/*/capture/settings && `: "false\nFalse\n",
		} {
			if result := p.MustRun("record", "--", "sh", "-c", prelude+isPatched); result.Stdout != want {
				t.Errorf("after %q: %v", prelude, result)
			}
		}
	})
	t.Run("OPENAI_BASE_URL gives way to Azure, unless it leads to their own", func(t *testing.T) {
		p := testkit.NewProject(t)
		for _, step := range [][3]string{
			{"CASE", "plain", "true\n"},
			{"AZURE_OPENAI_API_KEY", "key", "false\n"},
			{"OPENAI_BASE_URL", "https://gateway.invalid/v1", "true\n"},
		} {
			p.Setenv(step[0], step[1])
			if result := p.MustRun("record", "--", "node", "-p", `"OPENAI_BASE_URL" in process.env`); result.Stdout != step[2] {
				t.Errorf("with %s too: %v", step[0], result)
			}
		}
	})
	t.Run("a process carries on when the run's folder goes", func(t *testing.T) {
		p := newListedProject(t)
		p.MustRun("record", "--", "python3", "-c", `import os; os.system('rm -r "$TMPDIR"/*/capture'); import aiohttp`)
		p.MustRun("record", "--", "node", "-e", `child_process.execSync('rm -r "$TMPDIR"/*/capture');
			net.connect(80, "gone.invalid").on("error", () => {})`)
	})
}
