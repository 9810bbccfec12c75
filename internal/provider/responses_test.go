package provider

import "testing"

func TestResponsesTurns(t *testing.T) {
	checkTurns(t, &openAIResponses, []readingCase{
		{"a bare string", ` "Hi"`, "user: text Hi"},
		{"a message without a type", `{"role":"user","content":"Hi"}`, "user: text Hi"},
		{"tools in the history", `{"type":"additional_tools","role":"developer","tools":[{"name":"f"}]}`, `system: tool_offer [{"name":"f"}]`},
		{"a custom tool", `{"type":"custom_tool_call","call_id":"c1","name":"exec","input":"a<b"}`, `assistant: tool_use c1 exec "a<b"`},
		{"a built-in tool", `{"type":"shell_call","call_id":"c1","action":{"commands":["ls"]}}`, `assistant: tool_use c1 shell {"commands":["ls"]}`},
		{"a result in parts", `{"type":"custom_tool_call_output","call_id":"c1","output":[{"type":"input_text","text":"a"},{"type":"input_image","image_url":"data:image/png;base64,AA=="}]}`, "user: tool_result c1 a | media image/png AA=="},
		{"summaries", `{"type":"reasoning","summary":[{"type":"summary_text","text":"a"},{"type":"summary_text","text":"b"}],"content":null}`, "assistant: thinking a\n\nb"},
		{"a reference", `{"type":"item_reference","id":"m1"}`, `assistant: unknown item_reference {"id":"m1","type":"item_reference"}`},
	})
}

func TestResponsesAnswers(t *testing.T) {
	const (
		message = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hi"}]}`
		search  = `{"type":"web_search_call","id":"w1","status":"completed"}`
		both    = `[unknown web_search_call {"type":"web_search_call"} | text Hi]`
		delta   = `{"type":"response.output_text.delta","delta":"H"}`
	)
	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	checkAnswers(t, &openAIResponses, []readingCase{
		{"whole", `{"id":"r1","error":null,"status":"completed","output":[` + search + `,` + message + `],"usage":{"input_tokens":9,"output_tokens":5,"output_tokens_details":{"reasoning_tokens":2}}}`, both + " 9/?/5 reasoning=2 searches=1 stop=completed"},
		{"items that are not repeated at the end", sse(done(search), delta, done(message), `{"type":"response.completed","response":{"output":[],"usage":{}}}`), both + " ?/?/? searches=1"},
		{"items that are", sse(done(search), delta, `{"type":"response.completed","response":{"output":[`+search+`,`+message+`]}}`), both + " ?/?/? searches=1"},
		{"out of tokens", sse(delta, `{"type":"response.incomplete","response":{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}}`), "[text H] ?/?/? stop=max_output_tokens"},
		{"failed", sse(`{"type":"response.failed","response":{"status":"failed","error":{"message":"Lost"}}}`), "[] ?/?/? stop=failed error=Lost"},
		{"an error event", sse(`{"type":"error","message":"Lost"}`), "[] ?/?/? error=Lost unfinished"},
		{"a custom tool that is cut off", sse(
			`{"type":"response.output_item.added","item":{"type":"custom_tool_call","name":"exec","input":""}}`,
			`{"type":"response.custom_tool_call_input.delta","delta":"1"}`), `[tool_use exec "1"] ?/?/? unfinished`},
	})
}
