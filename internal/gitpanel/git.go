package gitpanel

import (
	"context"
	"fmt"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/gitdir"
)

// A Panel is one checkout's.
type Panel struct {
	repo     gitdir.Repo
	checkout *baregit.Checkout
}

// Open returns the panel of the checkout around dir. It must be closed.
func Open(ctx context.Context, dir string) (*Panel, error) {
	repo, found := gitdir.Find(dir)
	if !found {
		return nil, fmt.Errorf("%s is in no git repository", dir)
	}
	checkout, err := baregit.Enter(ctx, repo)
	if err != nil {
		return nil, err
	}
	return &Panel{repo, checkout}, nil
}

// Close releases the panel.
func (p *Panel) Close() error { return p.checkout.Close() }

func (p *Panel) git(ctx context.Context, args ...string) (string, error) {
	return p.checkout.Git(ctx, args...)
}
