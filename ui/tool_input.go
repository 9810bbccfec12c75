package ui

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// An argument is one field of a tool's input.
type argument struct{ name, value string }

// arguments lists a tool's input in the model's order. Strings lose their JSON
// quoting, so that a script or a file reads as it would on disk.
func arguments(input json.RawMessage) []argument {
	parsed := gjson.ParseBytes(input)
	if !parsed.IsObject() {
		return []argument{{"input", parsed.String()}}
	}
	var list []argument
	for name, value := range parsed.ForEach {
		list = append(list, argument{name.String(), argumentText(value)})
	}
	return list
}

func argumentText(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// toolSubject returns the argument that best says what a tool was used on.
func toolSubject(input json.RawMessage) string {
	list := arguments(input)
	for _, name := range []string{"command", "cmd", "pattern", "file_path", "filePath", "path", "url", "query", "description"} {
		for _, argument := range list {
			if argument.name == name {
				return oneLine(argument.value)
			}
		}
	}
	if len(list) == 0 {
		return ""
	}
	return oneLine(list[0].value)
}
