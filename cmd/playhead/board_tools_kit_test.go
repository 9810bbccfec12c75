//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// boardToolScript is an MCP client that calls one tool, and prints the response.
const boardToolScript = `#!/bin/sh
printf '%s\n' '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}' \
	'{"jsonrpc":"2.0","method":"notifications/initialized"}' \
	"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}" |
	playhead mcp board | tail -n 1
`

// personsBoard returns a project's board, and puts playhead and board-tool on its PATH.
func personsBoard(t *testing.T, p *testkit.Project) board.Board {
	t.Helper()
	bin := filepath.Join(filepath.Dir(p.Dir), "board-bin")
	p.WriteFile(bin+"/board-tool", boardToolScript)
	if os.Chmod(bin+"/board-tool", 0o755) != nil || os.Link(testkit.Binary(t), bin+"/playhead") != nil {
		t.Fatal("cannot fill", bin)
	}
	for _, pair := range p.Env {
		if name, path, _ := strings.Cut(pair, "="); name == "PATH" || name == "OWN_PATH" {
			defer p.Setenv(name, bin+":"+path)
		}
	}
	p.MustRun("note", "list") // which makes a store that is the user's own
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	t.Cleanup(func() { st.Close() })
	return must(board.AsPerson(st))(t)
}

// startBoardAgent starts a run whose agent is the test.
func startBoardAgent(t *testing.T, p *testkit.Project, flags ...string) *liveShell {
	s := (&keptProject{Project: p, t: t}).startShell(flags...)
	t.Cleanup(func() { s.end() })
	return s
}

func toolLine(name, arguments string) string {
	return fmt.Sprintf("board-tool %s '%s'", name, arguments)
}

// toolWords returns the words of a response, after "error: " if it is one.
func toolWords(response string) string {
	text := gjson.Get(response, "result.content.0.text")
	if !text.Exists() || gjson.Get(response, "result.isError").Bool() {
		return "error: " + text.Str + gjson.Get(response, "error.message").Str
	}
	return text.Str
}

// use calls a tool, which must succeed.
func (s *liveShell) use(name, arguments string) string {
	s.t.Helper()
	response := s.do(toolLine(name, arguments))
	if strings.HasPrefix(toolWords(response), "error: ") {
		s.t.Fatalf("%s %s failed: %s", name, arguments, response)
	}
	return toolWords(response)
}

func (s *liveShell) wantRefused(name, arguments, why string) {
	s.t.Helper()
	wantText(s.t, toolWords(s.do(toolLine(name, arguments))), "error: ", why)
}

// openTerminal opens a shell's terminal that is closed when the test ends.
func openTerminal(t *testing.T, p *testkit.Project, flags ...string) (opened sealing.Terminal) {
	t.Helper()
	t.Cleanup(func() { closeTerminals(t, p) })
	if err := json.Unmarshal([]byte(p.MustRun(append([]string{"terminals", "open", "--json"}, flags...)...).Stdout), &opened); err != nil {
		t.Fatal(err)
	}
	return opened
}
