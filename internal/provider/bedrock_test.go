package provider

import "testing"

func TestConverseTurns(t *testing.T) {
	checkTurns(t, &bedrockConverse, []readingCase{
		{"a cache point says nothing", `{"role":"user","content":[{"text":"Hi"},{"cachePoint":{"type":"default"}}]}`, "user: text Hi"},
		{"a result", `{"role":"user","content":[{"toolResult":{"toolUseId":"c1","status":"error","content":[{"json":{"a": 1}},{"image":{"format":"png","source":{"bytes":"AA=="}}}]}}]}`, `user: tool_result c1 {"a":1} (failed) | media image/png AA==`},
	})
}

func TestConverseAnswers(t *testing.T) {
	hello := converseFrames(`{"contentBlockDelta":{"delta":{"text":"Hi"}}}`)
	damaged := hello[:len(hello)-8] + "X" + hello[len(hello)-7:]
	checkAnswers(t, &bedrockConverse, []readingCase{
		{"the cache is added to the input",
			`{"output":{"message":{"content":[{"text":"Hi"}]}},"stopReason":"end_turn","usage":{"inputTokens":1,"cacheReadInputTokens":20,"cacheWriteInputTokens":300,"cacheDetails":[{"ttl":"1h","inputTokens":100}],"outputTokens":4}}`,
			"[text Hi] 321/20/4 writes=300 long=100 stop=end_turn"},
		{"an exception after a 200", hello + awsFrame("exception", ":exception-type", "throttlingException", `{"message":"Slow down"}`), "[text Hi] ?/?/? error=Slow down unfinished"},
		{"an error with no payload", awsFrame("error", ":error-message", "Lost", ""), "[] ?/?/? error=Lost unfinished"},
		{"a wrong checksum ends the stream", hello + damaged + hello, "[text Hi] ?/?/? unfinished"},
	})
}

func TestInvokeTurns(t *testing.T) {
	checkTurns(t, &bedrockInvoke, []readingCase{
		{"a prompt", `"Hi"`, "user: text Hi"},
		{"Claude", `{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"ok"}]}`, "user: tool_result c1 ok"},
		{"Nova", `{"role":"user","content":[{"toolResult":{"toolUseId":"c1","content":[{"text":"ok"}]}}]}`, "user: tool_result c1 ok"},
		{"Mistral", `{"role":"tool","tool_call_id":"c1","content":"ok"}`, "user: tool_result c1 ok"},
	})
}

func TestInvokeAnswers(t *testing.T) {
	const metrics = `"amazon-bedrock-invocationMetrics":{"inputTokenCount":70,"outputTokenCount":80}`
	checkAnswers(t, &bedrockInvoke, []readingCase{
		{"Claude", `{"content":[{"type":"text","text":"Hi"}],"usage":{"input_tokens":3,"output_tokens":2}}`, "[text Hi] 3/?/2"},
		{"the first Claudes", invokeFrames(`{"type":"completion","completion":"H"}`, `{"completion":"i","stop_reason":"stop",`+metrics+`}`), "[text Hi] 70/?/80 stop=stop"},
		{"Nova", `{"output":{"message":{"content":[{"text":"Hi"}]}},"usage":{"inputTokens":3,"cacheReadInputTokenCount":4,"outputTokens":2}}`, "[text Hi] 7/4/2"},
		{"Titan", `{"inputTextTokenCount":3,"results":[{"tokenCount":2,"outputText":"Hi","completionReason":"FINISH"}]}`, "[text Hi] 3/?/2 stop=FINISH"},
		{"Llama's own counts beat the metrics", invokeFrames(
			`{"generation":"H","prompt_token_count":3,"generation_token_count":1,"stop_reason":null}`,
			`{"generation":"i","prompt_token_count":null,"generation_token_count":2,"stop_reason":"stop",`+metrics+`}`), "[text Hi] 3/?/2 stop=stop"},
		{"Mistral", `{"outputs":[{"text":"Hi","stop_reason":"stop"}]}`, "[text Hi] ?/?/? stop=stop"},
		{"Mistral's chat", invokeFrames(`{"choices":[{"message":{"content":"H"}}]}`, `{"choices":[{"message":{"content":"i"},"stop_reason":"stop"}],`+metrics+`}`), "[text Hi] 70/?/80 stop=stop"},
		{"an unknown model", invokeFrames(`{"words":"Hi",` + metrics + `}`), "[] 70/?/80"},
	})
}
