package boardtools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/mcp"
)

// A tool is one thing that an agent can ask of the board.
type tool struct {
	name, about string
	takes       []parameter
	reads       bool
	do          func(board.Board, arguments) (any, error) // gives words, or what is to be JSON
}

// A parameter is a field of [arguments], with its type in JSON Schema.
type parameter struct {
	name, kind, about string
	optional          bool
}

func words(name, about string) parameter { return parameter{name: name, kind: "string", about: about} }

// arguments has those of all tools. None of them says who is calling.
type arguments struct {
	Task        string   `json:"task"`
	Note        string   `json:"note"`
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Text        string   `json:"text"`
	Reason      string   `json:"reason"`
	After       []string `json:"after"`
	Passed      bool     `json:"passed"`
	Version     int      `json:"version"`
}

// read refuses what the tool has no use for: to ignore "state": "done" would look like a yes.
func (t tool) read(given []byte) (a arguments, err error) {
	var fields map[string]json.RawMessage
	if len(given) > 0 && json.Unmarshal(given, &fields) != nil {
		return a, fmt.Errorf("the arguments of %s must be an object", t.name)
	}
	for _, p := range t.takes {
		value, has := fields[p.name]
		delete(fields, p.name)
		switch {
		case has && string(value) != "null":
			if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", p.name, value), &a) != nil {
				return a, fmt.Errorf("%q must be of the type %s: %s", p.name, p.kind, p.about)
			}
		case !p.optional:
			return a, fmt.Errorf("%s needs %q: %s", t.name, p.name, p.about)
		}
	}
	if len(fields) > 0 {
		return a, fmt.Errorf("%s has no use for %q", t.name, slices.Sorted(maps.Keys(fields))[0])
	}
	return a, nil
}

func (t tool) offer(call func(context.Context, json.RawMessage) (string, error)) mcp.Tool {
	properties, required := map[string]any{}, []string{}
	for _, p := range t.takes {
		property := map[string]any{"type": p.kind, "description": p.about}
		if p.kind == "array" {
			property["items"] = map[string]string{"type": "string"}
		}
		if properties[p.name] = property; !p.optional {
			required = append(required, p.name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	return mcp.Tool{Name: t.name, Description: t.about, Schema: schema, ReadOnly: t.reads, Call: call}
}
