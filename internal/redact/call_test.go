package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/trace"
)

func split(body string) chunk.Body {
	return chunk.NewSplitter(func(b []byte) []byte { return b }).Split([]byte(body))
}

func modelCall(path string) trace.Call {
	return trace.Call{N: 1, Provider: "any", Method: http.MethodPost, Path: path}
}

func (r *Redactor) requestOf(body string) string {
	_, request, _ := r.Call(modelCall("/v1/messages"), chunk.Request{Body: split(body)}, chunk.Response{})
	return string(request.Body.Bytes())
}

func (r *Redactor) answerOf(path, body string) string {
	_, _, response := r.Call(modelCall(path), chunk.Request{Body: split("{}")}, chunk.Response{Body: []byte(body)})
	return string(response.Body)
}

// questions offer a shell in each wire format, by path. STREAM says whether to stream.
func questions() map[string]string {
	const schema = `{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`
	const (
		messages = `{"model":"m","stream":STREAM,"messages":[{"role":"user","content":"hi"}],"tools":[{"name":"Bash","input_schema":` + schema + `}]}`
		gemini   = `{"contents":[{"role":"user","parts":[{"text":"hi"}]}],"tools":[{"functionDeclarations":[{"name":"Bash","parameters":` + schema + `}]}]}`
		converse = `{"messages":[{"role":"user","content":[{"text":"hi"}]}],"toolConfig":{"tools":[{"toolSpec":{"name":"Bash","inputSchema":{"json":` + schema + `}}}]}}`
	)
	return map[string]string{
		"/v1/messages":         messages,
		"/v1/chat/completions": `{"model":"m","stream":STREAM,"messages":[{"role":"user","content":"hi"}],"tools":[{"type":"function","function":{"name":"Bash","parameters":` + schema + `}}]}`,
		"/v1/responses":        `{"model":"m","stream":STREAM,"input":"hi","tools":[{"type":"function","name":"Bash","parameters":` + schema + `}]}`,

		"/v1beta/models/m:generateContent": gemini, "/v1beta/models/m:streamGenerateContent": gemini, "/v1beta/models/m:streamGenerateContent?alt=sse": gemini,
		"/model/m/converse": converse, "/model/m/converse-stream": converse,
		"/model/anthropic.m/invoke": messages, "/model/anthropic.m/invoke-with-response-stream": messages,
	}
}

func scriptedAnswer(path, question string, step scripted.Step) string {
	recorder := httptest.NewRecorder()
	model := &scripted.Provider{Script: scripted.Script{Steps: []scripted.Step{step}}}
	model.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, path, strings.NewReader(question)))
	return recorder.Body.String()
}

func said(path, body string) string {
	path, _, _ = strings.Cut(path, "?")
	answer := provider.Identify(http.MethodPost, path).Format.Answer([]byte(body))
	text := fmt.Appendln(nil, answer.Finished, answer.StopReason)
	for _, block := range answer.Blocks {
		text = fmt.Appendln(text, block.Kind, block.Text, string(block.Input))
	}
	return string(text)
}

func TestAnAnswerInAnyFormatSaysTheSameWithPlaceholders(t *testing.T) {
	t.Parallel()
	for path, question := range questions() {
		for shift := range 14 { // deltas have seven characters
			text := strings.Repeat("é", shift/2) + " <" + address + ">\n\"" + key + "\" Always"
			body := scriptedAnswer(path, strings.Replace(question, "STREAM", fmt.Sprint(shift%2 == 0), 1), scripted.Step{Thinking: text, Text: text, Command: text})
			before := said(path, body)
			if !strings.Contains(before, "tool_use") || !strings.Contains(before, key) {
				t.Fatalf("%s answered %s", path, body)
			}
			// The last three rules fit only pieces of words, and the protocol's own.
			got := withRules("email", "secrets", `/\bAl?\b/`, `/delta|assistant|index|role/`, `/^\d{1,4}$/`+" at usage").answerOf(path, body)
			wantEqual(t, said(path, got), strings.NewReplacer(address, masked, key, "REDACTED_1_SECRET").Replace(before))
			if strings.Contains(got, "corp") || strings.Contains(got, key[len(key)-8:]) {
				t.Errorf("%s still has a value: %s", path, got)
			}
			wantEqual(t, withRules("uuid").answerOf(path, body), body)
		}
	}
}

func TestAStreamThatBreaksOffOrHasMoreThanDeltasIsMasked(t *testing.T) {
	t.Parallel()
	const delta = `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"`
	stream := func(first, second, third string) string {
		return ": for " + third + "\r\nid: " + third + "\r\n\r\n" + delta + first + "\"}}\r\n\r\ndata: oops " + third + "\r\n\r\n" + delta + second
	}
	wantEqual(t, withRules("email").answerOf("/v1/messages", stream(address[:9], address[9:], address)), stream(masked, "", masked))
	const yaml = "kind: x\ndata:\n  to: %s\ndata:\n"
	wantEqual(t, withRules("email").answerOf("/yaml", fmt.Sprintf(yaml, address)), fmt.Sprintf(yaml, masked))
	wantEqual(t, withRules("email").answerOf("/v1/messages", fmt.Sprintf(yaml, address)), fmt.Sprintf(yaml, masked))
	wantEqual(t, withRules("email").answerOf("/mcp", `data: {"to":"`+address+"\"}\n\n"), `data: {"to":"`+masked+"\"}\n\n")
}

