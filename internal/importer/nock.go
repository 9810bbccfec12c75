package importer

import (
	"bytes"
	"iter"
	"slices"

	"github.com/tidwall/gjson"
)

const nockSeparator = "<<<<<<-- cut here -->>>>>>"

// fromNockLog makes an array of the objects that nock's recorder has printed. Any
// other text is returned as it is.
func fromNockLog(text []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte(nockSeparator)) {
		return text
	}
	list, comma := []byte("["), ""
	inside := true
	for part := range bytes.SplitSeq(text, []byte(nockSeparator)) {
		if inside = !inside; inside { // between the pairs is what the program printed
			list, comma = append(append(list, comma...), part...), ","
		} else {
			list = append(list, bytes.Repeat([]byte("\n"), bytes.Count(part, []byte("\n")))...) // so that errors name the line
		}
	}
	if inside {
		return list // it is cut off
	}
	return append(list, ']')
}

func nockEntries(root gjson.Result) iter.Seq[entry] {
	if root.Get("scope").Exists() {
		root = gjson.Parse("[" + root.Raw + "]")
	}
	if !root.IsArray() || root.Get("0").Exists() && !root.Get("0.scope").Exists() {
		return nil
	}
	return eachOf(root, nockEntry)
}

func nockEntry(item gjson.Result) entry {
	header := first(item, "rawHeaders", "headers")
	e := entry{
		method: item.Get("method").Str, url: item.Get("scope").Str + item.Get("path").Str, status: int(first(item, "status", "reply").Int()),
		request:  message{item.Get("reqheaders"), func() ([]byte, error) { return nockBody(item.Get("body")) }},
		response: message{header, func() ([]byte, error) { return nockBody(item.Get("response")) }},
		started:  parseTime(headerValue(header, "Date")),
	}
	if !first(item, "status", "reply").Exists() {
		e.status = 200 // as nock has it
	}
	return e
}

// nockBody goes by the value alone: responseIsBinary is false for compressed
// answers, and a request has no such mark.
func nockBody(value gjson.Result) ([]byte, error) {
	if !value.IsArray() && value.Type != gjson.String {
		return fromJSON(value)
	}
	if body, err := joined(value, fromHex); err == nil {
		return body, nil
	}
	if start := value.Get("0").Str + value.Str; slices.Contains([]string{"1f8b", "0000"}, start[:min(4, len(start))]) {
		return nil, errNotHex
	}
	return fromJSON(value)
}
