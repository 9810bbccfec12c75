package provider

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// anthropicMessages is Anthropic's Messages API, which Azure, Vertex and
// Bedrock also serve.
var anthropicMessages = Format{
	Name:    "anthropic-messages",
	History: []string{"messages"},
	System:  []string{"system"},
	Tools:   []string{"tools"},
	TurnIDs: []string{"content.#.id", "content.#.tool_use_id", "content.#.signature", "content.#.caller.tool_id"},
	routes: []route{
		{suffix: "/messages", unless: []string{"/threads/"}}, // Those are OpenAI's assistants.
		{suffix: "/messages/count_tokens", auxiliary: true},
		{suffix: "/count-tokens:rawPredict", under: "/publishers/anthropic/", auxiliary: true},
		{suffix: ":rawPredict", under: "/publishers/anthropic/"},
		{suffix: ":streamRawPredict", under: "/publishers/anthropic/", stream: true},
	},
	readTurn:  anthropicTurn,
	readWhole: anthropicWhole,
	readEvent: anthropicEvent,
}

func anthropicTurn(turn gjson.Result) trace.Turn {
	return trace.Turn{Speaker: speaker(turn.Get("role").Str), Blocks: readContent(turn.Get("content"), anthropicBlock)}
}

func anthropicBlock(block gjson.Result) []trace.Block {
	if block.Get("type").Str != "tool_result" {
		return anthropicPlainBlock(block)
	}
	result := trace.Block{CallID: block.Get("tool_use_id").Str, Failed: block.Get("is_error").Bool()}
	return toolResultBlocks(result, readContent(block.Get("content"), anthropicPlainBlock))
}

// anthropicPlainBlock reads a block that holds no others.
func anthropicPlainBlock(block gjson.Result) []trace.Block {
	kind := block.Get("type").Str
	switch kind {
	case "text":
		return textBlock(block.Get("text").Str)
	case "thinking", "redacted_thinking":
		return thinkingBlock(block.Get("thinking").Str)
	case "tool_use":
		return toolUseBlock(block.Get("id").Str, block.Get("name").Str, arguments(block.Get("input").Raw))
	case "image", "document":
		source := block.Get("source")
		if data := first(source, "data", "url", "file_id"); data.Exists() && source.Get("type").Str != "text" {
			return mediaBlock(source.Get("media_type").Str, data.Str)
		}
	}
	return unknownBlock(kind, block, "cache_control")
}

func anthropicWhole(d *draft, message gjson.Result) {
	d.ID, d.Model = message.Get("id").Str, message.Get("model").Str
	d.StopReason = message.Get("stop_reason").Str
	d.addWhole(0, readContent(message.Get("content"), anthropicBlock))
	anthropicUsage(&d.Usage, message.Get("usage"))
}

func anthropicEvent(d *draft, _ string, event gjson.Result) {
	if d.repeat(event) {
		return
	}
	switch kind := event.Get("type"); kind.Str {
	case "content_block_delta":
		index := event.Get("index")
		text := anthropicDelta(d, slot{index: int(index.Int())}, event.Get("delta"))
		if text.Str != "" && index.Exists() && max(kind.Index, index.Index) < text.Index {
			d.expectMore(event, text)
		}
	case "content_block_start":
		s, block := slot{index: int(event.Get("index").Int())}, event.Get("content_block")
		d.part(s, trace.Text).announce(anthropicBlock(block))
		anthropicDelta(d, s, block) // A block may start with some of its text.
	case "message_start":
		anthropicWhole(d, event.Get("message"))
		d.Usage.Output = nil // It is a placeholder until message_delta.
	case "message_delta":
		keep(&d.StopReason, event.Get("delta.stop_reason"))
		anthropicUsage(&d.Usage, event.Get("usage"))
	case "message_stop":
		d.Finished = true
	case "error", "":
		d.fail(event)
	}
}

// anthropicDelta adds a delta's string, and returns it.
func anthropicDelta(d *draft, s slot, delta gjson.Result) gjson.Result {
	for key, value := range delta.All() {
		switch key.Str {
		case "text":
			d.add(s, trace.Text, value)
		case "thinking":
			d.add(s, trace.Thinking, value)
		case "partial_json":
			d.add(s, trace.ToolUse, value)
		default:
			continue
		}
		return value
	}
	return gjson.Result{}
}

// anthropicUsage overwrites, since a stream's counts are cumulative.
func anthropicUsage(u *trace.Usage, usage gjson.Result) {
	updatePrompt(u, usage.Get("input_tokens"), usage.Get("cache_read_input_tokens"), usage.Get("cache_creation_input_tokens"))
	if output := count(usage.Get("output_tokens")); output != nil {
		u.Output = output
	}
	update(&u.LongCacheWrites, usage.Get("cache_creation.ephemeral_1h_input_tokens"))
	update(&u.Reasoning, usage.Get("output_tokens_details.thinking_tokens"))
	update(&u.WebSearches, usage.Get("server_tool_use.web_search_requests"))
}
