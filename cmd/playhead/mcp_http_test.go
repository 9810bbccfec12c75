package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/testkit"
)

const (
	shopURL = "https://shop.example.com/mcp"
	shopKey = "made-up-key-for-the-shop-0123456789"
)

// A shop is an MCP server that answers in plain JSON, and keeps sessions.
type shop struct {
	mu       sync.Mutex
	sessions int
	heard    []string
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	method := request.Get("method").Str
	s.heard = append(s.heard, strings.TrimSpace(method+" "+request.Get("params.name").Str))
	var result string
	switch {
	case r.Header.Get("Authorization") == "":
		w.Header().Set("WWW-Authenticate", `Bearer realm="shop"`)
		http.Error(w, "log in first", http.StatusUnauthorized)
		return
	case method == "initialize":
		s.sessions++
		result = `{"protocolVersion":"2025-11-25"}`
	case r.Header.Get("Mcp-Session-Id") != fmt.Sprint("session-", s.sessions):
		http.Error(w, "no such session", http.StatusNotFound)
		return
	case !request.Get("id").Exists():
		w.WriteHeader(http.StatusAccepted)
		return
	case method == "tools/list":
		result = `{"tools":[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"buy"}]}`
	default:
		result = fmt.Sprintf(`{"session":%d,"key":%q}`, s.sessions, r.Header.Get("Authorization"))
	}
	w.Header().Set("Mcp-Session-Id", fmt.Sprint("session-", s.sessions))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":%s,"jsonrpc":"2.0","result":%s}`, request.Get("id").Raw, result)
}

func (s *shop) takeHeard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	heard := strings.Join(s.heard, ", ")
	s.heard = nil
	return heard
}

// A shopper is a client of the shop's, which follows its ids for the session.
type shopper struct {
	*puppet
	id           int
	key, session string
}

