package scripted

import (
	"net/http"
	"path"
	"strings"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"
)

// bedrockInvoke speaks Claude's own format, whatever the model.
func bedrockInvoke(script Script, r *http.Request, body gjson.Result) reply {
	message, _ := anthropicAnswer(script.answer(invokeQuestion(script, r, body)))
	return reply{whole: message}
}

func bedrockInvokeStream(script Script, r *http.Request, body gjson.Result) reply {
	a := script.answer(invokeQuestion(script, r, body))
	_, events := anthropicAnswer(a)
	events[len(events)-1]["amazon-bedrock-invocationMetrics"] = object{
		"inputTokenCount": a.usage.input - a.usage.cached, "cacheReadInputTokenCount": a.usage.cached, "outputTokenCount": a.usage.output,
	}
	var stream reply
	for _, event := range events {
		stream.addAWSEvent("chunk", object{"bytes": []byte(encode(event))})
	}
	return stream
}

// invokeQuestion names the model as its maker does, without Bedrock's region
// before it or version after it.
func invokeQuestion(script Script, r *http.Request, body gjson.Result) question {
	q := anthropicQuestion(script, body)
	id := path.Base(path.Dir(r.URL.Path))
	q.model = strings.TrimSuffix(id[strings.LastIndex(id, ".")+1:], "-v1:0")
	return q
}

func bedrockConverse(script Script, _ *http.Request, body gjson.Result) reply {
	a := script.answer(converseQuestion(script, body))
	var content []object
	if a.text != "" {
		content = append(content, object{"text": a.text})
	}
	if a.tool != "" {
		content = append(content, object{"toolUse": converseToolUse(a).with(object{"input": a.arguments})})
	}
	output := object{"message": object{"role": "assistant", "content": content}}
	return reply{whole: converseMetadata(a).with(converseStop(a)).with(object{"output": output})}
}

func bedrockConverseStream(script Script, _ *http.Request, body gjson.Result) reply {
	a := script.answer(converseQuestion(script, body))
	var stream reply
	stream.addAWSEvent("messageStart", object{"role": "assistant"})
	block := object{"contentBlockIndex": 0}
	if a.text != "" {
		for _, piece := range deltas(a.text) {
			stream.addAWSEvent("contentBlockDelta", block.with(object{"delta": object{"text": piece}}))
		}
		stream.addAWSEvent("contentBlockStop", block)
		block = object{"contentBlockIndex": 1}
	}
	if a.tool != "" {
		stream.addAWSEvent("contentBlockStart", block.with(object{"start": object{"toolUse": converseToolUse(a)}}))
		for _, piece := range deltas(encode(a.arguments)) {
			stream.addAWSEvent("contentBlockDelta", block.with(object{"delta": object{"toolUse": object{"input": piece}}}))
		}
		stream.addAWSEvent("contentBlockStop", block)
	}
	stream.addAWSEvent("messageStop", converseStop(a))
	stream.addAWSEvent("metadata", converseMetadata(a))
	return stream
}

func converseQuestion(script Script, body gjson.Result) question {
	q := question{size: len(body.Raw)}
	for _, tool := range body.Get("toolConfig.tools.#.toolSpec").Array() {
		q.offer(tool.Get("name"), tool.Get("inputSchema.json"))
	}
	for _, message := range body.Get(`messages.#(role=="assistant")#`).Array() {
		script.follow(&q, message.Get("content"), len(message.Get("content.#.toolUse").Array()))
	}
	return q
}

func converseToolUse(a answer) object {
	return object{"toolUseId": newID("tooluse_"), "name": a.tool}
}

func converseStop(a answer) object {
	if a.tool != "" {
		return object{"stopReason": "tool_use"}
	}
	return object{"stopReason": "end_turn"}
}

// converseMetadata counts the cache beside the input, not as a part of it.
func converseMetadata(a answer) object {
	return object{"metrics": object{"latencyMs": 1}, "usage": object{
		"inputTokens": a.usage.input - a.usage.cached, "cacheReadInputTokens": a.usage.cached,
		"outputTokens": a.usage.output, "totalTokens": a.usage.input + a.usage.output,
	}}
}

// addAWSEvent adds a frame of an AWS event stream.
func (r *reply) addAWSEvent(name string, payload object) {
	message := eventstream.Message{Payload: []byte(encode(payload))}
	message.Headers.Set(":event-type", eventstream.StringValue(name))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	message.Headers.Set(":message-type", eventstream.StringValue("event"))
	var frame strings.Builder
	if err := eventstream.NewEncoder().Encode(&frame, message); err != nil {
		panic(err) // the headers are short, and a Builder takes any write
	}
	r.contentType, r.frames = "application/vnd.amazon.eventstream", append(r.frames, frame.String())
}
