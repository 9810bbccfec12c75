//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// tainted follows a field's name with markup, a clipboard write, a switch of
// mode in 7 and in 8 bits, and a reversal of direction.
func tainted(field string) string { return field + "<b>\x1b]52;c;aGk=\a\x1b[?5h\u009b?5h\u202e" }

// spelt returns patterns for those fields as text, or as JSON.
func spelt(fields ...string) []string {
	for i, field := range fields {
		fields[i] = field + `(<b>|\\u003cb\\u003e)\\(x1b|u001b)`
	}
	return fields
}

func wantInert(t *testing.T, what, output string) {
	t.Helper()
	for _, live := range []string{"\x1b]52", "\x1b[?5h", "\u009b", "\u202e", "=\a"} {
		if at := strings.Index(output, live); at >= 0 {
			t.Errorf("%s lets %q through, after %q", what, live, output[max(at-60, 0):at])
		}
	}
}

// withTaintedRuns returns a project with a run that is tainted in every field,
// and its id. The newest run, named clean, is there to compare it with.
func withTaintedRuns(t *testing.T) (*testkit.Project, string) {
	fill := func(text string) string {
		return regexp.MustCompile(`@\w+`).ReplaceAllStringFunc(text, func(field string) string { return jsonText(tainted(field[1:])) })
	}
	answer := fill(`[{"type":"thinking","thinking":@thinking},{"type":"text","text":@answer},{"type":"tool_use","id":"t1","name":@tool,"input":{@key:@value}}]`)
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "tool_result") {
			http.Error(w, fill(`{"type":"error","error":{"message":@error}}`), http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, fill(`{"type":"message","model":@model,"stop_reason":"tool_use","content":`)+answer+"}")
	})
	agent := startPuppet(t, p, "record", "--", "sh", "-c", `echo "$0"; `+puppetScript, tainted("output"))
	opening := fill(`{"model":@model,"system":@system,"messages":[{"role":"user","content":@prompt}`)
	agent.post(messagesURL, opening+"]}")
	p.WriteFile("docs/"+tainted("file"), tainted("content")+"\n")
	agent.post(messagesURL, opening+`,{"role":"assistant","content":`+answer+
		fill(`},{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":@result}]}]}`))
	agent.wantEnd(0)
	id := firstRun(t, p).ID

	// A store from a clone can hold what playhead would never write.
	db := openDatabase(t, p)
	must(db.Exec(`UPDATE runs SET name = ?, verdict = ?, details = json_patch(details, ?)`, tainted("name"), tainted("verdict"), fill(`{
		"command":[@command],"agent":@agent,"agent_path":@path,"agent_version":@version,"workspace":@folder,"start_commit":@commit,
		"findings":[@finding],"problem":@problem,"hosts":[{"address":@host}],"edits":[{"call":1,"say":@say}]}`)))(t)
	must(db.Exec(`UPDATE calls SET origin = ?, match = ?`, tainted("origin"), tainted("match")))(t)

	if err := os.RemoveAll(filepath.Join(p.Dir, "docs")); err != nil {
		t.Fatal(err)
	}
	p.MustRun("record", "--name", "clean", "--", "true")
	return p, id
}

func TestRecordedTextStaysTextAtATerminal(t *testing.T) {
	t.Parallel()
	p, id := withTaintedRuns(t)
	for command, fields := range map[string]string{
		"runs":                         "name verdict agent",
		"show RUN":                     "name prompt command agent version path folder commit verdict host problem finding file model match answer error",
		"show RUN --call 1":            "origin model match system prompt thinking answer tool key value file",
		"show RUN --call 2":            "result error",
		"show RUN --call 1 --request":  "prompt",
		"show RUN --call 1 --response": "answer",
		"show RUN --output":            "output",
		"search aGk":                   "name prompt answer result",
		"diff clean RUN --full":        "name prompt answer tool file content verdict",
		"log docs":                     "name file answer",
		"log docs --patch":             "name file answer content",
		"restore RUN --dry-run":        "file",
		"runs --json":                  "name command",
		"show RUN --json":              "finding answer file",
		"search aGk --json":            "prompt",
		"diff clean RUN --json":        "file content",
		"log docs --json":              "file content",
	} {
		c := openConsole(t, p, 2000, 10, strings.Fields(strings.ReplaceAll(command, "RUN", id))...)
		c.end("")
		wantInert(t, command, c.raw.String())
		for _, pattern := range spelt(strings.Fields(fields)...) {
			if !regexp.MustCompile(pattern).MatchString(c.raw.String()) {
				t.Errorf("%s does not show %s:\n%.3000s", command, pattern, &c.raw)
			}
		}
	}

	c := openConsole(t, p, 400, 60, "tui")
	c.see(append(spelt("name", "prompt"), "1 of 2")...)
	c.press("j\r", spelt("name", "verdict", "agent", "problem", "tool", "value", "error")...)
	c.press("\r", append(spelt("model", "match", "system", "prompt", "say", "thinking", "answer", "tool", "key", "value", "result", "file", "content"), "· call 1")...)
	c.press("b", append(spelt("prompt"), "request bytes")...)
	c.press("qi", spelt("command", "version", "path", "folder", "commit", "host", "finding")...)
	c.press("qD", append(spelt("file", "content"), "all files")...)
	c.press("qf", append(spelt("model"), "> Say")...)
	c.press("\r", append(spelt("command"), "Fork run")...)
	c.press("n", "> Say")
	c.press("\x1b", "enter open")
	c.press("c\r", append(spelt("name", "tool"), "First divergence")...)
	c.press("\r", append(spelt("prompt", "answer"), `- A +\+ B`)...)
	c.press("qqqsaGk\r", append(spelt("answer", "result"), "Search: aGk")...)
	c.end("\x03")
	wantInert(t, "tui", c.raw.String())
}
