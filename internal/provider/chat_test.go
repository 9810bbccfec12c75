package provider

import "testing"

func TestChatTurns(t *testing.T) {
	checkTurns(t, &openAIChat, []readingCase{
		{"a developer is the system", `{"role":"developer","content":[{"type":"text","text":"Hi"}]}`, "system: text Hi"},
		{"a result is the user's", `{"role":"tool","tool_call_id":"c1","content":"ok"}`, "user: tool_result c1 ok"},
		{"images", `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AA=="}},{"type":"image_url","image_url":{"url":"https://example.com/a"}}]}`, "user: media image/png AA== | media https://example.com/a"},
		{"a custom tool", `{"role":"assistant","content":null,"tool_calls":[{"id":"c1","custom":{"name":"sh","input":"12"}}]}`, `assistant: tool_use c1 sh "12"`},
		{"the old function call", `{"role":"assistant","tool_calls":null,"function_call":{"name":"f","arguments":""}}`, "assistant: tool_use f {}"},
	})
}

func TestChatAnswers(t *testing.T) {
	delta := func(d string) string { return `{"choices":[{"delta":` + d + `}]}` }
	checkAnswers(t, &openAIChat, []readingCase{
		{"the cache is inside the input",
			`{"choices":[{"message":{"content":"A"},"finish_reason":"stop"},{"message":{"content":"B"}}],"usage":{"prompt_tokens":1000,"completion_tokens":9,"total_tokens":1009,"prompt_tokens_details":{"cached_tokens":900,"cache_write_tokens":10},"completion_tokens_details":{"reasoning_tokens":4}}}`,
			"[text A] 1000/900/9 writes=10 reasoning=4 stop=stop"},
		{"reasoning that is counted apart", `{"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":42,"completion_tokens_details":{"reasoning_tokens":30}}}`, "[] 10/?/32 reasoning=30"},
		{"only the first choice", sse(`{"choices":[{"delta":{"content":"B"},"index":1,"finish_reason":"length"}]}`, delta(`{"content":"A"}`), "[DONE]"), "[text A] ?/?/?"},
		{"parallel calls", sse(
			delta(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"[1"}},{"index":1,"id":"b","custom":{"name":"g","input":"1"}}]}`),
			delta(`{"tool_calls":[{"index":0,"function":{"arguments":"]"}}]}`), "[DONE]"), `[tool_use a f [1] | tool_use b g "1"] ?/?/?`},
		{"calls with no index", sse(
			delta(`{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`),
			delta(`{"tool_calls":[{"id":"b","function":{"name":"g","arguments":{"x":1}}}]}`), "[DONE]"), `[tool_use a f {} | tool_use b g {"x":1}] ?/?/?`},
		{"reasoning that is sent three times", sse(delta(`{"reasoning":"Hm","reasoning_content":"Hm","reasoning_details":[{"text":"Hm"}]}`), "[DONE]"), "[thinking Hm] ?/?/?"},
		{"an error after a 200", ": wait\n\n" + sse(`{"error":{"message":"Lost"}}`), "[] ?/?/? error=Lost unfinished"},
	})
}
