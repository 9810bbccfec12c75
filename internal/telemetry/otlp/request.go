package otlp

import (
	"slices"

	"github.com/playhead/playhead/internal/telemetry/span"
)

// The numbers and names here are those of opentelemetry-proto, version 1.
const (
	internalKind enum = 1
	clientKind   enum = 3
	errorStatus  enum = 2
	infoSeverity enum = 9
)

func tracesRequest(t span.Trace, spans []span.Span) message {
	var encoded []message
	for _, s := range spans {
		encoded = append(encoded, spanMessage(t, s))
	}
	return request(t, "resourceSpans", "scopeSpans", field{2, "spans", encoded})
}

func logsRequest(t span.Trace, texts []span.Text) message {
	var records []message
	for _, text := range texts {
		own := span.Attributes{{Key: "playhead.text.field", Value: text.Field}, {Key: "playhead.text.n", Value: int64(text.N)}}
		if text.Call != 0 {
			own.Set("playhead.call.n", text.Call)
		}
		records = append(records, message{
			{1, "timeUnixNano", text.Time},
			{2, "severityNumber", infoSeverity},
			{5, "body", anyValue(text.Body)},
			{6, "attributes", attributes(slices.Concat(own, t.Common))},
			{9, "traceId", t.Trace[:]},
			{10, "spanId", text.Span[:]},
			{11, "observedTimeUnixNano", text.Time},
			{12, "eventName", "playhead." + text.Field},
		})
	}
	return request(t, "resourceLogs", "scopeLogs", field{2, "logRecords", records})
}

func request(t span.Trace, resources, scopes string, items field) message {
	return message{{1, resources, []message{{
		{1, "resource", message{{1, "attributes", attributes(t.Resource)}}},
		{2, scopes, []message{{{1, "scope", message{{1, "name", "playhead"}}}, items}}},
	}}}}
}

func spanMessage(t span.Trace, s span.Span) message {
	kind := internalKind
	if s.Client {
		kind = clientKind
	}
	m := message{
		{1, "traceId", t.Trace[:]},
		{2, "spanId", s.ID[:]},
		{5, "name", s.Name},
		{6, "kind", kind},
		{7, "startTimeUnixNano", s.Start},
		{8, "endTimeUnixNano", s.End},
		{9, "attributes", attributes(slices.Concat(s.Attributes, t.Common))},
	}
	if t.State != "" {
		m = append(m, field{3, "traceState", t.State})
	}
	if s.Parent != (span.ID{}) {
		m = append(m, field{4, "parentSpanId", s.Parent[:]})
	}
	if s.Link != nil {
		m = append(m, field{13, "links", []message{{{1, "traceId", s.Link.Trace[:]}, {2, "spanId", s.Link.Span[:]}}}})
	}
	if s.Failure != "" {
		m = append(m, field{15, "status", message{{2, "message", s.Failure}, {3, "code", errorStatus}}})
	}
	return m
}

func attributes(all span.Attributes) (pairs []message) {
	for _, attribute := range all {
		pairs = append(pairs, message{{1, "key", attribute.Key}, {2, "value", anyValue(attribute.Value)}})
	}
	return pairs
}

func anyValue(value any) message {
	switch v := value.(type) {
	case bool:
		return message{{2, "boolValue", v}}
	case int64:
		return message{{3, "intValue", v}}
	case float64:
		return message{{4, "doubleValue", v}}
	case []string:
		var elements []message
		for _, element := range v {
			elements = append(elements, anyValue(element))
		}
		return message{{5, "arrayValue", message{{1, "values", elements}}}}
	}
	return message{{1, "stringValue", value}}
}
