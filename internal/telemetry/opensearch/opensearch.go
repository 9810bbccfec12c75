// Package opensearch keeps a team's runs in an index, and searches them.
//
// Each span and each text is a document whose id follows from its run, so a
// second sending replaces it with itself.
package opensearch

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/endpoint"
)

//go:embed template.json
var template []byte

var errNotOpenSearch = errors.New("the answer is not OpenSearch's: check the url")

type object = map[string]any

// An Index is one index of one cluster. It is not safe for concurrent use.
type Index struct {
	server      *endpoint.Endpoint
	name        string
	hasTemplate bool
}

// New returns nil if the settings name no cluster.
func New(settings config.OpenSearch) *Index {
	if settings.URL == "" {
		return nil
	}
	return &Index{name: cmp.Or(settings.Index, "playhead"), server: &endpoint.Endpoint{
		URL: settings.URL, Headers: settings.Headers, User: settings.User, Password: settings.Password,
		CAFile: settings.CAFile, Timeout: 30 * time.Second,
	}}
}

// Origin returns the cluster's address, as it can be shown.
func (x *Index) Origin() string { return x.server.Origin() }

// putTemplate goes before the first document, which makes the index.
func (x *Index) putTemplate(ctx context.Context) error {
	if x.hasTemplate {
		return nil
	}
	_, err := x.ask(ctx, http.MethodPut, "_index_template/"+x.name, object{
		"index_patterns": []string{x.name}, "priority": 500, "template": json.RawMessage(template),
	})
	// An account that may only write relies on another to have put it there.
	if status, ok := errors.AsType[*outbox.StatusError](err); err != nil && (!ok || status.Code != http.StatusForbidden) {
		return fmt.Errorf("the index template: %w", err)
	}
	x.hasTemplate = true
	return nil
}

func (x *Index) ask(ctx context.Context, method, path string, request object) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	return x.do(ctx, method, path, "application/json", body)
}

// do keeps only the reason of the cluster's long errors.
func (x *Index) do(ctx context.Context, method, path, contentType string, body []byte) ([]byte, error) {
	answer, err := x.server.Do(ctx, method, path, contentType, body)
	if status, ok := errors.AsType[*outbox.StatusError](err); ok {
		if reason := gjson.GetBytes(status.Body, "error.root_cause.0.reason").Str; reason != "" {
			status.Body = []byte(reason)
		}
	}
	return answer, err
}

// TakesTexts is always true: texts are documents too.
func (*Index) TakesTexts() bool { return true }
