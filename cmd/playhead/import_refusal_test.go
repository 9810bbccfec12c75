package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// pasted runs a line as a person would paste it.
func pasted(p *testkit.Project, line string) (output string, code int) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	said, _ := cmd.CombinedOutput()
	return string(said), cmd.ProcessState.ExitCode()
}

// badCaptures returns a file for each message with which `import har` refuses one.
func badCaptures() map[string]string {
	sound := soundHAR()
	call := capturedEntry{url: capturedURL, request: capturedQuestion, answer: capturedAnswer("a")}
	bomb, keys, heavy := call, call, call
	bomb.answer = strings.Repeat(encoded("gzip", strings.Repeat(" ", 1<<20)), 2000)
	heavy.answer = strings.Repeat(encoded("gzip", strings.Repeat("\x01", 1<<20)), 30)
	for i := range 2000 {
		keys.requestHeader = append(keys.requestHeader, "X-Api-Key", fmt.Sprintf("key-%020d", i))
	}
	bad := map[string]string{
		"it is empty":                                     " \n",
		"it is cut off in line 2":                         sound[:12],
		"line 3 is not JSON":                              strings.Replace(sound, `"entries"`, "<<<<<<< HEAD", 1),
		"exceeded max depth":                              strings.Repeat("[", 1<<20),
		"but not a HAR file":                              `{"log":{"entries":7}}`,
		"`playhead import nock bad`":                      `[{"scope":"https://a.example"}]`,
		"`playhead import vcr bad`":                       `{"interactions":[]}`,
		"a cassette in YAML":                              "---\nhttp_interactions:\n- request:\n",
		"output_objects":                                  "\n<<<<<<-- cut here -->>>>>>\n\nnock('https://a.example')",
		"begins with a comment":                           "// mine\n" + sound,
		"it is a zip":                                     "PK\x03\x04",
		"it is compressed":                                encoded("gzip", sound),
		"HTML or XML":                                     "<!DOCTYPE html>",
		"git lfs pull":                                    "version https://git-lfs.github.com/spec/v1\n",
		"without a byte order mark":                       "{\x00\"\x00",
		"session file":                                    "2314:9:websocket;0:~",
		"it has no entries":                               harFile(),
		"its answer has no body":                          harFile(capturedEntry{url: capturedURL}),
		"it has no answer":                                strings.Replace(sound, `"status": 200`, `"status": 0`, 1),
		"not for a model provider":                        harFile(capturedEntry{url: "https://a.example/"}),
		"no method and URL":                               `{"log":{"entries":[1,null,{"request":[]}]}}`,
		"more than 100000 entries":                        `{"log":{"entries":[` + strings.Repeat("1,", 1<<20) + `1]}}`,
		"too many different credential":                   harFile(keys),
		"entry 2: its answer unpacks to more than 64 MiB": harFile(call, bomb),
	}
	if testkit.Full() {
		bad["unpacks to more than 1 GiB"] = harFile(slices.Repeat([]capturedEntry{heavy}, 40)...)
		large := call
		large.answer = strings.Repeat("a", 256<<20+1)
		bad["over the limit of 256 MiB"] = harFile(large)
	}
	return bad
}

func TestABadCaptureIsRefusedAndTheStoreIsUnchanged(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("sound", soundHAR())
	p.MustRun("import", "har", "sound", "--name", "taken")
	stored := func() string { return fmt.Sprint(packFiles(t, filepath.Join(p.Dir, ".playhead"))) }
	before := stored()
	refuse := func(arguments, message string) {
		t.Helper()
		line := "playhead import " + arguments
		if runtime.GOOS == "linux" && !strings.Contains(message, "GiB") && !strings.Contains(message, "256 MiB") { // those have to be read
			line = "ulimit -d 200000; " + line
		}
		if said, code := pasted(p, line); code != 2 || !strings.Contains(said, message) {
			t.Errorf("want a refusal with %q, got exit code %d: %.600s", message, code, said)
		}
		if stored() != before {
			t.Fatalf("the store changed with %q", message)
		}
	}
	for message, file := range badCaptures() {
		p.WriteFile("bad", file)
		refuse("har bad", message)
	}
	check(t, os.Truncate(filepath.Join(p.Dir, "bad"), 8<<30))
	refuse("har bad", "larger than 512 MiB")
	refuse("vcr - < /dev/zero", "not JSON")
	refuse("pcap sound", `"pcap" is no format`)
	refuse("nock sound", "it is a HAR file, and not a nock recording")
	refuse("har absent", "no such file")
	refuse("har .", "is a directory")
	refuse("har sound --name taken", "already named")
}

func TestTheCommandForAYAMLCassetteImportsIt(t *testing.T) {
	t.Parallel()
	needPython(t, "yaml")
	p := testkit.NewProject(t)
	body := base64.StdEncoding.EncodeToString([]byte(encoded("gzip", capturedAnswer("unpacked"))))
	for list, tag := range map[string]string{"interactions": "!!binary", "http_interactions": "!binary"} {
		p.WriteFile("it's.yaml", fmt.Sprintf("%s:\n- request:\n    method: post\n    uri: %s\n    body: '%s'\n"+
			"  response:\n    status: {code: 200}\n    body:\n      string: %s |\n        %s\n        %s\n  recorded_at: 2026-01-01 12:00:00\n",
			list, capturedURL, capturedQuestion, tag, body[:60], body[60:]))
		lines := strings.Split(strings.TrimSpace(p.Run("import", "vcr", "it's.yaml").Stderr), "\n")
		if said, code := pasted(p, lines[len(lines)-1]); code != 0 {
			t.Fatalf("%q: %s", lines, said)
		}
		wantEqual(t, "the calls", callFields(p, "last", "text"), `[["unpacked"]]`)
	}
}
