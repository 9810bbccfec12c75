package importer

import (
	"iter"

	"github.com/tidwall/gjson"
)

// vcrEntries reads the cassettes of VCR and of its ports, which differ in little
// but the names of their fields.
func vcrEntries(root gjson.Result) iter.Seq[entry] {
	if list := first(root, "http_interactions", "interactions"); list.IsArray() {
		return eachOf(list, vcrEntry)
	}
	if list := root.Get("Entries"); list.IsArray() {
		return eachOf(list, testProxyEntry)
	}
	if root.IsArray() && (!root.Get("0").Exists() || root.Get("0.request").IsObject()) { // ExVCR, PHP-VCR
		return eachOf(root, vcrEntry)
	}
	return nil
}

func vcrEntry(item gjson.Result) entry {
	request, response := item.Get("request"), item.Get("response")
	e := entry{
		method: request.Get("method").Str, url: first(request, "uri", "url").Str,
		status:   int(first(response, "status.code", "status.status_code", "status_code", "code", "status").Int()),
		request:  vcrMessage(request),
		response: vcrMessage(response),
		started:  parseTime(item.Get("recorded_at").Str),
	}
	if e.started.IsZero() {
		e.started = parseTime(headerValue(e.response.header, "Date"))
	}
	return e
}

func vcrMessage(m gjson.Result) message {
	return message{m.Get("headers"), func() ([]byte, error) {
		return vcrBody(first(m, "body", "request_body", "content", "parsed_body"))
	}}
}

// vcrBody reads a body that is text, base64 or parsed JSON, bare or in an object.
func vcrBody(body gjson.Result) ([]byte, error) {
	if encoded := first(body, "base64_string", "string.base64_string"); encoded.Exists() {
		return fromBase64(encoded.Str)
	}
	if text := body.Get("string"); text.Exists() {
		return fromJSON(text)
	}
	if body.Raw == "{}" || body.Get("base64_string").Exists() {
		return nil, nil
	}
	return fromJSON(body)
}

// testProxyEntry reads a recording of the Azure SDKs' test proxy.
func testProxyEntry(item gjson.Result) entry {
	messageOf := func(side string) message {
		return message{item.Get(side + "Headers"), func() ([]byte, error) {
			body := item.Get(side + "Body")
			if body.Get("0").Type == gjson.String { // a text's lines
				return joined(body, fromText)
			}
			return fromJSON(body)
		}}
	}
	return entry{
		method: item.Get("RequestMethod").Str, url: item.Get("RequestUri").Str, status: int(item.Get("StatusCode").Int()),
		request: messageOf("Request"), response: messageOf("Response"),
		started: parseTime(headerValue(item.Get("ResponseHeaders"), "Date")),
	}
}
