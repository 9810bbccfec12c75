package provider

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

func sse(events ...string) string {
	var body strings.Builder
	for _, data := range events {
		if kind := gjson.Get(data, "type"); kind.Exists() {
			fmt.Fprintf(&body, "event: %s\n", kind)
		}
		fmt.Fprintf(&body, "data: %s\n\n", data)
	}
	return body.String()
}

func awsFrame(messageType, nameHeader, name, payload string) string {
	message := eventstream.Message{Payload: []byte(payload)}
	message.Headers.Set(nameHeader, eventstream.StringValue(name))
	message.Headers.Set(":message-type", eventstream.StringValue(messageType))
	var frame bytes.Buffer
	if err := eventstream.NewEncoder().Encode(&frame, message); err != nil {
		panic(err)
	}
	return frame.String()
}

// converseFrames takes each event as {"name": payload}.
func converseFrames(events ...string) string {
	var body strings.Builder
	for _, data := range events {
		for name, payload := range gjson.Parse(data).All() {
			body.WriteString(awsFrame("event", ":event-type", name.Str, payload.Raw))
		}
	}
	return body.String()
}

func invokeFrames(events ...string) string {
	var body strings.Builder
	for _, data := range events {
		body.WriteString(awsFrame("event", ":event-type", "chunk", `{"bytes":"`+base64.StdEncoding.EncodeToString([]byte(data))+`","p":"abc"}`))
	}
	return body.String()
}

// A script is an answer that thinks, speaks and calls the tool "run", each in pieces.
type script struct{ thinking, text, arguments []string }

func usualScript() script {
	return script{[]string{"Hm", "m."}, []string{"Hi <", "é🙂\n"}, []string{`{"z": 1.0, `, `"cmd": "a&b"}`}}
}

// deltas fills each piece into a template's %s.
func deltas(template string, pieces []string) string {
	var lines strings.Builder
	for _, piece := range pieces {
		fmt.Fprintf(&lines, template+"\n", quote(piece))
	}
	return lines.String()
}

// lines splits a text with one event on each line.
func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func anthropicEvents(s script) []string {
	return lines(`{"type":"message_start","message":{"id":"a1","model":"m","content":[],"usage":{"input_tokens":100,"cache_read_input_tokens":900,"output_tokens":1}}}
{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}
` + deltas(`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":%s}}`, s.thinking) + `
{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SIGNATURE"}}
{"type":"content_block_stop","index":0}
{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}
{"type": "ping"}
` + deltas(`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":%s}}`, s.text) + `
{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c1","name":"run","input":{}}}
` + deltas(`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":%s}}`, s.arguments) + `
{"type":"message_delta","delta":{"stop_reason":"stop"},"usage":{"input_tokens":null,"output_tokens":50}}
{"type":"message_stop"}`)
}

func chatEvents(s script) []string {
	const head = `{"id":"a1","object":"chat.completion.chunk","created":1700000000,"model":"m","system_fingerprint":"fp_0123456789","choices":[{"index":0,"delta":`
	const tail = `,"logprobs":null,"finish_reason":null}],"usage":null}`
	return lines(`{"id":"","model":"","choices":[]}
` + head + `{"role":"assistant","content":""}` + tail + "\n" +
		deltas(head+`{"reasoning_content":%s}`+tail, s.thinking) +
		deltas(head+`{"content":%s}`+tail, s.text) +
		head + `{"tool_calls":[{"index":0,"id":"c1","type":"function","function":{"name":"run","arguments":""}}]}` + tail + "\n" +
		deltas(head+`{"tool_calls":[{"index":0,"function":{"arguments":%s}}]}`+tail, s.arguments) +
		head + `{},"finish_reason":"stop"}]}
{"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":900}}}
[DONE]`)
}

// responsesEvents leaves out the events that repeat a finished item, so that
// what is read comes from the deltas.
func responsesEvents(s script) []string {
	return lines(`{"type":"response.created","response":{"id":"a1","model":"m","status":"in_progress","output":[],"usage":null}}
{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","summary":[],"encrypted_content":"SIGNATURE"}}
` + deltas(`{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":0,"delta":%s}`, s.thinking) + `
{"type":"response.output_item.added","output_index":1,"item":{"type":"message","role":"assistant","content":[]}}
` + deltas(`{"type":"response.output_text.delta","sequence_number":9,"item_id":"msg_0123456789abcdef0123456789abcdef","output_index":1,"content_index":0,"delta":%s,"logprobs":[]}`, s.text) + `
{"type":"response.output_item.added","output_index":2,"item":{"type":"function_call","call_id":"c1","name":"run","arguments":""}}
` + deltas(`{"type":"response.function_call_arguments.delta","output_index":2,"delta":%s}`, s.arguments) + `
{"type":"response.completed","response":{"status":"stop","output":[],"usage":{"input_tokens":1000,"output_tokens":50,"input_tokens_details":{"cached_tokens":900}}}}`)
}

