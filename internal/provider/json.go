package provider

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// first returns the first of the paths' values that is there and not null.
func first(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := object.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// each yields an array's elements. Any other value counts as a list of one,
// as it does to the providers, and null as an empty list.
func each(list gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		switch {
		case list.IsArray():
			list.ForEach(func(_, element gjson.Result) bool { return yield(element) })
		case list.Type != gjson.Null:
			yield(list)
		}
	}
}

// valid uses gjson's fast check only on text that cannot nest deeply: it
// recurses without a limit, and a stack overflow cannot be recovered from.
func valid(text string) bool {
	const safe = 10_000
	if len(text) > safe && strings.Count(text, "[")+strings.Count(text, "{") > safe {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}

// whole reports whether text is one JSON value, from start to end.
func whole(text string) bool {
	return valid(text[valueStart(text):])
}

// valueStart skips a byte order mark and white space.
func valueStart(text string) int {
	return len(text) - len(strings.TrimLeft(strings.TrimPrefix(text, byteOrderMark), " \t\r\n"))
}

const byteOrderMark = "\ufeff"

// arguments makes valid JSON of a tool's arguments. What is not JSON, because
// the model erred or was cut off, becomes a string.
func arguments(text string) json.RawMessage {
	switch {
	case strings.TrimSpace(text) == "":
		return json.RawMessage("{}")
	case valid(text):
		return appendCanonical(nil, gjson.Parse(text), 0)
	default:
		return appendString(nil, text)
	}
}

// canonical spells a value as [arguments] does. Of an object, it leaves out
// the named members and the null ones, which SDKs add when they send it back.
func canonical(value gjson.Result, omit ...string) string {
	if !value.IsObject() || !valid(value.Raw) {
		return string(arguments(value.Raw))
	}
	kept := slices.DeleteFunc(members(value), func(m member) bool {
		return m.value.Type == gjson.Null || slices.Contains(omit, m.key)
	})
	return string(appendObject(nil, kept, 0))
}

// deepest bounds the work on nested values, as each level scans its text anew.
const deepest = 32

func appendCanonical(out []byte, value gjson.Result, depth int) []byte {
	switch {
	case value.Type == gjson.String:
		return appendString(out, value.Str)
	case value.Type == gjson.Number && strings.Contains(value.Raw, ".") && !strings.ContainsAny(value.Raw, "eE"):
		// JavaScript sends 1.0 back as 1.
		return append(out, strings.TrimSuffix(strings.TrimRight(value.Raw, "0"), ".")...)
	case value.Type != gjson.JSON || depth == deepest:
		return append(out, value.Raw...)
	case value.IsObject():
		return appendObject(out, members(value), depth)
	}
	out = append(out, '[')
	start := len(out)
	for element := range each(value) {
		if len(out) > start {
			out = append(out, ',')
		}
		out = appendCanonical(out, element, depth+1)
	}
	return append(out, ']')
}

type member struct {
	key   string
	value gjson.Result
}

// members sorts an object's members and any further ones. Of two with one
// key, the later stays.
func members(object gjson.Result, further ...member) []member {
	var all []member
	for key, value := range object.All() {
		all = append(all, member{key.Str, value})
	}
	all = append(all, further...)
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return slices.CompactFunc(all, func(a, b member) bool { return a.key == b.key })
}

func appendObject(out []byte, all []member, depth int) []byte {
	out = append(out, '{')
	for i, m := range all {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, m.key), ':')
		out = appendCanonical(out, m.value, depth+1)
	}
	return append(out, '}')
}

// appendString escapes only what JSON demands. The libraries also escape <, >
// and &, which would hide them from people and from masks.
func appendString(out []byte, text string) []byte {
	const (
		special = "\"\\\n\r\t"
		escaped = `"\nrt`
		hex     = "0123456789abcdef"
	)
	out = append(slices.Grow(out, len(text)+2), '"')
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if short := strings.IndexByte(special, c); short >= 0 {
			out = append(out, '\\', escaped[short])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	return append(out, '"')
}
