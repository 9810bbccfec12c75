package task

import (
	"cmp"
	"context"
	"fmt"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/gitpanel"
)

// Diff returns what a task's branch changes. For an attempt that has not ended well,
// or not yet, it returns what its worktree does.
func (p Project) Diff(ctx context.Context, t board.Task) ([]diff.File, error) {
	if attempt := t.Latest(); attempt.Claimed {
		return nil, fmt.Errorf("task %s was claimed by an agent that works in its own folder: `playhead show %s` has what it changed", board.ShortID(t.ID), attempt.Run())
	} else if t.Base == "" {
		return nil, fmt.Errorf("task %s has no work yet", board.ShortID(t.ID))
	}
	repo, err := p.repository(ctx)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	settings, err := config.Load(p.Root)
	if err != nil {
		return nil, err
	}
	work := cmp.Or(repo.Tip(ctx, t.Branch), t.Latest().Commit, t.Base)
	if tree := treeOf(repo, t.Checkout, settings); t.Latest().Commit == "" && tree.Exists() {
		if work, err = tree.Capture(ctx); err != nil {
			return nil, err
		}
	}
	panel, err := gitpanel.Open(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	defer panel.Close()
	return panel.Between(ctx, t.Base, work)
}
