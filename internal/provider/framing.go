package provider

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// A framing is how a body divides into events.
type framing int

const (
	plainText framing = iota // no JSON at all, such as a proxy's error page
	oneValue
	jsonArray // Gemini's stream, without alt=sse
	serverSentEvents
	awsEventStream
)

// An event is one message of a stream.
type event struct {
	data   string // JSON, as a rule
	at     int    // where in the body data begins, or its frame if it has one
	cut    bool   // the body ends inside it
	name   string // only AWS names an event outside its data
	failed bool   // AWS marked it as an error
	frame  *frame
}

func sniff(body string) framing {
	// A frame opens with its length, and AWS allows none of 32 MiB.
	if body != "" && body[0] <= 1 {
		return awsEventStream
	}
	start := body[valueStart(body):]
	switch {
	case strings.HasPrefix(start, "{"):
		return oneValue
	case strings.HasPrefix(start, "["):
		return jsonArray
	}
	for _, field := range [...]string{"data:", "event:", "id:", "retry:", ":"} {
		if strings.HasPrefix(start, field) || strings.HasPrefix(field, start) {
			return serverSentEvents
		}
	}
	if strings.Contains(start, "\ndata:") {
		return serverSentEvents
	}
	return plainText
}

// events yields nothing for a body that is no stream.
func (f framing) events(body string) iter.Seq[event] {
	return func(yield func(event) bool) {
		switch f {
		case jsonArray:
			splitArray(body, yield)
		case serverSentEvents:
			splitSSE(body, yield)
		case awsEventStream:
			splitFrames(body, yield)
		}
	}
}

func splitArray(body string, yield func(event) bool) {
	start := valueStart(body)
	for element := range each(gjson.Parse(body[start:])) {
		at := start + element.Index
		last := at+len(element.Raw) >= len(body)
		if !yield(event{data: element.Raw, at: at, cut: last && !valid(element.Raw)}) {
			return
		}
	}
}
