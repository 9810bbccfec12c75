package scripted

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

var twoSteps = Script{Steps: []Step{
	{Thinking: "Où commencer ?", Text: "I will look around.", Command: "ls > listing"},
	{Command: "pwd"},
}}

func post(p *Provider, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return w
}

// joined concatenates what a path finds in each event of a stream.
func joined(stream, path string) string {
	var text strings.Builder
	for line := range strings.Lines(stream) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			text.WriteString(gjson.Get(data, path).String())
		}
	}
	return text.String()
}

func TestEachFormatFollowsTheScript(t *testing.T) {
	const arguments = `{"command":"ls > listing"}`
	for name, format := range map[string]struct {
		path, streamPath string
		request          string // takes stream, and the turns so far
		turns            string // finds an answer's turns, as a list
		lastText         string
		text, arguments  string // find the deltas
	}{
		"Anthropic": {
			path:     "/v1/messages",
			request:  `{"stream":%t,"tools":[{"name":"Bash"}],"messages":[%s]}`,
			turns:    `[{role,content}]`,
			lastText: "content.0.text", text: "delta.text", arguments: "delta.partial_json",
		},
		"Chat": {
			path:     "/v1/chat/completions",
			request:  `{"stream":%t,"tools":[{"function":{"name":"bash"}}],"messages":[%s]}`,
			turns:    "choices.#.message",
			lastText: "choices.0.message.content",
			text:     "choices.0.delta.content", arguments: "choices.0.delta.tool_calls.0.function.arguments",
		},
		"Responses": {
			path:      "/v1/responses",
			request:   `{"stream":%t,"tools":[{"name":"group","tools":[{"name":"shell"}]}],"input":[%s]}`,
			turns:     "output",
			lastText:  "output.0.content.0.text",
			text:      `[@this].#(type=="response.output_text.delta").delta`,
			arguments: `[@this].#(type=="response.function_call_arguments.delta").delta`,
		},
		"Gemini": {
			path: "/v1beta/models/m:generateContent", streamPath: "/v1beta/models/m:streamGenerateContent?alt=sse",
			request:  `{"ignored":%t,"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}],"contents":[%s]}`,
			turns:    "candidates.#.content",
			lastText: "candidates.0.content.parts.0.text",
			text:     "candidates.0.content.parts.#(thought!=~true).text", arguments: "candidates.0.content.parts.0.functionCall.args",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := &Provider{Script: twoSteps}
			var turns, answers []string
			for range 4 {
				body := post(p, format.path, fmt.Sprintf(format.request, false, strings.Join(turns, ","))).Body.String()
				answers = append(answers, body)
				for _, turn := range gjson.Get(body, format.turns).Array() {
					turns = append(turns, turn.Raw)
				}
			}
			for i, want := range []string{"ls > listing", "pwd", "DONE ", "ls > listing"} {
				if !strings.Contains(answers[i], want) {
					t.Errorf("answer %d lacks %q: %s", i+1, want, answers[i])
				}
			}
			if last := gjson.Get(answers[2], format.lastText).Str; !regexp.MustCompile(`^DONE [0-9a-f]{8}$`).MatchString(last) {
				t.Errorf("the last text is %q", last)
			}

			if format.streamPath == "" {
				format.streamPath = format.path
			}
			stream := post(p, format.streamPath, fmt.Sprintf(format.request, true, "")).Body.String()
			if got := joined(stream, format.text); got != twoSteps.Steps[0].Text {
				t.Errorf("the streamed text is %q", got)
			}
			if got := joined(stream, format.arguments); got != arguments {
				t.Errorf("the streamed arguments are %q", got)
			}
			if got := len(p.Requests()); got != 5 {
				t.Errorf("noted %d requests, want 5", got)
			}
		})
	}
}

func TestASchemaGetsJSONThatFits(t *testing.T) {
	body := post(&Provider{}, "/v1beta/models/m:generateContent", `{"generationConfig":{"responseSchema":{"type":"OBJECT",
		"properties":{"pick":{"enum":["a","b"]},"score":{"type":"INTEGER"},"why":{"type":["string","null"]}}}}}`).Body.String()
	const want = `{"pick":"a","score":1,"why":"A scripted job"}`
	if got := gjson.Get(body, "candidates.0.content.parts.0.text").Str; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWebSocket(t *testing.T) {
	dial := func(t *testing.T, p *Provider) (*websocket.Conn, *http.Response, error) {
		server := httptest.NewServer(p)
		t.Cleanup(server.Close)
		return websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(server.URL, "http")+"/v1/responses", nil)
	}
	t.Run("is refused by default", func(t *testing.T) {
		if _, answer, err := dial(t, &Provider{}); err == nil || answer.StatusCode != http.StatusUpgradeRequired {
			t.Errorf("got %v and %v, want 426", answer, err)
		}
	})
	t.Run("carries the job from message to message", func(t *testing.T) {
		conn, _, err := dial(t, &Provider{Script: twoSteps, WebSocket: true})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fields := `"generate":false,"tools":[{"name":"exec"}]`
		for _, want := range []string{`"output":[]`, "ls > listing", "pwd", "DONE "} {
			if err := conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"response.create",`+fields+`}`)); err != nil {
				t.Fatal(err)
			}
			var event []byte
			for gjson.GetBytes(event, "type").Str != "response.completed" {
				if _, event, err = conn.ReadMessage(); err != nil || gjson.GetBytes(event, "error").Exists() {
					t.Fatalf("got %s and %v", event, err)
				}
			}
			if !strings.Contains(string(event), want) {
				t.Fatalf("want %q in %s", want, event)
			}
			fields = `"previous_response_id":` + gjson.GetBytes(event, "response.id").Raw
		}
	})
}
