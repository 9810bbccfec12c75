package importer

import (
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/playhead/playhead/internal/termtext"
)

// The bounds of what is stored of a header.
const (
	longestName  = 256
	longestValue = 8192
	mostFields   = 100
)

// fields yields the names and values of a header in any recorder's shape: an
// object, or a list of objects, of pairs, or of names and values in turn.
func fields(header gjson.Result) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var pending *gjson.Result // a name whose value comes next
		header.ForEach(func(name, values gjson.Result) bool {
			switch {
			case !header.IsArray():
			case pending != nil:
				name, pending = *pending, nil
			case values.IsObject():
				name, values = values.Get("name"), values.Get("value")
			case values.IsArray():
				name, values = values.Get("0"), values.Get("1")
			default:
				pending = &values
				return true
			}
			return yieldValues(strings.TrimSpace(name.Str), values, yield)
		})
	}
}

func yieldValues(name string, values gjson.Result, yield func(string, string) bool) bool {
	if name == "" || name[0] == ':' { // HTTP/2's pseudo-headers repeat the URL, with any key in it
		return true
	}
	if !values.IsArray() {
		return yield(name, valueText(values))
	}
	for value := range values.Values() {
		if !yield(name, valueText(value)) {
			return false
		}
	}
	return true
}

func valueText(value gjson.Result) string {
	text := value.String()
	if value.IsObject() { // YAML had it as binary
		decoded, _ := fromBase64(value.Get("base64_string").Str) // else it is empty
		text = string(decoded)
	}
	return strings.TrimSpace(text)
}

func headerValue(header gjson.Result, wanted string) string {
	for name, value := range fields(header) {
		if strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

// learn takes in the credentials of a whole header, also beyond its bounds.
func (c *Capture) learn(header gjson.Result) {
	for name, value := range fields(header) {
		if c.secrets.Len() > maxSpellings {
			return
		}
		values := []string{value}
		if strings.EqualFold(name, "Set-Cookie") { // Firefox joins them
			values = strings.SplitN(value, "\n", mostFields)
		}
		c.secrets.RequestHeader(http.Header{name: values})
	}
}

// storable returns a header without its credentials, escaped and bounded, and
// whether the bounds have cost it anything.
func (c *Capture) storable(header gjson.Result) (kept http.Header, cut bool) {
	kept = http.Header{}
	count := 0
	for name, value := range fields(header) {
		// A capture's answers get a request's stricter rules. Masking comes before
		// cutting, which could leave half of a key.
		masked := c.secrets.RequestHeader(http.Header{name: {value}})[name]
		if name = http.CanonicalHeaderKey(escapeName(c.secrets.MaskString(name))); masked == nil || describesTheWire(name) {
			continue
		}
		if count++; count > mostFields {
			return kept, true
		}
		value = escapeValue(masked[0])
		short := termtext.Shorten(value, longestValue)
		cut = cut || short != value || len(name) > longestName
		kept.Add(name[:min(len(name), longestName)], short)
	}
	return kept, cut
}

// describesTheWire reports whether a header no longer holds for an unpacked body.
func describesTheWire(name string) bool {
	switch name {
	case "Content-Encoding", "Content-Length", "Transfer-Encoding", "Connection", "Keep-Alive", "Upgrade":
		return true
	}
	return strings.HasPrefix(name, "Sec-Websocket-") // each socket has its own
}

func escapeName(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name[:min(len(name), longestName+1)]) {
		if httpguts.IsTokenRune(rune(b)) {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

func escapeValue(value string) string {
	return strings.ReplaceAll(termtext.Escape(termtext.Shorten(value, longestValue+1)), "\n", `\n`)
}