func (s *shopper) send(method, params string) (*http.Response, string) {
	s.t.Helper()
	s.id++
	id := fmt.Sprintf(`"id":%d,`, s.id)
	if strings.HasPrefix(method, "notifications/") {
		id = ""
	}
	request := s.request(shopURL, fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q,"params":%s}`, id, method, params), "Accept", "application/json, text/event-stream")
	for name, value := range map[string]string{"Authorization": s.key, "Mcp-Session-Id": s.session} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response := must(s.client.Do(request))(s.t)
	defer response.Body.Close()
	if session := response.Header.Get("Mcp-Session-Id"); session != "" {
		s.session = session
	}
	return response, string(must(io.ReadAll(response.Body))(s.t))
}

// goShopping is refused, logs in, and buys once.
func goShopping(agent *puppet, firstID int) *shopper {
	t, s := agent.t, &shopper{puppet: agent, id: firstID}
	refusal, text := s.send("initialize", `{}`)
	wantEqual(t, "the refusal", fmt.Sprint(refusal.StatusCode, refusal.Header["Www-Authenticate"], text), "401 [Bearer realm=\"shop\"]log in first\n")
	s.key = "Bearer " + shopKey
	s.send("initialize", `{}`)
	accepted, _ := s.send("notifications/initialized", `{}`)
	wantEqual(t, "a notification's status", accepted.StatusCode, http.StatusAccepted)
	s.send("tools/list", `{}`)
	answer, text := s.send("tools/call", `{"name":"buy"}`)
	wantEqual(t, "the answer's type", answer.Header.Get("Content-Type"), "application/json")
	wantText(t, text, fmt.Sprintf(`{"id":%d,"jsonrpc":"2.0","result":{"session":1,`, s.id))
	return s
}

func TestMCPOverHTTPIsReplayedFencedAndReachedLate(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), &shop{}
	testkit.NewStandIn(t, server).Use(p)
	p.WriteFile("playhead.toml", "[[http]]\nhost = \"shop.example.com\"\n")
	agent := recordPuppet(t, p)
	goShopping(agent, 0).send("tools/call", `{"name":"look"}`)
	agent.wantEnd(0)
	wantEqual(t, "what the server heard", server.takeHeard(), "initialize, initialize, notifications/initialized, tools/list, tools/call buy, tools/call look")
	if stored := storedText(t, p); strings.Contains(stored, shopKey) || strings.Contains(stored, "session-1") {
		t.Error("the store has the key, or the session's id")
	}

	agent = replayPuppet(t, p, "--strict")
	goShopping(agent, 100).send("tools/call", `{"name":"look"}`)
	agent.wantEnd(0, "identical")
	wantEqual(t, "what the server heard of a replay", server.takeHeard(), "")

	agent = startPuppet(t, p, "fork", firstRun(t, p).ID, "--at", "5")
	client := goShopping(agent, 200)
	for range 2 {
		_, text := client.send("tools/call", `{"name":"look"}`)
		wantText(t, text, `"session":2`)
	}
	_, text := client.send("tools/call", `{"name":"buy","arguments":{"more":true}}`)
	wantText(t, text, `"isError":true`, "blocked the call to shop.example.com/mcp/buy")
	agent.wantEnd(0)
	wantEqual(t, "what the server heard of a fork", server.takeHeard(), "initialize, notifications/initialized, tools/call look, tools/call look")
}

func TestOtherJSONRPCOnADeclaredHostIsPlainHTTP(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	testkit.NewStandIn(t, &shop{}).Use(p)
	p.WriteFile("playhead.toml", "[[http]]\nhost = \"shop.example.com\"\n")
	agent := recordPuppet(t, p)
	agent.post(shopURL, `{"jsonrpc":"2.0","id":1,"method":"message/stream"}`, "Accept", "text/event-stream")
	agent.wantEnd(0)
	wantEqual(t, "the stored request", storedBody(p, 1, "--request"), `{"jsonrpc":"2.0","id":1,"method":"message/stream"}`)
}

// The revision of 2026 has neither a handshake nor sessions, and that of March 2025 has batches.
func TestMCPOverHTTPReplaysAnswersOfEachShape(t *testing.T) {
	t.Parallel()
	const (
		progress = "event: message\ndata: " + `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":#7,"progress":1}}` + "\n\n"
		bought   = `{"id":#1,"jsonrpc":"2.0","result":{"resultType":"complete","content":[]}}`
	)
	for name, shape := range map[string]struct{ version, request, contentType, answer string }{
		"a stream": {
			"2026-07-28", `{"jsonrpc":"2.0","id":#1,"method":"tools/call","params":{"name":"buy","_meta":{"progressToken":#7}}}`,
			"text/event-stream", progress + "event: message\ndata: " + bought + "\n\n",
		},
		"a batch": {
			"2025-03-26", `[{"jsonrpc":"2.0","id":#1,"method":"tools/call","params":{"name":"buy"}},{"jsonrpc":"2.0","id":#2,"method":"prompts/list"}]`,
			"application/json", `[` + bought + `,{"error":{"code":-32601,"message":"none"},"id":#2,"jsonrpc":"2.0"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, heard := testkit.NewProject(t), make(chan string, 2)
			testkit.NewStandIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				heard <- string(body)
				w.Header().Set("Content-Type", shape.contentType)
				fmt.Fprint(w, strings.ReplaceAll(shape.answer, "#", "1"))
			})).Use(p)
			p.WriteFile("playhead.toml", "[[http]]\nhost = \"shop.example.com\"\n")
			ask := func(agent *puppet, idsFrom string) {
				response := must(agent.client.Do(agent.request(shopURL, strings.ReplaceAll(shape.request, "#", idsFrom),
					"Accept", "application/json, text/event-stream", "Mcp-Protocol-Version", shape.version)))(t)
				defer response.Body.Close()
				wantEqual(t, "the answer's type", response.Header.Get("Content-Type"), shape.contentType)
				wantEqual(t, "the answer", string(must(io.ReadAll(response.Body))(t)), strings.ReplaceAll(shape.answer, "#", idsFrom))
			}
			agent := recordPuppet(t, p)
			ask(agent, "1")
			agent.wantEnd(0)
			wantEqual(t, "what the server heard", <-heard, strings.ReplaceAll(shape.request, "#", "1"))

			agent = replayPuppet(t, p, "--strict")
			ask(agent, "9")
			agent.wantEnd(0, "identical")
			wantEqual(t, "the requests of the replay", len(heard), 0)
		})
	}
}
