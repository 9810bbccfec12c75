package provider

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// bedrockInvoke carries each model's own format. A model's id may be an ARN
// that does not name the maker, so the shape of the body decides.
var bedrockInvoke = Format{
	Name:    "bedrock-invoke",
	History: []string{"messages", "prompt", "inputText", "message"},
	System:  []string{"system"},
	Tools:   []string{"tools", "toolConfig.tools"},
	TurnIDs: []string{
		"content.#.id", "content.#.tool_use_id", "content.#.signature",
		"content.#.toolUse.toolUseId", "content.#.toolResult.toolUseId",
		"content.#.reasoningContent.reasoningText.signature",
		"tool_call_id", "tool_calls.#.id",
	},
	routes: []route{
		{suffix: "/invoke", under: "/model/", unless: []string{"embed", "rerank", "-image-", "nova-canvas", "stability."}},
		{suffix: "/invoke-with-response-stream", under: "/model/", stream: true},
	},
	readTurn:  invokeTurn,
	readWhole: invokeWhole,
	readEvent: invokeEvent,
}

func invokeTurn(turn gjson.Result) trace.Turn {
	content := turn.Get("content")
	switch {
	case !content.IsArray() || first(turn, "tool_calls", "tool_call_id").Exists():
		return chatTurn(turn)
	case content.Get("0.type").Exists():
		return anthropicTurn(turn)
	default:
		return converseTurn(turn) // Nova
	}
}

func invokeWhole(d *draft, answer gjson.Result) {
	switch {
	case answer.Get("content").IsArray():
		anthropicWhole(d, answer)
	case answer.Get("output.message").Exists():
		converseWhole(d, answer) // Nova
	case answer.Get("choices.0.message").Exists():
		chatWhole(d, answer)
	default:
		invokeCompletion(d, answer)
	}
	invokeMetrics(d, answer)
}

func invokeEvent(d *draft, _ string, event gjson.Result) {
	switch {
	case event.Get("type").Exists() && !event.Get("completion").Exists():
		anthropicEvent(d, "", event)
	case event.Get("choices").Exists() && !event.Get("choices.0.text").Exists():
		chatEvent(d, "", event)
	case novaEvent(d, event), invokeCompletion(d, event):
	default:
		d.offer(event) // Base64 would hide a secret in it from any other mask.
	}
	invokeMetrics(d, event)
}

// novaEvent reads a Converse event under its name, and reports whether it was one.
func novaEvent(d *draft, event gjson.Result) bool {
	for name, inner := range event.All() {
		switch name.Str {
		case "messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", "metadata":
			converseEvent(d, name.Str, inner)
			return true
		}
	}
	return false
}

// invokeCompletion reads the models that continue a plain prompt, whole or
// streamed: Titan, Llama, Mistral, DeepSeek, Cohere and the first Claudes. It
// reports whether it found their text.
func invokeCompletion(d *draft, answer gjson.Result) bool {
	result := answer
	if listed := first(answer, "results.0", "outputs.0", "choices.0", "generations.0"); listed.IsObject() {
		result = listed
	}
	text := first(result, "outputText", "generation", "completion", "text")
	d.add(slot{}, trace.Text, text)
	keep(&d.StopReason, first(result, "completionReason", "stop_reason", "finish_reason"))
	if input := count(first(answer, "inputTextTokenCount", "prompt_token_count")); input != nil {
		d.Usage.Input = input
	}
	if output := count(first(result, "tokenCount", "totalOutputTextTokenCount", "generation_token_count")); output != nil {
		d.Usage.Output = output
	}
	return text.Type == gjson.String
}

// invokeMetrics reads what Bedrock adds to a stream's last event, for the
// counts that the model did not give.
func invokeMetrics(d *draft, event gjson.Result) {
	metrics := event.Get("amazon-bedrock-invocationMetrics")
	if !metrics.IsObject() {
		return
	}
	d.Finished = true
	if d.Usage.Input == nil {
		updatePrompt(&d.Usage, metrics.Get("inputTokenCount"), metrics.Get("cacheReadInputTokenCount"), metrics.Get("cacheWriteInputTokenCount"))
	}
	if d.Usage.Output == nil {
		d.Usage.Output = count(metrics.Get("outputTokenCount"))
	}
}
