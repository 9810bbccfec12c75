package provider

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// openAIChat is OpenAI's Chat Completions API, which most other services
// imitate.
var openAIChat = Format{
	Name:    "openai-chat",
	History: []string{"messages"},
	Tools:   []string{"tools", "functions"},
	TurnIDs: []string{
		"tool_call_id", "tool_calls.#.id", "tool_calls.#.extra_content.google.thought_signature",
		"reasoning_details.#.id", "reasoning_details.#.signature", "thinking_blocks.#.signature",
	},
	routes: []route{
		{suffix: "/chat/completions"},
		{suffix: ":rawPredict", under: "/publishers/mistralai/"},
		{suffix: ":streamRawPredict", under: "/publishers/mistralai/", stream: true},
	},
	readTurn:  chatTurn,
	readWhole: chatWhole,
	readEvent: chatEvent,
}

func chatTurn(message gjson.Result) trace.Turn {
	role, content := message.Get("role").Str, readContent(message.Get("content"), openAIPart)
	if role == "tool" || role == "function" {
		result := trace.Block{CallID: message.Get("tool_call_id").Str, Name: message.Get("name").Str}
		return trace.Turn{Speaker: trace.User, Blocks: toolResultBlocks(result, content)}
	}
	var blocks []trace.Block
	if reasoning := first(message, "reasoning_content", "reasoning").Str; reasoning != "" {
		blocks = thinkingBlock(reasoning)
	}
	blocks = append(blocks, content...)
	blocks = append(blocks, textBlock(message.Get("refusal").Str)...)
	for call := range each(first(message, "tool_calls", "function_call")) {
		blocks = append(blocks, chatToolCall(call)...)
	}
	return trace.Turn{Speaker: speaker(role), Blocks: blocks}
}

func chatToolCall(call gjson.Result) []trace.Block {
	id := call.Get("id").Str
	if custom := call.Get("custom"); custom.IsObject() {
		return toolUseBlock(id, custom.Get("name").Str, appendString(nil, custom.Get("input").Str))
	}
	if function := call.Get("function"); function.IsObject() {
		call = function
	}
	return toolUseBlock(id, call.Get("name").Str, argumentsIn(call.Get("arguments")))
}

// openAIPart reads a content part of either of OpenAI's formats.
func openAIPart(part gjson.Result) []trace.Block {
	kind := part.Get("type").Str
	switch kind {
	case "text", "input_text", "output_text", "summary_text", "reasoning_text":
		return textBlock(part.Get("text").Str)
	case "refusal":
		return textBlock(part.Get("refusal").Str)
	case "image_url", "input_image", "computer_screenshot":
		return mediaBlock("", first(part, "image_url.url", "image_url", "file_id").Str)
	case "file", "input_file":
		return mediaBlock("", first(part, "file.file_data", "file.file_id", "file_data", "file_url", "file_id").Str)
	case "input_audio":
		return mediaBlock("audio/"+part.Get("input_audio.format").Str, part.Get("input_audio.data").Str)
	}
	return unknownBlock(kind, part, "cache_control")
}

func chatWhole(d *draft, completion gjson.Result) {
	d.ID, d.Model = completion.Get("id").Str, completion.Get("model").Str
	choice := completion.Get("choices.0")
	d.Blocks = chatTurn(choice.Get("message")).Blocks
	d.StopReason = first(choice, "finish_reason", "stop_reason").Str
	d.Usage = chatUsage(completion.Get("usage"))
}

func chatUsage(usage gjson.Result) trace.Usage {
	return openAIUsage(usage, "prompt_tokens", "completion_tokens")
}

func chatEvent(d *draft, _ string, chunk gjson.Result) {
	if strings.HasPrefix(chunk.Raw, endOfChat) {
		d.Finished = true
		return
	}
	for key, value := range chunk.All() {
		switch key.Str {
		case "id":
			keep(&d.ID, value) // Azure's first chunk has an empty id and model.
		case "model":
			keep(&d.Model, value)
		case "choices":
			for choice := range each(value) {
				chatChoice(d, choice)
			}
		case "usage":
			if value.IsObject() {
				d.Usage = chatUsage(value)
			}
		case "error":
			d.fail(chunk)
		}
	}
}

func chatChoice(d *draft, choice gjson.Result) {
	var index int
	var delta, stop gjson.Result
	for key, value := range choice.All() {
		switch key.Str {
		case "index":
			index = int(value.Num)
		case "delta", "message": // Mistral on Bedrock streams messages.
			if !delta.IsObject() {
				delta = value
			}
		case "finish_reason", "stop_reason":
			if stop.Str == "" {
				stop = value
			}
		}
	}
	if index == 0 && stop.Str != "" {
		d.StopReason = stop.Str
	}
	chatDelta(d, index, delta)
}

func chatDelta(d *draft, choice int, delta gjson.Result) {
	for key, value := range delta.All() {
		switch key.Str {
		case "content":
			d.add(slot{choice: choice, kind: trace.Text}, trace.Text, value)
		case "refusal":
			d.add(slot{choice: choice, index: 1, kind: trace.Text}, trace.Text, value)
		case "reasoning_content":
			d.add(slot{choice: choice, kind: trace.Thinking}, trace.Thinking, value)
		case "reasoning":
			kind := trace.Thinking
			if delta.Get("reasoning_content").Str != "" {
				kind = "" // a copy: to be masked, but not shown twice
			}
			d.add(slot{choice: choice, kind: kind}, kind, value)
		case "reasoning_details": // OpenRouter's copy
			for detail := range each(value) {
				d.add(slot{choice: choice, index: 1}, "", first(detail, "text", "summary"))
			}
		case "tool_calls", "function_call":
			for call := range each(value) {
				chatToolDelta(d, choice, call)
			}
		}
	}
}

func chatToolDelta(d *draft, choice int, call gjson.Result) {
	id := call.Get("id").Str
	s := slot{choice: choice, index: d.position, kind: trace.ToolUse}
	if index := call.Get("index"); index.Type == gjson.Number {
		s.index = int(index.Num)
	}
	// Some imitators give all calls one index, or none: a new id is a new call.
	if p := d.bySlot[s]; p != nil && id != "" && p.block.CallID != "" && p.block.CallID != id {
		d.end(s)
	}
	d.position = s.index

	p := d.part(s, trace.ToolUse)
	keep(&p.block.CallID, call.Get("id"))
	if tool := first(call, "function", "custom"); tool.IsObject() {
		call = tool
	}
	for key, value := range call.All() {
		switch key.Str {
		case "name":
			keep(&p.block.Name, value)
		case "arguments", "input":
			p.rawInput = key.Str == "input"
			if value.IsObject() {
				p.block.Input = argumentsIn(value)
			}
			d.add(s, trace.ToolUse, value)
		}
	}
}
