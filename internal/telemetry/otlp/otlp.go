// Package otlp sends spans and logs by OpenTelemetry's protocol over HTTP, as
// Protocol Buffers or JSON. [New] sets it up from the user's settings and the
// standard variables.
package otlp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/endpoint"
	"github.com/playhead/playhead/internal/telemetry/span"
)

// An Exporter sends to one receiver.
type Exporter struct {
	// FromEnvironment is set if variables name the receiver, and not the settings.
	FromEnvironment bool

	traces, logs *signal // nil for one that is not sent
}

type signal struct {
	endpoint.Endpoint
	asJSON bool
}

// Origin returns the receiver's address, as it can be shown.
func (e *Exporter) Origin() string { return cmp.Or(e.traces, e.logs).Origin() }

// TakesTexts reports whether logs have anywhere to go.
func (e *Exporter) TakesTexts() bool { return e.logs != nil }

// SendSpans sends one batch.
func (e *Exporter) SendSpans(ctx context.Context, t span.Trace, spans []span.Span) error {
	return e.traces.send(ctx, tracesRequest(t, spans), "rejectedSpans")
}

// SendTexts sends one batch, as log records.
func (e *Exporter) SendTexts(ctx context.Context, t span.Trace, texts []span.Text) error {
	return e.logs.send(ctx, logsRequest(t, texts), "rejectedLogRecords")
}

func (s *signal) send(ctx context.Context, request message, rejectedField string) (err error) {
	if s == nil {
		return nil
	}
	var body []byte
	contentType := "application/x-protobuf"
	if !s.asJSON {
		body = request.protobuf()
	} else if body, err = json.Marshal(request.object()); err != nil {
		return outbox.Refuse(err)
	} else {
		contentType = "application/json"
	}
	answer, err := s.Do(ctx, http.MethodPost, "", contentType, body)
	if status, ok := errors.AsType[*outbox.StatusError](err); ok {
		if _, words := find(status.Body, 2); !s.asJSON && words != nil {
			status.Body = words // of a google.rpc.Status
		}
		if !status.Busy() {
			return outbox.Refuse(err) // the protocol forbids a retry, even after a 500
		}
	}
	if err != nil {
		return err
	}
	if rejected, why := partialSuccess(answer, rejectedField); rejected > 0 {
		return &span.PartialError{Reason: fmt.Sprintf("it took all but %d: %s", rejected, why)}
	}
	return nil
}

func partialSuccess(answer []byte, rejectedField string) (rejected uint64, why string) {
	if partial := gjson.GetBytes(answer, "partialSuccess"); gjson.ValidBytes(answer) {
		return partial.Get(rejectedField).Uint(), partial.Get("errorMessage").Str
	}
	_, partial := find(answer, 1)
	rejected, _ = find(partial, 1)
	_, words := find(partial, 2)
	return rejected, string(words)
}
