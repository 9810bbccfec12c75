package view

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Tool is a call that an SDK or an MCP server's wrapper made: a tool's, the
// clock's, or one for a random value.
type Tool struct {
	Name    string          `json:"name"` // such as send_email, github/create_issue or now
	Server  *string         `json:"server"`
	Effect  toolcall.Effect `json:"effect"`
	Input   json.RawMessage `json:"input"`
	Result  json.RawMessage `json:"result"`
	Error   *string         `json:"error"`
	Blocked bool            `json:"blocked"`
	Unasked bool            `json:"unasked"` // it is no call, but what a server said between calls
}

// ReadTool returns nil for a call over HTTP.
func ReadTool(reader *store.Reader, call trace.Call) (*Tool, error) {
	if !toolcall.IsRow(call) {
		return nil, nil
	}
	request, err := reader.Request(call.N)
	if err != nil {
		return nil, err
	}
	response, err := reader.Response(call.N)
	if err != nil {
		return nil, err
	}
	made := toolcall.FromRow(call)
	tool := &Tool{Name: toolcall.Label(call), Server: orNull(made.Server), Effect: made.Effect, Blocked: IsBlocked(call)}
	if input := request.Body.Bytes(); json.Valid(input) {
		tool.Input = input
	}
	outcome, _ := toolcall.ParseOutcome(response.Body) // a pack's may be anything, and --response has its bytes
	if tool.Result = outcome.Result; outcome.Error != nil {
		tool.Error = new(outcome.Message())
	}
	// Such a row's arguments and result say only when to replay its message.
	if len(outcome.Messages) == 1 && made.Side && gjson.GetBytes(outcome.Messages[0], "method").Str == made.Method {
		tool.Input, tool.Result, tool.Unasked = nil, nil, true
		if params := gjson.GetBytes(outcome.Messages[0], "params"); params.Exists() {
			tool.Input = json.RawMessage(params.Raw)
		}
	}
	return tool, nil
}

// IsBlocked reports whether the write fence kept a program's or an MCP server's tool from running.
func IsBlocked(call trace.Call) bool {
	return toolcall.IsRow(call) && call.Status == http.StatusForbidden
}

// ToolName names what a call called, unless that was a model's provider.
func ToolName(call trace.Call) string {
	if call.Kind != trace.ToolCall && !toolcall.IsRow(call) {
		return ""
	}
	return toolcall.Label(call)
}

// Use returns the call as a model would ask for it.
func (t *Tool) Use() trace.Block {
	use := trace.Block{Kind: trace.ToolUse, Name: t.Name, Input: t.Input}
	if use.Input == nil {
		use.Input = json.RawMessage("{}")
	}
	return use
}

// Outcome returns the result as a model would get it, and then its media.
func (t *Tool) Outcome() []trace.Block {
	if t.Error != nil {
		return []trace.Block{{Kind: trace.ToolResult, Text: *t.Error, Failed: true}}
	} else if t.Unasked {
		return []trace.Block{{Kind: trace.ToolResult, Text: "(the server sent this unasked)"}}
	}
	result := gjson.ParseBytes(t.Result)
	content := result.Get("content")
	if t.Server == nil || !content.IsArray() || len(content.Array()) == 0 {
		text := result.Raw
		if result.Type == gjson.String {
			text = result.Str
		}
		return []trace.Block{{Kind: trace.ToolResult, Text: text}}
	}
	var texts []string
	var media []trace.Block
	for _, part := range content.Array() {
		if data := part.Get("data").Str; data != "" {
			media = append(media, trace.Block{Kind: trace.Media, MediaType: part.Get("mimeType").Str, Data: data})
		} else {
			texts = append(texts, cmp.Or(part.Get("text").Str, part.Raw))
		}
	}
	return append([]trace.Block{{Kind: trace.ToolResult, Text: strings.Join(texts, "\n"), Failed: result.Get("isError").Bool()}}, media...)
}

// Gist says in a line what was called, and what came of it.
func (t *Tool) Gist() string {
	outcome := t.Outcome()[0].Text
	if t.Blocked {
		outcome = "blocked"
	}
	return strings.TrimSuffix(strings.TrimSpace(t.Name+" "+string(t.Input))+" -> "+outcome, " -> ")
}

// addTool has a call that is not over HTTP read as an answer with one tool in it.
func (e *Exchange) addTool(reader *store.Reader) error {
	tool, err := ReadTool(reader, e.Call)
	switch {
	case tool == nil:
	case e.IsValue():
		e.Answer.Blocks = []trace.Block{{Kind: trace.Text, Text: tool.Name + ": " + tool.Outcome()[0].Text}}
	default:
		if e.Answer.Blocks = []trace.Block{tool.Use()}; e.Complete() {
			e.Results = map[int][]trace.Block{0: tool.Outcome()}
		}
	}
	return err
}

// toolFailure is [Exchange.Failure] for such a call.
func toolFailure(call trace.Call) string {
	switch name := toolcall.Label(call); {
	case IsBlocked(call):
		return name + " was blocked, and did not run."
	case !call.Complete():
		return name + " never ended."
	case !call.Succeeded():
		return name + " failed."
	}
	return ""
}
