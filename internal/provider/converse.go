package provider

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// bedrockConverse is Bedrock's one format for all of its models.
var bedrockConverse = Format{
	Name:    "bedrock-converse",
	History: []string{"messages", "input.converse.messages"},
	System:  []string{"system", "input.converse.system"},
	Tools:   []string{"toolConfig.tools", "input.converse.toolConfig.tools"},
	TurnIDs: []string{
		"content.#.toolUse.toolUseId", "content.#.toolResult.toolUseId",
		"content.#.reasoningContent.reasoningText.signature",
	},
	routes: []route{
		{suffix: "/converse", under: "/model/"},
		{suffix: "/converse-stream", under: "/model/", stream: true},
		{suffix: "/count-tokens", under: "/model/", auxiliary: true},
	},
	readTurn:  converseTurn,
	readWhole: converseWhole,
	readEvent: converseEvent,
}

func converseTurn(turn gjson.Result) trace.Turn {
	return trace.Turn{Speaker: speaker(turn.Get("role").Str), Blocks: readContent(turn.Get("content"), converseBlock)}
}

func converseBlock(block gjson.Result) []trace.Block {
	tool := block.Get("toolResult")
	if !tool.IsObject() {
		return conversePlainBlock(block)
	}
	result := trace.Block{CallID: tool.Get("toolUseId").Str, Failed: tool.Get("status").Str == "error"}
	return toolResultBlocks(result, readContent(tool.Get("content"), conversePlainBlock))
}

// conversePlainBlock reads a block that holds no others. Its key is its type.
func conversePlainBlock(block gjson.Result) []trace.Block {
	for key, value := range block.All() {
		switch key.Str {
		case "cachePoint": // It moves from request to request, and says nothing.
			continue
		case "text":
			return textBlock(value.Str)
		case "json":
			return textBlock(string(arguments(value.Raw)))
		case "citationsContent":
			return textBlock(value.Get("content.0.text").Str)
		case "reasoningContent":
			return thinkingBlock(value.Get("reasoningText.text").Str)
		case "toolUse":
			if value.Get("type").Str == "server_tool_use" {
				return unknownBlock("server_tool_use", value)
			}
			return toolUseBlock(value.Get("toolUseId").Str, value.Get("name").Str, arguments(value.Get("input").Raw))
		case "image", "video", "audio", "document":
			if data := first(value, "source.bytes", "source.s3Location.uri"); data.Exists() {
				family := key.Str
				if family == "document" {
					family = "application"
				}
				return mediaBlock(family+"/"+value.Get("format").Str, data.Str)
			}
		}
		return unknownBlock(key.Str, block)
	}
	return nil
}

func converseWhole(d *draft, answer gjson.Result) {
	d.Blocks = readContent(answer.Get("output.message.content"), converseBlock)
	d.StopReason = answer.Get("stopReason").Str
	converseUsage(&d.Usage, answer.Get("usage"))
}

func converseEvent(d *draft, name string, event gjson.Result) {
	s := slot{index: int(event.Get("contentBlockIndex").Int())}
	switch name {
	case "contentBlockStart":
		d.part(s, trace.Text).announce(conversePlainBlock(event.Get("start")))
	case "contentBlockDelta":
		converseDelta(d, s, event.Get("delta"))
	case "messageStop":
		d.StopReason = event.Get("stopReason").Str
	case "metadata": // It follows messageStop.
		converseUsage(&d.Usage, event.Get("usage"))
		d.Finished = true
	}
}

func converseDelta(d *draft, s slot, delta gjson.Result) {
	for key, value := range delta.All() {
		switch key.Str {
		case "text":
			d.add(s, trace.Text, value)
		case "toolUse":
			d.add(s, trace.ToolUse, value.Get("input"))
		case "reasoningContent":
			d.part(s, trace.Thinking) // It may be all signature.
			d.add(s, trace.Thinking, value.Get("text"))
		default:
			d.offer(value)
		}
	}
}

// converseUsage also knows the names that Nova uses under Invoke.
func converseUsage(u *trace.Usage, usage gjson.Result) {
	updatePrompt(u, usage.Get("inputTokens"),
		first(usage, "cacheReadInputTokens", "cacheReadInputTokenCount"),
		first(usage, "cacheWriteInputTokens", "cacheWriteInputTokenCount"))
	u.Output = count(usage.Get("outputTokens"))
	update(&u.LongCacheWrites, usage.Get(`cacheDetails.#(ttl=="1h").inputTokens`))
}
