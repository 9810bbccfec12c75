package trace

import (
	"encoding/json"
	"strings"
)

// A Turn is one entry of a conversation, in any provider's format.
type Turn struct {
	Speaker Speaker
	Blocks  []Block
}

// Speaker says who a turn is from. Tool results are the user's.
type Speaker string

// The speakers.
const (
	System    Speaker = "system" // OpenAI's "developer" too
	User      Speaker = "user"
	Assistant Speaker = "assistant"
)

// A Block is one part of a turn or an answer.
type Block struct {
	Kind BlockKind
	// Text is the words of a Text or Thinking block, the output of a
	// ToolResult, or the JSON of an Unknown block.
	Text   string
	CallID string          // pairs a ToolUse with its ToolResult; may be empty
	Name   string          // a tool's name, or an Unknown block's type
	Input  json.RawMessage // a ToolUse's arguments; always valid JSON
	Failed bool            // the ToolResult reports an error

	MediaType string // of Media, such as image/png
	Data      string // Media's base64 content, or its URL or file id
}

// BlockKind says what a block holds.
type BlockKind string

// The kinds of block.
const (
	Text       BlockKind = "text"
	Thinking   BlockKind = "thinking"
	ToolUse    BlockKind = "tool_use" // a tool that the agent is asked to run
	ToolResult BlockKind = "tool_result"
	ToolOffer  BlockKind = "tool_offer" // tools that are defined inside the conversation
	Media      BlockKind = "media"
	Unknown    BlockKind = "unknown" // tools that the provider runs itself, too
)

// An Answer is what a model said, joined from its stream if it had one.
type Answer struct {
	ID         string
	Model      string
	Blocks     []Block // of the first choice
	StopReason string  // in the provider's own words
	Error      string  // the provider's message, which can also follow a 200
	Usage      Usage
	// Finished is set when the format's own end was seen, whatever then
	// became of the connection.
	Finished bool
}

// Text joins the answer's text blocks, without its thinking.
func (a Answer) Text() string {
	var text strings.Builder
	for _, block := range a.Blocks {
		if block.Kind == Text {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}
