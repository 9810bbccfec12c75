package provider

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"
)

// A frame is what an AWS event stream puts around an event.
type frame struct {
	size    int
	message eventstream.Message
	wrapped gjson.Result // the payload's base64 string, if the event is inside one
}

// splitFrames stops at a frame that is cut off or damaged, as clients do.
func splitFrames(body string, yield func(event) bool) {
	reader := strings.NewReader(body)
	decoder := eventstream.NewDecoder()
	for reader.Len() > 0 {
		at := len(body) - reader.Len()
		message, err := decoder.Decode(reader, nil)
		if err != nil {
			return
		}
		f := &frame{size: len(body) - reader.Len() - at, message: message}
		if !yield(f.open(at)) {
			return
		}
	}
}

func (f *frame) open(at int) event {
	e := event{data: string(f.message.Payload), at: at, name: f.header(":event-type"), frame: f}
	if kind := f.header(":message-type"); kind == "exception" || kind == "error" {
		e.failed = true
		e.name = cmp.Or(f.header(":error-message"), f.header(":exception-type"), f.header(":error-code"), kind)
	} else if e.name == "chunk" {
		wrapped := gjson.Get(e.data, "bytes")
		if inner, err := base64.StdEncoding.DecodeString(wrapped.Str); err == nil && len(inner) > 0 {
			e.data, f.wrapped = string(inner), wrapped
		}
	}
	return e
}

func (f *frame) header(name string) string {
	value, _ := f.message.Headers.Get(name).(eventstream.StringValue)
	return string(value)
}

// around returns the frame with other data in it.
func (f *frame) around(data []byte) ([]byte, error) {
	if f.wrapped.Exists() {
		encoded := appendString(nil, base64.StdEncoding.EncodeToString(data))
		data = splice(string(f.message.Payload), []Change{replacing(f.wrapped, string(encoded))})
	}
	var out bytes.Buffer
	err := eventstream.NewEncoder().Encode(&out, eventstream.Message{Headers: f.message.Headers, Payload: data})
	return out.Bytes(), err
}
