package provider

import "testing"

func TestAnthropicTurns(t *testing.T) {
	checkTurns(t, &anthropicMessages, []readingCase{
		{"a string is one text", "\n " + `{"role":"system","content":"Hi"}`, "system: text Hi"},
		{"a cache marker says nothing", `{"role":"user","content":[{"type":"text","text":"Hi","cache_control":{"type":"ephemeral"}}]}`, "user: text Hi"},
		{"images follow their result",
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","is_error":true,"content":[{"type":"text","text":"a"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA=="}},{"type":"text","text":"b"}]}]}`,
			"user: tool_result c1 a\nb (failed) | media image/png AA=="},
		{"hidden thinking", `{"role":"assistant","content":[{"type":"redacted_thinking","data":"x"}]}`, "assistant: thinking"},
		{"an unknown block", `{"role":"user","content":[{"type":"new","cache_control":{},"b":null,"a":1}]}`, `user: unknown new {"a":1,"type":"new"}`},
	})
}

func TestAnthropicAnswers(t *testing.T) {
	const start = `{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":5,"output_tokens":1}}}`
	const search = `[unknown server_tool_use {"id":"s1","input":{"query":"go"},"name":"web_search","type":"server_tool_use"}]`
	checkAnswers(t, &anthropicMessages, []readingCase{
		{"the cache is added to the input",
			`{"content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn","usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"cache_creation":{"ephemeral_1h_input_tokens":100},"output_tokens":9,"output_tokens_details":{"thinking_tokens":4}}}`,
			"[text Hi] 321/20/9 writes=300 long=100 reasoning=4 stop=end_turn"},
		{"later counts overwrite", sse(start, `{"type":"message_delta","usage":{"input_tokens":70,"output_tokens":3,"server_tool_use":{"web_search_requests":2}}}`), "[] 75/5/3 searches=2 unfinished"},
		{"an error after a 200", sse(start, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "[] 15/5/? error=Overloaded unfinished"},
		{"the provider's own tool, whole", `{"content":[{"type":"server_tool_use","id":"s1","name":"web_search","input":{"query":"go"}}]}`, search + " ?/?/?"},
		{"the provider's own tool, streamed", sse(
			`{"type":"content_block_start","index":0,"content_block":{"type":"server_tool_use","id":"s1","name":"web_search","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"query\": \"go\"}"}}`), search + " ?/?/? unfinished"},
		{"arguments that are cut off are a string", sse(
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","name":"run","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"a"}}`), `[tool_use run "{\"a"] ?/?/? unfinished`},
		{"deltas that name their block last", sse(
			`{"type":"content_block_delta","delta":{"text":"a"},"index":0}`,
			`{"type":"content_block_delta","delta":{"text":"b"},"index":1}`), "[text a | text b] ?/?/? unfinished"},
		{"a token count is no usage", `{"input_tokens":12}`, "[] ?/?/?"},
	})
}
