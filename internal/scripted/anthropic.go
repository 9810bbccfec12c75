package scripted

import (
	"net/http"

	"github.com/tidwall/gjson"
)

func anthropicCount(_ Script, _ *http.Request, body gjson.Result) reply {
	return reply{whole: object{"input_tokens": tokens(len(body.Raw))}}
}

func anthropicMessages(script Script, _ *http.Request, body gjson.Result) reply {
	message, events := anthropicAnswer(script.answer(anthropicQuestion(script, body)))
	if body.Get("stream").Bool() {
		return namedEvents(events)
	}
	return reply{whole: message}
}

func anthropicQuestion(script Script, body gjson.Result) question {
	q := question{model: body.Get("model").Str, size: len(body.Raw), schema: body.Get("output_config.format.schema")}
	for _, tool := range body.Get("tools").Array() {
		q.offer(tool.Get("name"), tool.Get("input_schema"))
	}
	for _, message := range body.Get(`messages.#(role=="assistant")#`).Array() {
		script.follow(&q, message.Get("content"), len(message.Get(`content.#(type=="tool_use")#`).Array()))
	}
	return q
}

// anthropicAnswer returns a message, and the events that add up to it.
func anthropicAnswer(a answer) (message object, events []object) {
	// The cache is counted beside the input here, not as a part of it.
	written := (a.usage.input - a.usage.cached) * 3 / 4
	counts := object{
		"input_tokens":                a.usage.input - a.usage.cached - written,
		"cache_creation_input_tokens": written,
		"cache_read_input_tokens":     a.usage.cached,
		"output_tokens":               1,
	}
	message = object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": a.model,
		"content": []object{}, "stop_reason": nil, "stop_sequence": nil, "usage": counts,
	}
	events = []object{{"type": "message_start", "message": message}, {"type": "ping"}}

	var content []object
	add := func(start, final object, changes []object) {
		index := len(content)
		content = append(content, start.with(final))
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": start})
		for _, change := range changes {
			events = append(events, object{"type": "content_block_delta", "index": index, "delta": change})
		}
		events = append(events, object{"type": "content_block_stop", "index": index})
	}
	stop := object{"stop_reason": "end_turn", "stop_sequence": nil}
	if a.thinking != "" {
		signature := randomHex(24)
		add(object{"type": "thinking", "thinking": "", "signature": ""},
			object{"thinking": a.thinking, "signature": signature},
			append(anthropicDeltas("thinking_delta", "thinking", a.thinking), object{"type": "signature_delta", "signature": signature}))
	}
	if a.text != "" {
		add(object{"type": "text", "text": ""}, object{"text": a.text}, anthropicDeltas("text_delta", "text", a.text))
	}
	if a.tool != "" {
		stop["stop_reason"] = "tool_use"
		add(object{"type": "tool_use", "id": newID("toolu_"), "name": a.tool, "input": object{}},
			object{"input": a.arguments},
			anthropicDeltas("input_json_delta", "partial_json", encode(a.arguments)))
	}

	output := object{"output_tokens": a.usage.output}
	events = append(events, object{"type": "message_delta", "delta": stop, "usage": output}, object{"type": "message_stop"})
	return message.with(stop).with(object{"content": content, "usage": counts.with(output)}), events
}

func anthropicDeltas(kind, field, text string) []object {
	var changes []object
	for _, piece := range deltas(text) {
		changes = append(changes, object{"type": kind, field: piece})
	}
	return changes
}
