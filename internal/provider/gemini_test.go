package provider

import "testing"

func TestGeminiTurns(t *testing.T) {
	result := func(fields string) string {
		return `{"role":"user","parts":[{"functionResponse":{"name":"f",` + fields + `}}]}`
	}
	checkTurns(t, &gemini, []readingCase{
		{"the user's parts stay apart", `{"parts":[{"text":"a"},{"text":"b"}]}`, "user: text a | text b"},
		{"the model's are joined", `{"role":"model","parts":[{"text":"a"},{"text":"b"},{"thoughtSignature":"s"}]}`, "assistant: text ab"},
		{"a result that is one string", result(`"id":"c1","response":{"output":"ok"},"parts":[{"inlineData":{"mimeType":"image/png","data":"AA=="}}]`), "user: tool_result c1 f ok | media image/png AA=="},
		{"any other result", result(`"response":{"b":1,"a":null}`), `user: tool_result f {"a":null,"b":1}`},
		{"a failure", result(`"response":{"error":"no"}`), "user: tool_result f no (failed)"},
		{"snake case, and a part in place of a list", `{"role":"model","parts":{"function_call":{"name":"f"}}}`, "assistant: tool_use f {}"},
	})
}

func TestGeminiAnswers(t *testing.T) {
	checkAnswers(t, &gemini, []readingCase{
		{"thoughts and tool prompts are added",
			`{"candidates":[{"content":{"parts":[{"text":"a"},{"executableCode":{"code":"1"}},{"text":"b"}]},"finishReason":1},{"index":1,"content":{"parts":[{"text":"c"}]}}],"usageMetadata":{"promptTokenCount":10,"toolUsePromptTokenCount":5,"candidatesTokenCount":2,"thoughtsTokenCount":30}}`,
			`[text a | unknown executableCode {"executableCode":{"code":"1"}} | text b] 15/?/32 reasoning=30 stop=1`},
		{"a blocked prompt has no output", sse(`{"promptFeedback":{"blockReason":"SAFETY"},"usageMetadata":{"promptTokenCount":7}}`), "[] 7/?/0 stop=SAFETY"},
		{"a cut stream has an unknown one", sse(`{"usageMetadata":{"promptTokenCount":7}}`), "[] 7/?/? unfinished"},
		{"an error in an array", `[{"error":{"code":429,"message":"Slow down"}}]`, "[] ?/?/? error=Slow down"},
	})
}
