package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// mcpBusyDay has each kind of message that the revisions with a handshake share.
const mcpBusyDay = `
	s>c {"jsonrpc":"2.0","id":0,"method":"roots/list"}
	c>s {"jsonrpc":"2.0","id":0,"result":{"roots":[]}}
	s>c {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}
	c>s { "id": #2, "method": "tools/call", "jsonrpc": "2.0", "x": 1, "params": {"name":"look","arguments":{"id":1,"q":"<é\u00e9>"},"_meta":{"progressToken":#20}} }
	s>c {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":#20,"progress":1.50}}
	s>c {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"messages":[],"maxTokens":5}}
	s>c {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"waiting"}}
	c>s {"jsonrpc":"2.0","id":1,"result":{"role":"assistant","content":{"type":"text","text":"hm"},"model":"m"}}
	s>c {"jsonrpc":"2.0","id":#2,"result":{"content":[{"type":"text","text":"one"}],"big":12345678901234567890}}
	c>s {"jsonrpc":"2.0","id":#3,"method":"tools/call","params":{"name":"buy","arguments":{"id":1}}}
	c>s {"jsonrpc":"2.0","id":#4,"method":"tools/call","params":{"name":"buy","arguments":{"id":1}}}
	s>c {"jsonrpc":"2.0","id":#4,"error":{"code":-32602,"message":"sold out","data":[1]}}
	s>c {"jsonrpc":"2.0","id":#3,"result":{"content":[],"isError":false}}
	c>s {"jsonrpc":"2.0","id":#5,"method":"tools/call","params":{"name":"buy","arguments":{"id":2},"_meta":{"progressToken":#50}}}
	s>c {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":#50,"progress":1}}
	c>s {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":#5}}
	c>s {"jsonrpc":"2.0","id":#6,"method":"ping"}
	s>c {"jsonrpc":"2.0","id":#6,"result":{}}
	c>s {"jsonrpc":"2.0","id":#7,"method":"resources/subscribe","params":{"uri":"shop://stock"}}
	s>c {"jsonrpc":"2.0","id":#7,"result":{}}
	s>c {"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":"shop://stock"}}
	c>s {"jsonrpc":"2.0","id":#8,"method":"resources/read","params":{"uri":"shop://stock"}}
	s>c {"jsonrpc":"2.0","id":#8,"result":{"contents":[{"uri":"shop://stock","text":"0"}]}}`

const mcpBatch = `
	c>s [{"jsonrpc":"2.0","id":#10,"method":"prompts/get","params":{"name":"greet"}},{"jsonrpc":"2.0","method":"notifications/roots/list_changed"},{"jsonrpc":"2.0","id":#11,"method":"tools/call","params":{"name":"look"}}]
	s>c [{"jsonrpc":"2.0","id":#10,"result":{"messages":[]}}, {"jsonrpc":"2.0","id":#11,"result":{"content":[]}}]`

const mcpMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","traceparent":#99}`

