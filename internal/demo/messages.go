package demo

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/termout"
)

// This file is as much of a client for Anthropic's Messages as the agent needs.

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

const tools = `[{"name": "bash", "description": "Run a shell command in the project.", "input_schema":
	{"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}}]`

// ask returns the model's next turn, showing its words as they arrive.
func ask(ctx context.Context, baseURL string, history []message, out screen) ([]block, error) {
	body, err := json.Marshal(map[string]any{
		"model":      "claude-sonnet-4-5", // a real name, so that the dashboard has a price to show
		"max_tokens": 1024,
		"stream":     true,
		"system":     "You are a careful programmer. Work with the bash tool, and say what you are doing.",
		"tools":      json.RawMessage(tools),
		"messages":   history,
	})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		refusal, _ := io.ReadAll(response.Body) // the status is the error, and this only explains it
		return nil, fmt.Errorf("%s: %s", response.Status, gjson.GetBytes(refusal, "error.message"))
	}
	return readStream(response.Body, out)
}

func readStream(stream io.Reader, out screen) ([]block, error) {
	var answer []block
	var open block
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !ok {
			continue
		}
		switch event := gjson.ParseBytes(data); event.Get("type").Str {
		case "content_block_start":
			start := event.Get("content_block")
			open = block{Type: start.Get("type").Str, ID: start.Get("id").Str, Name: start.Get("name").Str}
		case "content_block_delta":
			delta := event.Get("delta")
			open.Text += delta.Get("text").Str
			open.Thinking += delta.Get("thinking").Str
			open.Signature += delta.Get("signature").Str
			open.Input = append(open.Input, delta.Get("partial_json").Str...)
			out.print(termout.Plain, delta.Get("text").Str)
			out.print(termout.Faint, delta.Get("thinking").Str)
		case "content_block_stop":
			answer = append(answer, open)
			if open.Type != "tool_use" {
				out.print(termout.Plain, "\n")
			}
		case "message_stop":
			// Hanging up before the end would be recorded as an abandoned call.
			_, err := io.Copy(io.Discard, stream)
			return answer, err
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return nil, io.ErrUnexpectedEOF
}