func geminiEvents(s script) []string {
	const head, tail = `{"candidates":[{"content":{"role":"model","parts":[`, `]}}],"usageMetadata":{"trafficType":"ON_DEMAND"},"modelVersion":"m","responseId":"a1"}`
	return lines(deltas(head+`{"text":%s,"thought":true}`+tail, s.thinking) + deltas(head+`{"text":%s}`+tail, s.text) +
		head + `{"functionCall":{"id":"c1","name":"run","args":` + strings.Join(s.arguments, "") + `},"thoughtSignature":"SIGNATURE"}` + tail + "\n" +
		head + `{"text":""}]},"finishReason":"stop"}],"usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":900,"candidatesTokenCount":50}}`)
}

func converseEvents(s script) []string {
	return lines(`{"messageStart":{"role":"assistant"}}
` + deltas(`{"contentBlockDelta":{"contentBlockIndex":0,"delta":{"reasoningContent":{"text":%s}}}}`, s.thinking) + `
{"contentBlockDelta":{"contentBlockIndex":0,"delta":{"reasoningContent":{"signature":"SIGNATURE"}}}}
` + deltas(`{"contentBlockDelta":{"contentBlockIndex":1,"delta":{"text":%s}}}`, s.text) + `
{"contentBlockStart":{"contentBlockIndex":2,"start":{"toolUse":{"toolUseId":"c1","name":"run"}}}}
` + deltas(`{"contentBlockDelta":{"contentBlockIndex":2,"delta":{"toolUse":{"input":%s}}}}`, s.arguments) + `
{"messageStop":{"stopReason":"stop"}}
{"metadata":{"usage":{"inputTokens":100,"cacheReadInputTokens":900,"outputTokens":50}}}`)
}

// A stream is one way to send a script.
type stream struct {
	name   string
	format *Format
	events func(script) []string
	frame  func(events ...string) string
}

func (s stream) body(of script) []byte { return []byte(s.frame(s.events(of)...)) }

func streams() []stream {
	replacing := func(pairs ...string) func(...string) string {
		return func(events ...string) string { return strings.NewReplacer(pairs...).Replace(sse(events...)) }
	}
	array := func(events ...string) string { return " [" + strings.Join(events, "\n,\r\n") + "\n]" }
	wrapped := func(events ...string) string {
		return `data: {"response": ` + strings.Join(events, `,"traceId":"t"}`+"\n\n"+`data: {"response": `) + "}\n\n"
	}
	return []stream{
		{"Anthropic", &anthropicMessages, anthropicEvents, sse},
		{"Anthropic with CRs", &anthropicMessages, anthropicEvents, replacing("\n", "\r")},
		{"Anthropic with comments and split data", &anthropicMessages, anthropicEvents, replacing(`,"index"`, ",\r\n: wait\r\ndata:\"index\"")},
		{"chat", &openAIChat, chatEvents, sse},
		{"Responses", &openAIResponses, responsesEvents, sse},
		{"Responses without empty lines", &openAIResponses, responsesEvents, replacing("\n\n", "\n")},
		{"Gemini", &gemini, geminiEvents, replacing("\n", "\r\n")},
		{"Gemini as an array", &gemini, geminiEvents, array},
		{"Gemini wrapped", &gemini, geminiEvents, wrapped},
		{"Converse", &bedrockConverse, converseEvents, converseFrames},
		{"Invoke of Claude", &bedrockInvoke, anthropicEvents, invokeFrames},
		{"Invoke of Nova", &bedrockInvoke, converseEvents, invokeFrames},
	}
}

// describeBlocks and describe spell results so that a table can hold them.
func describeBlocks(blocks []trace.Block) string {
	var all []string
	for _, b := range blocks {
		fields := []string{string(b.Kind)}
		for _, field := range []string{b.CallID, b.Name, string(b.Input), b.MediaType, b.Data, b.Text} {
			if field != "" {
				fields = append(fields, field)
			}
		}
		if b.Failed {
			fields = append(fields, "(failed)")
		}
		all = append(all, strings.Join(fields, " "))
	}
	return strings.Join(all, " | ")
}

func describeCount(n *int64) string {
	if n == nil {
		return "?"
	}
	return fmt.Sprint(*n)
}

func describe(a trace.Answer) string {
	u := a.Usage
	var text strings.Builder
	fmt.Fprintf(&text, "[%s] %s/%s/%s", describeBlocks(a.Blocks), describeCount(u.Input), describeCount(u.Cached), describeCount(u.Output))
	for _, field := range []struct {
		name  string
		value any
	}{
		{"writes", u.CacheWrites}, {"long", u.LongCacheWrites}, {"reasoning", u.Reasoning}, {"searches", u.WebSearches},
		{"stop", a.StopReason}, {"error", a.Error},
	} {
		if field.value != "" && field.value != int64(0) {
			fmt.Fprintf(&text, " %s=%v", field.name, field.value)
		}
	}
	if !a.Finished {
		text.WriteString(" unfinished")
	}
	return text.String()
}

type readingCase struct{ name, body, want string }

func checkAnswers(t *testing.T, f *Format, cases []readingCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(f.Answer([]byte(c.body))); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func checkTurns(t *testing.T, f *Format, cases []readingCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			turn := f.Turn(c.body)
			if got := fmt.Sprintf("%s: %s", turn.Speaker, describeBlocks(turn.Blocks)); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}
