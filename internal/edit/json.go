package edit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A list is a JSON array in pieces, each with the white space around it.
type list []string

func listOf(items ...string) list { return items }

// split takes an array apart. Any other value counts as a list of one, as it
// does to the providers, and null as an empty list.
func split(value gjson.Result) list {
	switch {
	case value.IsArray():
		return pieces(value.Raw)
	case value.Type == gjson.Null:
		return nil
	}
	return list{value.Raw}
}

func (l list) String() string { return "[" + strings.Join(l, ",") + "]" }

// pieces cuts the inside of an array or an object at its commas.
func pieces(container string) (all []string) {
	start := 1
	for _, value := range gjson.Parse(container).All() {
		end := value.Index + len(value.Raw)
		end += len(container[end:]) - len(strings.TrimLeft(container[end:], space))
		all, start = append(all, container[start:end]), end+1
	}
	return all
}

const space = " \t\r\n"

// replace puts other JSON in the place of a value that was found in text.
func replace(text string, value gjson.Result, with string) string {
	return text[:value.Index] + with + text[value.Index+len(value.Raw):]
}

// editMembers rewrites the members of an object, each of which is `"key":value`.
func editMembers(object string, edit func(members []string) []string) string {
	start, end := strings.IndexByte(object, '{'), strings.LastIndexByte(object, '}')
	if start < 0 || end < start || strings.TrimLeft(object[:start], space) != "" {
		return object
	}
	return object[:start+1] + strings.Join(edit(pieces(object[start:end+1])), ",") + object[end:]
}

// set gives an object's member a value, adding the member if it must.
func set(object, key, value string) string {
	if old := gjson.Get(object, key); old.Exists() {
		return replace(object, old, value)
	}
	return editMembers(object, func(members []string) []string { return append(members, quote(key)+":"+value) })
}

func without(object, key string) string {
	return editMembers(object, func(members []string) []string {
		return slices.DeleteFunc(members, func(member string) bool { return gjson.Parse(member).Str == key })
	})
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