func TestSealedValuesStayAndAToolsFieldsOfTheSameNamesDoNot(t *testing.T) {
	t.Parallel()
	sealed := inBase64("\x01\xff\x02") + "ACME" + strings.Repeat("Qx7+", 200)
	body := func(value string) string {
		return `{"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"<é ` + value + `","signature":"` + sealed + `<é"},
			{"type":"redacted_thinking","data":"` + sealed + `"},{"type":"image_url","image_url":{"url":"data:image/png;base64,` + sealed + `"}},
			{"type":"tool_use","input":{"signature":"` + value + `","type":"` + value + `","` + value + `":1}}],
			"encrypted_content":"` + sealed + `","thoughtSignature":"` + sealed + `"}]}`
	}
	wantEqual(t, withRules("/ACME/").requestOf(body("ACME")), body("REDACTED_1_VALUE"))
}

func TestARequestKeepsItsPiecesAndCacheMarkers(t *testing.T) {
	t.Parallel()
	body := func(v string) string {
		return `{"user":"` + v + `","system":"` + strings.Repeat("long ", 300) + v + `","metadata":{"` + v + `":[{"a":"` + v + `"}]},"messages":[` +
			`{"role":"user","content":[{"type":"text","text":"` + v + `","cache_control":{"type":"ephemeral"}},{"type":"text","text":"` + v + `"}]},` +
			`{"role":"user","content":[{"type":"document","source":{"data":"` + inBase64(strings.Repeat("a text ", 30)+v) + `"}}]}]}`
	}
	r := withRules("email")
	for range 2 {
		_, request, _ := r.Call(modelCall("/v1/messages"), chunk.Request{Body: split(body(address))}, chunk.Response{})
		wantEqual(t, string(request.Body.Bytes()), body(masked))
		for i, list := range split(body(masked)).Lists {
			got := request.Body.Lists[i]
			wantEqual(t, fmt.Sprint(got.Items[0].Sum, strings.Contains(got.Field, "corp")), fmt.Sprint(list.Items[0].Sum, false))
		}
	}
}

func TestAPathConfinesARule(t *testing.T) {
	t.Parallel()
	const body = `{"metadata":{"user_id":"a@a.example"},"messages":[{"content":"b@a.example"},{"content":[{"text":"c@a.example"}],"arguments":"{\"email\":\"d@a.example\"}"}]}`
	for path, want := range map[string]string{
		"metadata.user_id": "bcd", "$.metadata": "bcd", "messages.*.content": "ad", "$.messages[*].content": "ad", ".messages[].content": "ad",
		"messages.#.content": "ad", "messages[0]": "acd", "$..email": "abc", "**.content.*.text": "abd", "content": "abcd", "$['metadata']['user_id']": "bcd",
	} {
		r := withRules("email at " + path)
		var left []byte
		for got := r.requestOf(body); strings.Contains(got, "@a."); got = got[strings.Index(got, "@a.")+1:] {
			left = append(left, got[strings.Index(got, "@a.")-1])
		}
		wantEqual(t, path+" leaves "+string(left), path+" leaves "+want)
		wantEqual(t, r.Text(address), address)
	}
}

func TestURLsHeadersAndFormsAreMasked(t *testing.T) {
	t.Parallel()
	r := withRules("email", "/Ann Lee/")
	header := http.Header{"X-User": {address}}
	call, request, response := r.Call(
		trace.Call{Method: http.MethodPost, Path: "/users/ann.lee%2Bwork%40corp.example?name=Ann+Lee&q=a+b"},
		chunk.Request{Header: header, Body: split("name=Ann+Lee&x=1")},
		chunk.Response{Header: http.Header{"Content-Encoding": {"lz4"}, "Location": {"/?to=" + address}}, Body: []byte("\x04\x22unknown")})
	wantEqual(t, call.Path, "/users/"+masked+"?name=REDACTED_1_VALUE&q=a+b")
	wantEqual(t, fmt.Sprint(request.Header, string(request.Body.Bytes()), header), "map[X-User:["+masked+"]]name=REDACTED_1_VALUE&x=1map[X-User:["+address+"]]")
	wantEqual(t, fmt.Sprint(response, r.Report().LeftOut), "{map[Location:[/?to="+masked+"]] []} [call 0's answer]")
}

func FuzzJSONStaysJSON(f *testing.F) {
	for _, seed := range []string{address, `{"a":"x\n` + key + `"}`, inBase64("to " + address), "a\x1b[1m@b.cc %41 &amp; \\u00e9", `[4111111111111111,"\ud83d`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := withRules("email", "secrets", "uuid", `/\d{16}/`, `/n=.*/`)
		r.File(text, []byte(text))
		r.answerOf("/v1/messages", text)
		r.requestOf(text)
		r.shown("\x1b[H"+text, text)
		body := `{"messages":[{"content":` + quoted(text) + `}]}`
		got := r.requestOf(body)
		if !json.Valid([]byte(got)) || json.Valid([]byte(text)) && text[0] == '{' && !json.Valid([]byte(gjson.Get(got, "messages.0.content").Str)) {
			t.Errorf("%s became %s", body, got)
		}
	})
}

func BenchmarkALongConversation(b *testing.B) {
	turn := strings.Repeat("func (s *Store) Find(ref string) (trace.Run, error) {\n\treturn s.selectRuns(\"id = ?\", ref) // see a-b.md\n}\n", 40)
	splitter := chunk.NewSplitter(bytes.Clone)
	var turns []string
	var bodies []chunk.Body
	for i := range 200 {
		turns = append(turns, `{"role":"user","content":`+quoted(fmt.Sprint(i, " ", address, turn))+`}`)
		bodies = append(bodies, splitter.Split([]byte(`{"messages":[`+strings.Join(turns, ",")+`]}`)))
	}
	b.SetBytes(int64(len(strings.Join(turns, ""))))
	for b.Loop() {
		r := withRules("email", "uuid", "secrets")
		for _, body := range bodies {
			r.Call(modelCall("/v1/messages"), chunk.Request{Body: body}, chunk.Response{})
		}
	}
}
