// Package edit changes a model request so that its provider still accepts it.
//
// [Request.WithModel] and [Request.Say] are a fork's two edits. [Memory.Expand]
// and [Request.Unseal] make up for what the provider will not take on trust from
// an earlier run. Each returns a copy, in which every byte that it had no reason
// to change is as the agent wrote it.
package edit

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/provider"
)

// A Request is a call in a known wire format.
type Request struct {
	Format *provider.Format
	Path   string // escaped, without its query
	Body   string // without its content encoding
}

// A dialect is a way to spell turns. Bedrock's Invoke has that of its model.
type dialect int

const (
	plainPrompt dialect = iota // no turns at all
	anthropic
	chat
	responses
	gemini
	converse
)

func (r Request) dialect() dialect {
	switch r.Format.Name {
	case "anthropic-messages":
		return anthropic
	case "openai-chat":
		return chat
	case "openai-responses":
		return responses
	case "gemini":
		return gemini
	case "bedrock-converse":
		return converse
	}
	switch messages := gjson.Get(r.Body, "messages"); {
	case !messages.IsArray():
		return plainPrompt
	case gjson.Get(r.Body, "anthropic_version").Exists():
		return anthropic
	case messages.Get("0.content").IsArray() && !messages.Get("0.content.0.type").Exists():
		return converse // Nova
	}
	return chat
}

// history returns the request's turns, and the field that holds them.
func (r Request) history() (turns list, field gjson.Result) {
	for _, path := range r.Format.History {
		if field = gjson.Get(r.Body, path); field.Type != gjson.Null {
			break
		}
	}
	if field.Type == gjson.String {
		return listOf(r.dialect().userTurn(field.Raw)), field
	}
	return split(field), field
}

// userTurn returns a turn of the person's, given its text as JSON.
func (d dialect) userTurn(text string) string {
	switch d {
	case responses:
		return `{"type":"message","role":"user","content":[{"type":"input_text","text":` + text + `}]}`
	case gemini:
		return `{"role":"user","parts":[` + d.textBlock(text) + `]}`
	default:
		return `{"role":"user","content":` + text + `}`
	}
}

func (d dialect) textBlock(text string) string {
	if d == anthropic {
		return `{"type":"text","text":` + text + `}`
	}
	return `{"text":` + text + `}`
}
