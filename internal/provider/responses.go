package provider

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// openAIResponses is OpenAI's Responses API. Its history is a flat list of
// items, so one answer comes back as several turns.
var openAIResponses = Format{
	Name:    "openai-responses",
	History: []string{"input"},
	System:  []string{"instructions"},
	Tools:   []string{"tools"},
	TurnIDs: []string{"id", "call_id", "encrypted_content", "approval_request_id", codexMetadata},
	routes: []route{
		{suffix: "/responses"},
		{suffix: "/responses/compact", auxiliary: true},
		{suffix: "/responses/input_tokens", auxiliary: true},
	},
	readTurn:  responsesTurn,
	readWhole: responsesWhole,
	readEvent: responsesEvent,
}

// codexMetadata holds the ids and times that Codex adds to every item.
const codexMetadata = "internal_chat_message_metadata_passthrough"

// betweenSummaries parts the summaries of one reasoning item.
const betweenSummaries = "\n\n"

func responsesTurn(item gjson.Result) trace.Turn {
	kind, role := item.Get("type").Str, item.Get("role").Str
	switch {
	case kind == "message" || kind == "" && role != "":
		return trace.Turn{Speaker: speaker(role), Blocks: readContent(item.Get("content"), openAIPart)}
	case kind == "additional_tools":
		return trace.Turn{Speaker: trace.System, Blocks: []trace.Block{{Kind: trace.ToolOffer, Text: item.Get("tools").Raw}}}
	case strings.HasSuffix(kind, "_output"):
		result := trace.Block{CallID: first(item, "call_id", "id").Str, Failed: item.Get("status").Str == "failed"}
		output := readContent(first(item, "output", "tools"), openAIPart)
		return trace.Turn{Speaker: trace.User, Blocks: toolResultBlocks(result, output)}
	case kind == "mcp_approval_response":
		return trace.Turn{Speaker: trace.User, Blocks: unknownBlock(kind, item, "id")}
	}
	return trace.Turn{Speaker: trace.Assistant, Blocks: responsesAction(kind, item)}
}

// responsesAction reads what a model does besides speaking.
func responsesAction(kind string, item gjson.Result) []trace.Block {
	id, name := item.Get("call_id").Str, item.Get("name").Str
	switch kind {
	case "function_call":
		return toolUseBlock(id, name, argumentsIn(item.Get("arguments")))
	case "custom_tool_call":
		return toolUseBlock(id, name, appendString(nil, item.Get("input").Str))
	case "local_shell_call", "shell_call", "apply_patch_call", "computer_call", "tool_search_call":
		// These tools are built in, but as a rule the agent runs them.
		if item.Get("execution").Str != "server" {
			input := argumentsIn(first(item, "action", "actions", "operation", "arguments"))
			return toolUseBlock(id, strings.TrimSuffix(kind, "_call"), input)
		}
	case "reasoning":
		var texts []string
		for _, field := range [...]string{"summary", "content"} {
			for _, block := range readContent(item.Get(field), openAIPart) {
				texts = append(texts, block.Text)
			}
		}
		return thinkingBlock(strings.Join(texts, betweenSummaries))
	case "item_reference", "": // The id is all that it says.
		return unknownBlock("item_reference", item)
	}
	return unknownBlock(kind, item, "id", "status", codexMetadata)
}

func responsesWhole(d *draft, response gjson.Result) {
	var status, incomplete string
	for key, value := range response.All() {
		switch key.Str {
		case "id":
			keep(&d.ID, value)
		case "model":
			keep(&d.Model, value)
		case "status":
			status = value.Str
		case "incomplete_details":
			incomplete = value.Get("reason").Str
		case "error":
			keep(&d.Error, value.Get("message"))
		case "output":
			responsesOutput(d, value)
		case "usage":
			searches := d.Usage.WebSearches
			d.Usage = openAIUsage(value, "input_tokens", "output_tokens")
			d.Usage.WebSearches = searches
		}
	}
	if status != "in_progress" && status != "queued" {
		d.StopReason = cmp.Or(incomplete, status)
	}
}

// responsesOutput replaces what was streamed, unless it is empty: ChatGPT's
// service does not repeat the items at the end.
func responsesOutput(d *draft, output gjson.Result) {
	var blocks []trace.Block
	var searches int64
	for item := range each(output) {
		if item.Get("role").Str != "user" { // A compaction repeats the prompts.
			blocks = append(blocks, responsesTurn(item).Blocks...)
			searches += billedSearches(item)
		}
	}
	if blocks != nil {
		d.Blocks, d.Usage.WebSearches = blocks, searches
	}
}

// billedSearches does not count opening a page, or finding words in one.
func billedSearches(item gjson.Result) int64 {
	if item.Get("type").Str == "web_search_call" && cmp.Or(item.Get("action.type").Str, "search") == "search" {
		return 1
	}
	return 0
}

func responsesEvent(d *draft, _ string, event gjson.Result) {
	switch kind := event.Get("type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.add(responsesSlot(d, event), trace.Text, event.Get("delta"))
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.add(responsesSlot(d, event), trace.Thinking, event.Get("delta"))
	case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta":
		d.add(responsesSlot(d, event), trace.ToolUse, event.Get("delta"))
	case "response.reasoning_summary_part.added":
		if p := d.part(responsesSlot(d, event), trace.Thinking); len(p.joined) > 0 {
			p.joined = append(p.joined, betweenSummaries...)
		}
	case "response.output_item.added":
		item, p := event.Get("item"), d.part(responsesSlot(d, event), trace.Text)
		p.announce(responsesTurn(item).Blocks)
		p.rawInput = item.Get("type").Str == "custom_tool_call"
	case "response.output_item.done":
		item := event.Get("item")
		d.part(responsesSlot(d, event), trace.Text).final = responsesTurn(item).Blocks
		d.Usage.WebSearches += billedSearches(item)
		d.position++
	case "response.created":
		keep(&d.ID, event.Get("response.id"))
		keep(&d.Model, event.Get("response.model"))
	case "response.completed", "response.incomplete", "response.failed":
		responsesWhole(d, event.Get("response"))
		d.Finished = true
	case "error", "":
		d.fail(event)
	default:
		// The input of the provider's own tools: to be masked, and shown once done.
		if strings.HasSuffix(kind, ".delta") && kind != "response.audio.delta" {
			d.add(slot{index: responsesSlot(d, event).index, kind: trace.Unknown}, "", event.Get("delta"))
		}
	}
}

// responsesSlot counts the items itself for servers that do not number them.
func responsesSlot(d *draft, event gjson.Result) slot {
	if index := event.Get("output_index"); index.Type == gjson.Number {
		return slot{index: int(index.Num)}
	}
	return slot{index: d.position}
}
