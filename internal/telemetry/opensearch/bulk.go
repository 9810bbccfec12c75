package opensearch

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/span"
)

type document struct {
	id     string
	fields object
}

// SendSpans stores one batch.
func (x *Index) SendSpans(ctx context.Context, t span.Trace, spans []span.Span) error {
	documents := make([]document, len(spans))
	for i, s := range spans {
		fields := shared(t, s.Kind, s.ID, s.Start, s.Call)
		fields["name"], fields["duration_ms"] = s.Name, s.End.Sub(s.Start).Seconds()*1000
		fields["text"] = strings.Join(strings.Fields(strings.Join(s.Words, " ")), " ")
		if s.Parent != (span.ID{}) {
			fields["parent_span_id"] = hex.EncodeToString(s.Parent[:])
		}
		if s.Failure != "" {
			fields["failure"] = s.Failure
		}
		documents[i] = document{fmt.Sprintf("%s-%x", t.Run, s.ID), with(fields, slices.Concat(s.Attributes, s.Confidential))}
	}
	return x.bulk(ctx, documents)
}

// SendTexts stores one batch.
func (x *Index) SendTexts(ctx context.Context, t span.Trace, texts []span.Text) error {
	documents := make([]document, len(texts))
	for i, text := range texts {
		fields := shared(t, text.Field, text.Span, text.Time, text.Call)
		fields["text"], fields["playhead.text.n"] = text.Body, text.N
		documents[i] = document{fmt.Sprintf("%s-%x-%s-%d", t.Run, text.Span, text.Field, text.N), fields}
	}
	return x.bulk(ctx, documents)
}

func shared(t span.Trace, kind string, id span.ID, at time.Time, call int) object {
	fields := object{
		"@timestamp": at.UTC(), "run_started": t.Started.UTC(), "kind": kind, "resource": with(object{}, t.Resource),
		"trace_id": hex.EncodeToString(t.Trace[:]), "span_id": hex.EncodeToString(id[:]),
	}
	if call != 0 {
		fields["playhead.call.n"] = call
	}
	return with(fields, t.Common)
}

func with(fields object, attributes span.Attributes) object {
	for _, attribute := range attributes {
		fields[attribute.Key] = attribute.Value
	}
	return fields
}

// bulk halves a request that is too large for the cluster, or for a proxy before it.
func (x *Index) bulk(ctx context.Context, documents []document) error {
	if err := x.putTemplate(ctx); err != nil {
		return err
	}
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	for _, d := range documents {
		if err := errors.Join(lines.Encode(object{"index": object{"_id": d.id}}), lines.Encode(d.fields)); err != nil {
			return outbox.Refuse(err)
		}
	}
	answer, err := x.do(ctx, http.MethodPost, x.name+"/_bulk", "application/x-ndjson", body.Bytes())
	if status, ok := errors.AsType[*outbox.StatusError](err); ok && status.Code == http.StatusRequestEntityTooLarge && len(documents) > 1 {
		half := len(documents) / 2
		if err := x.bulk(ctx, documents[:half]); err != nil {
			return err
		}
		return x.bulk(ctx, documents[half:])
	} else if err != nil {
		return err
	}
	return itemErrors(answer, len(documents))
}

// itemErrors reads what became of each document, since the status is 200 whatever that was.
func itemErrors(answer []byte, sent int) error {
	items := gjson.GetBytes(answer, "items.#.index").Array()
	if len(items) != sent {
		return outbox.Refuse(errNotOpenSearch)
	}
	var rejected []string
	for _, item := range items {
		why := fmt.Sprintf("%s: %s", item.Get("error.type").Str, item.Get("error.reason").Str)
		switch status := item.Get("status").Int(); {
		case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
			return fmt.Errorf("the cluster is busy: %s", why)
		case status/100 != 2:
			rejected = append(rejected, item.Get("_id").Str+": "+why)
		}
	}
	if rejected != nil {
		return &span.PartialError{Reason: fmt.Sprintf("it took all but %d, such as %s", len(rejected), rejected[0]), Repeatable: true}
	}
	return nil
}
