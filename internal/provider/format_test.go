package provider

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/trace"
)

const usualBlocks = "thinking Hmm. | text Hi <é🙂\n | " + `tool_use c1 run {"cmd":"a&b","z":1}`

func TestHead(t *testing.T) {
	for _, c := range []struct {
		format  *Format
		request string
		want    Head
	}{
		{&anthropicMessages, `{"messages":[],"model":"m","stream":true,"output_config":{"effort":"low"}}`, Head{Model: "m", Stream: true}},
		{&openAIResponses, `{"type":"response.create","previous_response_id":"r1"}`, Head{Stream: true, PreviousResponse: "r1"}},
		{&gemini, `{"model":"models/m"}`, Head{Model: "m"}},
		{&bedrockInvoke, `not JSON`, Head{}},
	} {
		if got := c.format.Head([]byte(c.request)); got != c.want {
			t.Errorf("%s: Head(%s) = %+v, want %+v", c.format.Name, c.request, got, c.want)
		}
	}
}

func TestEveryStreamReadsAlike(t *testing.T) {
	for _, s := range streams() {
		checkAnswers(t, s.format, []readingCase{{s.name, string(s.body(usualScript())), "[" + usualBlocks + "] 1000/900/50 stop=stop"}})
		if a := s.format.Answer(s.body(usualScript())); s.events(script{})[0] != converseEvents(script{})[0] && (a.ID != "a1" || a.Model != "m") {
			t.Errorf("%s: the id is %q and the model %q", s.name, a.ID, a.Model)
		}
	}
}

func TestAnAnswerReadsTheSameWhenSentBack(t *testing.T) {
	const text, input = `"Hi <é🙂\n"`, `{"cmd":"a\u0026b","z":1}`
	sentBack := map[*Format][]string{
		&anthropicMessages: {`{"role":"assistant","content":[{"type":"thinking","thinking":"Hmm.","signature":"s"},{"type":"text","text":` + text + `},{"type":"tool_use","id":"c1","name":"run","input":` + input + `}]}`},
		&openAIChat:        {`{"role":"assistant","content":` + text + `,"reasoning_content":"Hmm.","tool_calls":[{"id":"c1","function":{"name":"run","arguments":` + quote(input) + `}}]}`},
		&openAIResponses: {
			`{"type":"reasoning","summary":[{"type":"summary_text","text":"Hmm."}]}`,
			`{"role":"assistant","content":` + text + `}`,
			`{"type":"function_call","call_id":"c1","name":"run","arguments":` + quote(input) + `}`,
		},
		&gemini:          {`{"role":"model","parts":[{"text":"Hmm.","thought":true},{"text":` + text + `},{"functionCall":{"id":"c1","args":` + input + `,"name":"run"}}]}`},
		&bedrockConverse: {`{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Hmm."}}},{"text":` + text + `},{"toolUse":{"toolUseId":"c1","name":"run","input":` + input + `}}]}`},
	}
	for _, s := range streams() {
		var blocks []trace.Block
		for _, turn := range sentBack[s.format] {
			blocks = append(blocks, s.format.Turn(turn).Blocks...)
		}
		if want := s.format.Answer(s.body(usualScript())).Blocks; s.format != &bedrockInvoke && !reflect.DeepEqual(blocks, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", s.name, blocks, want)
		}
	}
}

func TestErrorsInAnyFormat(t *testing.T) {
	for _, f := range formats {
		checkAnswers(t, f, []readingCase{
			{"nested", `{"type":"error","error":{"message":"No"}}`, "[] ?/?/? error=No"},
			{"a string", `{"error":"No"}`, "[] ?/?/? error=No"},
			{"without a message", `{"error":{"code":7}}`, `[] ?/?/? error={"code":7}`},
			{"AWS", `{"Message":"No"}`, "[] ?/?/? error=No"},
			{"ChatGPT", byteOrderMark + `{"detail":"No"}`, "[] ?/?/? error=No"},
			{"a proxy's page", "<h1>Bad\n Gateway</h1>\n", "[] ?/?/? error=<h1>Bad Gateway</h1> unfinished"},
			{"nothing", "", "[] ?/?/? unfinished"},
			{"a count that is cut off", `{"usage":{"input_tokens":12`, "[] ?/?/? unfinished"},
			{"absurd counts", `{"usage":{"input_tokens":-1,"output_tokens":1e300}}`, "[] ?/?/?"},
		})
	}
}

func TestAStreamMayBeCutAnywhere(t *testing.T) {
	for _, s := range streams() {
		body := s.body(usualScript())
		full, end := s.format.Answer(body), len(bytes.TrimRight(body, "\r\n"))
		for n := range end {
			a := s.format.Answer(body[:n])
			if a.Finished || a.Error != "" || !strings.HasPrefix(full.Text(), a.Text()) || a.Usage.Output != nil && *a.Usage.Output != 50 {
				t.Fatalf("%s, after %d of %d bytes: %s", s.name, n, len(body), describe(a))
			}
			checkInputs(t, a.Blocks)
		}
	}
}

func TestALongLine(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	for _, s := range streams() {
		a := s.format.Answer(s.body(script{text: []string{long}, arguments: []string{"{}"}}))
		if a.Text() != long || orZero(a.Usage.Output) != 50 || !a.Finished {
			t.Errorf("%s: %d bytes of text, %s output tokens", s.name, len(a.Text()), describeCount(a.Usage.Output))
		}
	}
}

func TestDeepNestingDoesNotOverflowTheStack(t *testing.T) {
	deep := strings.Repeat("[", 16<<20)
	checkInputs(t, anthropicMessages.Answer([]byte(`{"content":[{"type":"tool_use","input":`+deep)).Blocks)
}

func checkInputs(t *testing.T, blocks []trace.Block) {
	t.Helper()
	for _, b := range blocks {
		if b.Kind == trace.ToolUse && !json.Valid(b.Input) {
			t.Fatalf("a tool's input is not JSON: %q", b.Input)
		}
	}
}

func BenchmarkAnswerOf200Events(b *testing.B) {
	long := usualScript()
	long.text = strings.SplitAfter(strings.Repeat("word ", 190), " ")
	for _, s := range streams() {
		b.Run(s.name, func(b *testing.B) {
			body := s.body(long)
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				s.format.Answer(body)
			}
		})
	}
}
