package scripted

import (
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// chatCompletions speaks OpenAI's Chat Completions, which has no place for
// thinking but in the token counts.
func chatCompletions(script Script, _ *http.Request, body gjson.Result) reply {
	a := script.answer(chatQuestion(script, body))
	message, changes, reason := chatMessage(a)
	head := object{"id": newID("chatcmpl-"), "object": "chat.completion", "created": time.Now().Unix(), "model": a.model}
	counts := object{
		"prompt_tokens":             a.usage.input,
		"prompt_tokens_details":     object{"cached_tokens": a.usage.cached},
		"completion_tokens":         a.usage.output,
		"completion_tokens_details": object{"reasoning_tokens": a.usage.reasoning},
		"total_tokens":              a.usage.input + a.usage.output,
	}
	if !body.Get("stream").Bool() {
		choice := object{"index": 0, "message": message, "finish_reason": reason}
		return reply{whole: head.with(object{"choices": []object{choice}, "usage": counts})}
	}

	head["object"] = "chat.completion.chunk"
	chunk := func(change object, reason any) object {
		return head.with(object{"choices": []object{{"index": 0, "delta": change, "finish_reason": reason}}})
	}
	var chunks []object
	for _, change := range changes {
		chunks = append(chunks, chunk(change, nil))
	}
	chunks = append(chunks, chunk(object{}, reason))
	if body.Get("stream_options.include_usage").Bool() {
		chunks = append(chunks, head.with(object{"choices": []object{}, "usage": counts}))
	}
	stream := dataEvents(chunks, "\n")
	stream.frames = append(stream.frames, "data: [DONE]\n\n")
	return stream
}

func chatQuestion(script Script, body gjson.Result) question {
	q := question{model: body.Get("model").Str, size: len(body.Raw), schema: body.Get("response_format.json_schema.schema")}
	for _, function := range body.Get("tools.#.function").Array() {
		q.offer(function.Get("name"), function.Get("parameters"))
	}
	for _, message := range body.Get(`messages.#(role=="assistant")#`).Array() {
		script.follow(&q, message.Get("content"), len(message.Get("tool_calls").Array()))
	}
	return q
}

// chatMessage returns a message, the deltas that add up to it, and why it ends.
func chatMessage(a answer) (message object, changes []object, reason string) {
	message = object{"role": "assistant", "content": nil}
	changes = []object{{"role": "assistant"}}
	if a.text != "" {
		message["content"] = a.text
	}
	for _, piece := range deltas(a.text) {
		changes = append(changes, object{"content": piece})
	}
	if a.tool == "" {
		return message, changes, "stop"
	}
	arguments := encode(a.arguments)
	call := object{"id": newID("call_"), "type": "function", "function": object{"name": a.tool, "arguments": arguments}}
	message["tool_calls"] = []object{call}
	opening := call.with(object{"index": 0, "function": object{"name": a.tool, "arguments": ""}})
	changes = append(changes, object{"tool_calls": []object{opening}})
	for _, piece := range deltas(arguments) {
		changes = append(changes, object{"tool_calls": []object{{"index": 0, "function": object{"arguments": piece}}}})
	}
	return message, changes, "tool_calls"
}
