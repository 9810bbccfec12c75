package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// A talker is a project whose agent holds whatever conversation a test writes out.
type talker struct {
	*testkit.Project
	t       *testing.T
	model   string
	answers sync.Map // the JSON of an answer's blocks, by its request's file name
	files   int
}

// A talkTurn is one call. The result is that of the turn before's command.
type talkTurn struct{ prompt, result, answer, tool, command string }

func newTalker(t *testing.T) *talker {
	t.Helper()
	testkit.Need(t, "curl", "install curl")
	p := &talker{Project: testkit.NewProject(t), t: t, model: "claude-sonnet-4-5"}
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Model json.RawMessage }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		content, _ := p.answers.Load(r.Header.Get("Turn"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"type": "message", "role": "assistant", "model": %s, "content": %s,
			"stop_reason": "end_turn", "usage": {"input_tokens": 12000, "output_tokens": 340}}`, request.Model, content)
	}))
	t.Cleanup(provider.Close)
	p.Setenv("ANTHROPIC_BASE_URL", provider.URL)
	return p
}

// say returns a shell command that makes the calls of a conversation.
func (p *talker) say(turns ...talkTurn) string {
	type object = map[string]any
	var messages []object
	var names []string
	for i, turn := range turns {
		var asked, answered []object
		if turn.result != "" {
			asked = append(asked, object{"type": "tool_result", "tool_use_id": fmt.Sprint("use", i-1), "content": turn.result})
		}
		if turn.prompt != "" {
			asked = append(asked, object{"type": "text", "text": turn.prompt})
		}
		answered = append(answered, object{"type": "text", "text": cmp.Or(turn.answer, "Done.")})
		if turn.command != "" {
			answered = append(answered, object{"type": "tool_use", "id": fmt.Sprint("use", i), "name": cmp.Or(turn.tool, "Bash"), "input": object{"command": turn.command}})
		}
		messages = append(messages, object{"role": "user", "content": asked})
		p.files++
		name := fmt.Sprint(p.files)
		request := object{"model": p.model, "system": "You are a housekeeper.", "tools": []object{{"name": "Bash"}}, "messages": messages}
		p.WriteFile(filepath.Join(p.Temp, name), string(must(json.Marshal(request))(p.t)))
		p.answers.Store(name, must(json.Marshal(answered))(p.t))
		messages, names = append(messages, object{"role": "assistant", "content": answered}), append(names, name)
	}
	return fmt.Sprintf(`for n in %s; do curl -sf -o /dev/null -H "Turn: $n" -H Content-Type:application/json --data-binary @%s/$n "$ANTHROPIC_BASE_URL/v1/messages"; done`,
		strings.Join(names, " "), p.Temp)
}

// record records a shell command under a name, which may be empty, and returns the run's id.
func (p *talker) record(name, command string) string {
	p.t.Helper()
	if result := p.Run("record", "--name", name, "--", "sh", "-c", command); result.Code > 100 || result.Code == 2 {
		p.t.Fatal(result)
	}
	return p.newest()
}

func (p *talker) replay(name, run string) string {
	p.t.Helper()
	p.MustRun("replay", "--no-sandbox", "--in-place", "--yes", "--name", name, run)
	return p.newest()
}

func (p *talker) newest() string {
	p.t.Helper()
	return listedRuns(p.t, p.Project)[0].ID
}

// start records a command that lasts until the returned function is called.
func (p *talker) start(name, command string) (end func()) {
	p.t.Helper()
	agent := p.Command("record", "--name", name, "--", "sh", "-c", command+"; echo; cat")
	input, output := must(agent.StdinPipe())(p.t), must(agent.StdoutPipe())(p.t)
	if err := agent.Start(); err != nil {
		p.t.Fatal(err)
	}
	must(output.Read(make([]byte, 1)))(p.t)
	return func() {
		p.t.Helper()
		input.Close()
		if err := agent.Wait(); err != nil {
			p.t.Fatal(err)
		}
	}
}

func flakyTalk() []talkTurn {
	return []talkTurn{
		{prompt: "Fix the flaky test in store/gc_test.go", answer: "I will run it first.", command: "cd store\ngo test -run TestSweep"},
		{result: "--- FAIL: TestSweep\n    deadline exceeded", answer: "The sweep races with the writer.", command: "cat store/remove.go"},
		{result: "package store", answer: "Mended: the flaky test now waits for the writer."},
	}
}

// hostileText is markup, escape sequences and a change of direction, and hostileShown is how it must look.
const (
	hostileText  = hostileMarkup + "\x1b]52;c;aGk=\x07\x1b[2J\u009b\u202e"
	hostileShown = hostileMarkup + `\x1b]52;c;aGk=\x07\x1b[2J\u009b\u202e`
)

// recordHostile records a run that has hostileText wherever a run can have it.
func (p *talker) recordHostile(name, word string) string {
	p.t.Helper()
	text := word + " " + hostileText
	p.model = text
	program := filepath.Join(p.Temp, "<b>\x1b[2J")
	talk := p.say(talkTurn{prompt: text, answer: text, tool: text, command: text}, talkTurn{result: text})
	p.WriteFile(filepath.Join(p.Temp, "talk.sh"), talk+`; printf '%s\n' "$1" > "$2"`)
	p.MustRun("record", "--name", name+hostileMarkup, "--", linkToShell(p.t, program), filepath.Join(p.Temp, "talk.sh"), text, "<img src=x>\x1b[2J")
	return p.newest()
}

func linkToShell(t *testing.T, path string) string {
	if err := os.Symlink("/bin/sh", path); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	return path
}
