// Package match decides which recorded call answers a request.
//
// A [Matcher] compares requests by their conversations, never by their numbers,
// and says where two differ. A [Lineage] uses the same reading to find the call
// that a request continues. Both look at a copy under an agent's [Rules], and
// work on each element once, however many requests repeat it. Keys are never
// stored, so better rules serve old recordings.
package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// A Request is a call's request, with what its path and outline say about it.
type Request struct {
	provider.Endpoint
	Head provider.Head // with the path's model and stream, where it has them
	Body chunk.Body

	call   trace.Call
	target string // what must agree besides the body
	// maybeKeys is the query's parameters that may be credentials, and may be
	// data. Another value there is drift.
	maybeKeys string
}

// Read interprets the request of a call whose method, path and provider are set.
func Read(call trace.Call, body chunk.Body) Request {
	path, query, hasQuery := strings.Cut(call.Path, "?")
	r := Request{Body: body, call: call, target: path}
	if hasQuery {
		r.target += "?"
		for _, pair := range slices.Sorted(strings.SplitSeq(query, "&")) {
			if name, value, _ := strings.Cut(pair, "="); secret.IsDigest(value) {
				r.maybeKeys, pair = r.maybeKeys+pair+" ", name
			}
			r.target += pair + "&"
		}
		r.target = strings.TrimSuffix(r.target, "&")
	}
	if toolcall.IsRow(call) {
		r.target = call.Origin + r.target // whether it writes is for the settings to change
		return r
	} else if call.Provider == "" {
		r.target = call.Method + " " + call.Origin + r.target
		return r
	}
	// A provider's origin is left out: a replay has no need of the base URL.
	r.target = call.Method + " " + r.target
	if r.Endpoint = provider.Identify(call.Method, path); r.Format == nil {
		r.Head.Model = gjson.GetBytes(body.Outline.Data, "model").Str
	} else {
		r.Head = r.Format.Head(body.Outline.Data)
	}
	if r.Model != "" {
		r.Head.Model = r.Model
	}
	r.Head.Stream = r.Head.Stream || r.Stream
	if r.Generates && gjson.GetBytes(body.Outline.Data, "type").Str == "response.create" {
		r.Head.Stream = true
		r.target += " over a WebSocket"
		if gjson.GetBytes(body.Outline.Data, "generate").Type == gjson.False {
			r.Generates, r.target = false, r.target+", to warm up"
		}
	}
	return r
}

// FormatOf returns the wire format of a call, or nil if it is only bytes.
func FormatOf(call trace.Call) *provider.Format {
	if call.Provider == "" {
		return nil
	}
	path, _, _ := strings.Cut(call.Path, "?")
	return provider.Identify(call.Method, path).Format
}

// History returns the elements of the conversation.
func (r Request) History() []*chunk.Chunk {
	if r.Format == nil {
		return nil
	}
	return r.Body.Items(r.Format.History)
}

// Tools returns the elements that define tools, the history aside.
func (r Request) Tools() []*chunk.Chunk {
	if r.Format == nil {
		return nil
	}
	return r.Body.Items(r.Format.Tools)
}

// System returns the system prompt, apart from any that is in the history.
func (r Request) System() trace.Turn {
	turn := trace.Turn{Speaker: trace.System}
	if r.Format == nil {
		return turn
	}
	var fields []string
	for _, field := range r.Format.System {
		fields = append(fields, field+".parts", field)
	}
	for _, element := range r.Body.Items(fields) {
		value := gjson.Parse(element.Text())
		if text := cmp.Or(value.Str, value.Get("text").Str); text != "" {
			turn.Blocks = append(turn.Blocks, trace.Block{Kind: trace.Text, Text: text})
		}
	}
	return turn
}
