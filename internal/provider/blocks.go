package provider

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// A blockReader reads one element of a content list. It returns a list, since
// an element may say nothing, and a tool's result may bring images.
type blockReader func(element gjson.Result) []trace.Block

// readContent reads a list of elements, or a plain string in its place.
func readContent(content gjson.Result, read blockReader) []trace.Block {
	var blocks []trace.Block
	for element := range each(content) {
		if element.IsObject() {
			blocks = append(blocks, read(element)...)
		} else {
			blocks = append(blocks, textBlock(element.Str)...)
		}
	}
	return blocks
}

func speaker(role string) trace.Speaker {
	switch role {
	case "system", "developer":
		return trace.System
	case "assistant", "model":
		return trace.Assistant
	default:
		return trace.User
	}
}

func textBlock(text string) []trace.Block {
	if text == "" {
		return nil
	}
	return []trace.Block{{Kind: trace.Text, Text: text}}
}

// thinkingBlock keeps an empty text, which is thinking that was not shown.
func thinkingBlock(text string) []trace.Block {
	return []trace.Block{{Kind: trace.Thinking, Text: text}}
}

func toolUseBlock(id, name string, input []byte) []trace.Block {
	return []trace.Block{{Kind: trace.ToolUse, CallID: id, Name: name, Input: input}}
}

// argumentsIn reads arguments that are JSON inside a string, as OpenAI has
// them, or the object itself, as some of its imitators do.
func argumentsIn(value gjson.Result) []byte {
	if value.Type == gjson.JSON {
		return arguments(value.Raw)
	}
	return arguments(value.Str)
}

// toolResultBlocks makes a result's content its text, one line for each
// element, and lets the media in it follow.
func toolResultBlocks(result trace.Block, content []trace.Block) []trace.Block {
	result.Kind = trace.ToolResult
	blocks := []trace.Block{result}
	var texts []string
	for _, block := range content {
		if block.Kind == trace.Media {
			blocks = append(blocks, block)
		} else {
			texts = append(texts, block.Text)
		}
	}
	blocks[0].Text = strings.Join(texts, "\n")
	return blocks
}

// mediaBlock takes base64, a URL or a file's id. It unpacks a data URL.
func mediaBlock(mediaType, data string) []trace.Block {
	if rest, ok := strings.CutPrefix(data, "data:"); ok {
		if declared, content, ok := strings.Cut(rest, ";base64,"); ok {
			mediaType, data = declared, content
		}
	}
	return []trace.Block{{Kind: trace.Media, MediaType: mediaType, Data: data}}
}

// unknownBlock keeps an element as JSON, without the named members.
func unknownBlock(name string, element gjson.Result, omit ...string) []trace.Block {
	return []trace.Block{{Kind: trace.Unknown, Name: name, Text: canonical(element, omit...)}}
}
