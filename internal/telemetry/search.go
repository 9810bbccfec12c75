package telemetry

import (
	"context"
	"errors"
	"fmt"

	"github.com/playhead/playhead/internal/telemetry/opensearch"
)

// ErrNoIndex means that the settings name no OpenSearch.
var ErrNoIndex = errors.New("no OpenSearch is set up")

// Search looks in the team's index. Under strict privacy it asks for a
// repository or a person by their hashes.
func (t *Team) Search(ctx context.Context, q opensearch.Query) (hits []opensearch.Hit, total int, err error) {
	index := opensearch.New(t.settings.OpenSearch)
	if index == nil {
		return nil, 0, ErrNoIndex
	}
	p, err := newPrivacy(t.settings)
	if err != nil {
		return nil, 0, err
	}
	q.Repository, q.User = p.hide(q.Repository), p.hide(q.User)
	if hits, total, err = index.Search(ctx, q); err != nil {
		return nil, 0, fmt.Errorf("search %s: %w", index.Origin(), err)
	}
	return hits, total, nil
}