const mcpWithoutHandshake = `
	c>s {"jsonrpc":"2.0","id":#1,"method":"tools/call","params":{"name":"buy","arguments":{"id":1},` + mcpMeta + `}}
	s>c {"jsonrpc":"2.0","id":#1,"result":{"resultType":"input_required","inputRequests":{"sure":{"method":"elicitation/create"}},"requestState":"abc"}}
	c>s {"jsonrpc":"2.0","id":#2,"method":"tools/call","params":{"name":"buy","arguments":{"id":1},"inputResponses":{"sure":{"action":"accept"}},"requestState":"abc",` + mcpMeta + `}}
	s>c {"jsonrpc":"2.0","id":#2,"result":{"resultType":"complete","content":[]}}
	c>s {"jsonrpc":"2.0","id":#3,"method":"server/discover","params":{` + mcpMeta + `}}
	s>c {"jsonrpc":"2.0","id":#3,"result":{"resultType":"complete","supportedVersions":["2026-07-28"]}}
	c>s {"jsonrpc":"2.0","id":#4,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + mcpMeta + `}}
	s>c {"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":#4}}}
	c>s {"jsonrpc":"2.0","id":#5,"method":"tools/list","params":{` + mcpMeta + `}}
	s>c {"jsonrpc":"2.0","id":#5,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"private"}}
	s>c {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":#4}}}`

func TestMCPPassesEachRevisionUnchangedAndReplaysItWithoutTheServer(t *testing.T) {
	t.Parallel()
	for version, script := range map[string]string{
		"2024-11-05": mcpHandshake("2024-11-05") + mcpBusyDay,
		"2025-03-26": mcpHandshake("2025-03-26") + mcpBusyDay + mcpBatch,
		"2025-06-18": mcpHandshake("2025-06-18") + mcpBusyDay,
		"2025-11-25": mcpHandshake("2025-11-25") + mcpBusyDay,
		"2026-07-28": mcpWithoutHandshake,
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			p := recordMCP(t, script)
			for _, run := range []string{firstRun(t, p).ID, "last"} { // a replay is as good a recording
				agent := startPuppet(t, p, "replay", run, "--strict")
				pair := agent.mcp(p)
				pair.play(withoutServer(script))
				pair.end()
				agent.wantEnd(0, "identical")
			}
		})
	}
}

func TestMCPPassesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long ", 400_000)
	call := `
		c>s {"jsonrpc":"2.0","id":#1,"method":"tools/call","params":{"name":"look","arguments":{"q":"` + "\xff" + `"}}}` + "\r" + `
		s>c {"jsonrpc":"2.0","id":#1,"result":{"content":[{"type":"text","text":"` + long + `"}]}}`
	p := testkit.NewProject(t)
	agent := recordPuppet(t, p)
	pair := agent.mcp(p)
	pair.play("c>s not JSON\ns>c Listening\nc>s \nc>s []\nc>s 7\ns>c null\n" + `s>c {"id":"unknown","result":1}` + call)
	pair.end()
	agent.wantEnd(0)

	agent = replayPuppet(t, p)
	pair = agent.mcp(p)
	pair.play(`c> {"id":1,"method":"tools/call","params":{"name":"buy","arguments":NaN}}
		>c {"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"playhead: a replay passes on only JSON-RPC"}}` + withoutServer(call))
	pair.end()
	agent.wantEnd(0, "identical")
}

func mcpCall(id int, tool, arguments, text string) string {
	return fmt.Sprintf(`
		c>s {"jsonrpc":"2.0","id":#%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}
		s>c {"jsonrpc":"2.0","id":#%[1]d,"result":{"content":[{"type":"text","text":%[4]q}]}}`, id, tool, arguments, text)
}

func TestMCPCallsAreReplayedByNameAndArguments(t *testing.T) {
	t.Parallel()
	handshake := mcpHandshake("2025-11-25")
	p := recordMCP(t, handshake+mcpCall(2, "look", `{"id":1,"b":2}`, "first")+mcpCall(3, "look", `{"id":2,"b":2}`, "second"))
	agent := replayPuppet(t, p)
	pair := agent.mcp(p)
	pair.play(withoutServer(handshake + handshake + mcpCall(8, "look", `{"b": 2, "id": 2}`, "second") + mcpCall(9, "look", `{"b":2,"id":1}`, "first")))
	pair.end()
	agent.wantEnd(0, "identical")
}

// mcpLateStart is what a server hears that is first needed after the handshake.
const mcpLateStart = `
	>s {"jsonrpc":"2.0","id":"playhead-setup-0","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":#1}}}
	s> {"jsonrpc":"2.0","id":"playhead-setup-0","result":{}}
	>s {"jsonrpc":"2.0","method":"notifications/initialized"}`

// startingTheServer returns a call's script with the late start in it.
func startingTheServer(call string) string {
	request, response, _ := strings.Cut(strings.TrimSpace(call), "\n")
	return "\n" + withoutServer(request) + mcpLateStart + "\n" + request[1:] + "\n" + response
}

func (m *mcpPair) wantBlocked(tool string) {
	m.t.Helper()
	m.play(`c> {"jsonrpc":"2.0","id":70,"method":"tools/call","params":{"name":"` + tool + `","arguments":{"new":true}}}`)
	wantText(m.t, m.forClient.next(m.t), `"id":70`, `"isError":true`, "blocked the call to shop/"+tool)
}

func TestMCPReplayRunsAnUnrecordedReadAndBlocksAWrite(t *testing.T) {
	t.Parallel()
	handshake := mcpHandshake("2025-11-25")
	p := recordMCP(t, handshake+mcpCall(2, "buy", `{}`, "bought"))
	agent := replayPuppet(t, p)
	pair := agent.mcp(p)
	pair.play(withoutServer(handshake))
	pair.wantBlocked("buy")
	pair.wantBlocked("unlisted")
	pair.play(startingTheServer(mcpCall(3, "look", `{}`, "live")) + withoutServer(mcpCall(4, "buy", `{}`, "bought")))
	// The running server gets only the part of a batch that may run.
	pair.play(`c> [{"id":5,"method":"tools/call","params":{"name":"buy"}},{"id":6,"method":"tools/call","params":{"name":"look"}}]
		>s {"id":6,"method":"tools/call","params":{"name":"look"}}
		s> {"id":6,"result":"live"}`)
	wantText(t, pair.forClient.next(t), `[{`, `"id":5`, "blocked the call to shop/buy", `{"id":6,"result":"live"}`)
	pair.end()
	agent.wantEnd(1, "diverged", "ran live, as it only reads")

	agent = replayPuppet(t, p, "--writes", "allow")
	pair = agent.mcp(p)
	pair.play(withoutServer(handshake) + startingTheServer(mcpCall(3, "buy", `{"new":true}`, "live")))
	pair.end()
	agent.wantEnd(1, "diverged")
}

func TestMCPForkStartsTheServerAtItsPoint(t *testing.T) {
	t.Parallel()
	before := mcpHandshake("2025-11-25") + mcpCall(2, "buy", `{}`, "bought")
	p := recordMCP(t, before+mcpCall(3, "look", `{}`, "old"))
	agent := startPuppet(t, p, "fork", "last", "--at", "4")
	pair := agent.mcp(p)
	pair.play(withoutServer(before) + startingTheServer(mcpCall(3, "look", `{}`, "new")))
	pair.wantBlocked("buy")
	pair.end()
	agent.wantEnd(0)
}

func TestMCPReplayOutlivesAServerThatTheClientKilledOnLeaving(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	const client = `{ echo '{"id":1,"method":"tools/list"}'; read line <turn; [ "$PLAYHEAD_KIND" = record ] || echo '{"id":2,"method":"tools/list"}'; } |
		{ "$0" mcp -- sh -c 'read l; echo "{\"id\":1,\"result\":7}"; kill $$'; [ "$PLAYHEAD_KIND" != record ] || echo >turn; } |
		{ head -1; [ "$PLAYHEAD_KIND" = record ] || echo >turn; cat; }`
	p.MustRun("record", "--", "sh", "-c", "mkfifo turn; "+client+"; rm turn", testkit.Binary(t))
	wantText(t, p.MustRun("replay", "last").Stdout, `{"id":2,"jsonrpc":"2.0","result":7}`)
	wantEqual(t, "the number of recorded calls", len(shownRun(t, p, firstRun(t, p).ID).Calls), 1)
}

func TestMCPReplayGoesOnWhenAMissingServerIsNeeded(t *testing.T) {
	t.Parallel()
	p := recordMCP(t, mcpHandshake("2025-11-25")+mcpCall(2, "look", `{}`, "seen"))
	for reason, command := range map[string][]string{"not found": {"no-such-server"}, "exited with 3": {"sh", "-c", "exit 3"}, "not configured here": nil} {
		agent := replayPuppet(t, p)
		cmd := p.Command(append([]string{"mcp", "--name", "shop", "--"}, command...)...)
		cmd.Stdin = strings.NewReader(`{"id":1,"method":"initialize"}
			{"id":2,"method":"resources/read"}
			{"id":3,"method":"tools/call","params":{"name":"look","arguments":{}}}`)
		wantText(t, string(must(cmd.Output())(t)), "the server shop cannot be had", reason, `"text":"seen"`)
		agent.wantEnd(1, "diverged")
	}
}

func TestMCPEndsAsItsServerDoes(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	const client = `{ echo '{"id":1,"method":"tools/call","params":{"name":"crash"}}'; while [ ! -e "$1" ]; do sleep 0.02; done; } |
		{ "$0" mcp -- ./server; echo "exit $?"; touch "$1"; }; rm "$1"`
	p.WriteFile("server", "#!/bin/sh\nread request; echo last words >&2; exit 7\n")
	if err := os.Chmod(filepath.Join(p.Dir, "server"), 0o755); err != nil {
		t.Fatal(err)
	}
	recorded := p.MustRun("record", "--", "sh", "-c", client, testkit.Binary(t), "gone")
	wantText(t, recorded.Stdout+recorded.Stderr, "exit 7", "last words")
	replayed := p.MustRun("replay", "last")
	if wantText(t, replayed.Stdout, "exit 7"); strings.Contains(replayed.Stderr, "last words") {
		t.Errorf("the server was started: %v", replayed)
	}

	agent := recordPuppet(t, p)
	pair := agent.mcp(p)
	pair.play("c>s ready")
	_ = pair.cmd.Process.Signal(syscall.SIGTERM)
	wantEqual(t, "the rest for the server", pair.forServer.next(t), "")
	pair.asServer.Close()
	_ = pair.cmd.Wait()
	wantEqual(t, "the exit code", pair.cmd.ProcessState.ExitCode(), 128+int(syscall.SIGTERM))

	for _, env := range [][]string{nil, {"PLAYHEAD_DIR=nowhere"}} { // in a run, and outside
		cmd := p.Command("mcp", "--", "no-such-server")
		cmd.Env = slices.Concat(cmd.Env, env)
		said, _ := cmd.CombinedOutput()
		wantEqual(t, "the exit code", cmd.ProcessState.ExitCode(), 127)
		wantText(t, string(said), `cannot start "no-such-server"`)
	}
	wantEqual(t, "the exit code without a command", p.Run("mcp").Code, 2)
	agent.wantEnd(0)
}

func TestMCPWrappedTwiceIsRecordedOnce(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	const client = `echo '{"id":1,"method":"tools/call","params":{"name":"x"}}' | "$0" mcp -- "$0" mcp -- sh -c 'read l; echo "{\"id\":1,\"result\":7}"'`
	wantText(t, p.MustRun("record", "--", "sh", "-c", client, testkit.Binary(t)).Stdout, `"result":7`)
	wantEqual(t, "the number of calls", len(shownRun(t, p, "last").Calls), 1)
	wantText(t, p.MustRun("replay", "last").Stdout, `"result":7`)
}

func TestMCPServersThatGoUnrecordedAreNamed(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("claude", "#!/bin/sh\n")
	if err := os.Chmod(filepath.Join(p.Dir, "claude"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.WriteFile("playhead.toml", "[[http]]\nhost = \"known.example.com\"\n")
	p.WriteFile(filepath.Join(p.Home, ".claude.json"), `{"mcpServers": {"fine": {"command": "true"},
		"declared": {"type": "http", "url": "https://known.example.com/mcp"},
		"far": {"type": "http", "url": "https://far.example.com/mcp?key=hush"},
		"old": {"type": "sse", "url": "https://known.example.com/sse"}}}`)
	said := p.MustRun("record", "--", "./claude").Stderr
	wantText(t, said, `"far" is not wrapped`, `[[http]] host = "far.example.com"`, `"old" is not wrapped`, "its transport, sse,")
	if strings.Count(said, "is not wrapped") != 2 || strings.Contains(said, "hush") {
		t.Errorf("it says too much:\n%s", said)
	}
}
