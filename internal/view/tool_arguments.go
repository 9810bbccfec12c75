package view

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// A ToolArgument is one field of a tool's input.
type ToolArgument struct{ Name, Value string }

// ToolArguments lists a tool's input in the model's order. Strings lose their
// JSON quoting, so that a script or a file reads as it would on disk.
func ToolArguments(input json.RawMessage) []ToolArgument {
	parsed := gjson.ParseBytes(input)
	if !parsed.IsObject() {
		return []ToolArgument{{"input", parsed.String()}}
	}
	var list []ToolArgument
	for name, value := range parsed.ForEach {
		text := value.Raw
		if value.Type == gjson.String {
			text = value.Str
		}
		list = append(list, ToolArgument{name.String(), text})
	}
	return list
}

// MainArgument returns the value that best says what a tool was used on.
func MainArgument(input json.RawMessage) string {
	list := ToolArguments(input)
	for _, name := range []string{"command", "cmd", "pattern", "file_path", "filePath", "path", "url", "query", "description"} {
		if i := slices.IndexFunc(list, func(a ToolArgument) bool { return a.Name == name }); i >= 0 {
			return list[i].Value
		}
	}
	if len(list) == 0 {
		return ""
	}
	return list[0].Value
}
