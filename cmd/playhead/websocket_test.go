package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/playhead/playhead/internal/trace"
)

// responsesSocket answers each turn with three messages, and dies in the one that says so.
func responsesSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, http.Header{"X-Saw": {r.Header.Get("Openai-Beta")}})
	if err != nil {
		return
	}
	defer conn.Close()
	for turn := 1; ; turn++ {
		_, request, err := conn.ReadMessage()
		if err != nil {
			return
		}
		for _, message := range []string{
			"{\n\n\"type\":\"response.created\"}",
			`{"type":"response.output_text.delta","output_index":0,"content_index":0,"delta":"` + randomText(8) + `"}`,
			fmt.Sprintf(`{"type":"response.completed","response":{"id":"r%d","usage":{"input_tokens":5,"output_tokens":2}}}`, turn),
		} {
			if conn.WriteMessage(websocket.TextMessage, []byte(message)) != nil || strings.Contains(string(request), "die") {
				return
			}
		}
	}
}

func (a *puppet) dial(address string) (*websocket.Conn, *http.Response, error) {
	dialer := websocket.Dialer{Proxy: a.proxy, TLSClientConfig: a.client.Transport.(*http.Transport).TLSClientConfig}
	return dialer.Dial("ws"+strings.TrimPrefix(a.request(address, "").URL.String(), "http"), http.Header{"Openai-Beta": {"sockets"}})
}

func TestTheResponsesWebSocketIsRecordedTurnByTurn(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"$OPENAI_BASE_URL/responses", "https://api.openai.com/v1/responses"} {
		p, internet := withInternet(t, "", responsesSocket)
		play := func(agent *puppet) (transcript string) {
			conn, handshake, err := agent.dial(address)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			wantEqual(t, "the handshake's header", handshake.Header.Get("X-Saw"), "sockets")
			for _, fields := range []string{`"generate":false`, `"previous_response_id":"r1","input":"hi"`, `"previous_response_id":"r2","input":"die"`} {
				err = conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"response.create","model":"gpt-5",`+fields+`}`))
				for message := []byte{}; err == nil && !strings.Contains(string(message), "completed"); {
					_, message, err = conn.ReadMessage()
					transcript += string(message) + "|"
				}
			}
			if !websocket.IsCloseError(err, websocket.CloseAbnormalClosure) {
				t.Errorf("the socket ended with %v, want it broken", err)
			}
			agent.wantEnd(0, "3 calls")
			return transcript
		}
		live := play(recordPuppet(t, p))
		calls := shownRun(t, p, "last").Calls
		wantEqual(t, "the calls", fmt.Sprintln(calls[0].Kind, calls[1].Kind, *calls[1].Follows, *calls[1].OutputTokens, calls[1].Stream, calls[1].Complete), "other model 1 2 true true\n")
		wantEqual(t, "the last one's ending", calls[2].Ending, trace.Broken)
		wantText(t, live, "{\n\n", calls[1].Text)

		internet.Close()
		wantEqual(t, "the replay", play(replayPuppet(t, p, "--strict")), live)
	}
}

func TestARefusedWebSocketIsRefusedInTheReplayToo(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUpgradeRequired) })
	for _, begin := range []func() *puppet{func() *puppet { return recordPuppet(t, p) }, func() *puppet { return replayPuppet(t, p) }} {
		agent := begin()
		_, handshake, _ := agent.dial("$OPENAI_BASE_URL/responses")
		wantEqual(t, "status", handshake.StatusCode, http.StatusUpgradeRequired)
		agent.wantEnd(0)
		wantEqual(t, "calls", shownRun(t, p, "last").CallCount, 0)
	}
}

func TestOtherWebSocketsPassUnread(t *testing.T) {
	t.Parallel()
	p, _ := withInternet(t, "", responsesSocket)
	agent := recordPuppet(t, p)
	conn, _, err := agent.dial("https://api.openai.com/v1/realtime")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var first struct{ Type string }
	if err := conn.WriteJSON("hello"); err != nil || conn.ReadJSON(&first) != nil || first.Type != "response.created" {
		t.Errorf("got %v, %v", first, err)
	}
	agent.wantEnd(0, "It did connect to api.openai.com:443")

	_, refusal, _ := replayPuppet(t, p, "--guard", "warn").dial("https://api.openai.com/v1/realtime")
	wantEqual(t, "status in a replay", refusal.StatusCode, http.StatusNotFound)
}
