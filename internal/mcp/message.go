package mcp

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
)

// JSON-RPC's error codes.
const (
	codeParse    = -32700
	codeInternal = -32603
)

// Paths within a message.
const (
	wantedProgress = "params._meta.progressToken"
	givenProgress  = "params.progressToken"
	subscription   = `params._meta.io\.modelcontextprotocol/subscriptionId`
	statedVersion  = `params._meta.io\.modelcontextprotocol/protocolVersion`
)

// A message is one of JSON-RPC's.
type message struct {
	raw    []byte
	id     gjson.Result
	method string
}

func newMessage(raw []byte) message {
	return message{raw, gjson.GetBytes(raw, "id"), gjson.GetBytes(raw, "method").Str}
}

// parse reads one message, or a batch. It finds none in what is not JSON.
func parse(text []byte) (messages []message, isBatch bool) {
	if text = bytes.TrimSpace(text); !gjson.ValidBytes(text) {
		return nil, false
	} else if text[0] != '[' {
		return []message{newMessage(text)}, false
	}
	for _, item := range gjson.ParseBytes(text).Array() {
		messages = append(messages, newMessage([]byte(item.Raw)))
	}
	return messages, true
}

func batchOf(messages [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(messages, []byte(",")), []byte("]"))
}

func (m message) get(path string) gjson.Result { return gjson.GetBytes(m.raw, path) }

func (m message) isRequest() bool { return m.method != "" && m.id.Exists() }

func (m message) isResponse() bool { return m.method == "" && m.id.Exists() }

// same compares two ids or tokens, of which 1 and "1" are different ones.
func same(a, b gjson.Result) bool { return a.Exists() && b.Exists() && keyOf(a) == keyOf(b) }

func keyOf(id gjson.Result) string { return id.Type.String() + id.String() }

// with returns the message with other JSON in place of a value that it has.
func (m message) with(path, value string) message {
	old := m.get(path)
	if !old.Exists() {
		return m
	}
	return newMessage(slices.Concat(m.raw[:old.Index], []byte(value), m.raw[old.Index+len(old.Raw):]))
}

// outcome returns what a response says.
func (m message) outcome() toolcall.Outcome {
	switch failure := m.get("error"); {
	case failure.IsObject():
		return toolcall.Outcome{Error: []byte(failure.Raw)}
	case failure.Type != gjson.Null:
		return toolcall.Failure(failure.String())
	case m.get("result").Exists():
		return toolcall.Outcome{Result: []byte(m.get("result").Raw)}
	}
	return toolcall.Outcome{}
}

// respond returns the response to a request.
func (m message) respond(outcome toolcall.Outcome) []byte {
	field, value := "result", outcome.Result
	if outcome.Error != nil {
		field, value = "error", outcome.Error
	}
	return encode(map[string]any{"jsonrpc": "2.0", "id": rawOrNull(m.id.Raw), field: value})
}

// fail returns a failure of playhead's own. A tool's is a result, which clients show to the model.
func (m message) fail(text string) []byte {
	if m.method != methodCall {
		return m.respond(errorOf(codeInternal, text))
	}
	result := map[string]any{"isError": true, "content": []any{map[string]string{"type": "text", "text": text}}}
	if m.get(statedVersion).Exists() {
		result["resultType"] = "complete"
	}
	return m.respond(toolcall.Outcome{Result: encode(result)})
}

func errorOf(code int, text string) toolcall.Outcome {
	return toolcall.Outcome{Error: encode(map[string]any{"code": code, "message": text})}
}

func rawOrNull(raw string) json.RawMessage {
	if raw == "" {
		return nil
	}
	return json.RawMessage(raw)
}

// encode gives one line. It takes only values that cannot fail, their raw parts having been parsed.
func encode(value any) []byte {
	text, _ := toolcall.Encode(value)
	return text
}
