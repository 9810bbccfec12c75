package task

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/internal/worktree"
)

// A Cleanup says how far a clean-up may go.
type Cleanup struct {
	KeepBranch bool
	Consent    func(*LossError) bool // asks whether work may be lost; nil for no
}

// A LossError means that a task has work which exists nowhere else.
type LossError struct {
	Task board.Task
	worktree.Loss
}

func (e *LossError) Error() string {
	var work []string
	if e.Commits > 0 {
		work = append(work, view.Count(e.Commits, "commit")+" neither merged nor pushed")
	}
	if len(e.Files) > 0 {
		work = append(work, fmt.Sprintf("%s not committed (%s)", view.Count(len(e.Files), "file"), termtext.Line(strings.Join(e.Files, ", "), 200)))
	}
	return fmt.Sprintf("task %s has %s", board.ShortID(e.Task.ID), strings.Join(work, ", and "))
}

// Clean removes a task's worktree, branch and terminals, and keeps the task.
func (p Project) Clean(ctx context.Context, id string, how Cleanup) error {
	return p.clean(ctx, id, how, func(t board.Task) error {
		if how.KeepBranch {
			t.Worktree = ""
		} else {
			t.Worktree, t.Branch = "", ""
		}
		_, err := p.board().Place(t.ID, t.Checkout)
		return err
	}, nil)
}

// Delete is [Project.Clean] for a person who deletes the task too. Its runs stay.
func (p Project) Delete(ctx context.Context, person board.Board, id string, how Cleanup) error {
	return p.clean(ctx, id, how, nil, func(t board.Task) error {
		_, err := person.DeleteTask(t.ID)
		return err
	})
}

// clean calls before once nothing more can refuse it, and after when the work is gone. Either may be nil.
func (p Project) clean(ctx context.Context, id string, how Cleanup, after, before func(board.Task) error) error {
	if _, err := p.idle(id); err != nil {
		return err
	}
	lock, err := p.lock(id, attending, filelock.Acquire)
	if err != nil {
		return err
	}
	defer lock.Close()
	t, err := p.idle(id) // it may have run meanwhile
	if err != nil {
		return err
	}
	remove := func() error { return nil }
	if t.Branch != "" {
		repo, err := p.repository(ctx)
		if err != nil {
			return err
		}
		defer repo.Close()
		if remove, err = p.planRemoval(ctx, repo, t, how); err != nil {
			return err
		}
	}
	if before != nil {
		if err := before(t); err != nil {
			return err
		}
	}
	p.closeTerminals(t)
	if err := remove(); err != nil || after == nil {
		return err
	}
	return after(t)
}

func (p Project) idle(id string) (board.Task, error) {
	t, err := p.board().Task(id)
	if err == nil && t.IsPending() {
		err = fmt.Errorf("%w: task %s is queued or under way; cancel it first", board.ErrState, board.ShortID(t.ID))
	}
	return t, err
}

func (p Project) planRemoval(ctx context.Context, repo *worktree.Repository, t board.Task, how Cleanup) (remove func() error, err error) {
	settings, err := config.Load(p.Root)
	if err != nil {
		return nil, err
	}
	review, err := p.reviewTree(repo, t)
	if err != nil {
		return nil, err
	}
	if t.Worktree == "" {
		t.Worktree = strings.TrimSuffix(review.Dir, reviewSuffix)
	}
	tree := treeOf(repo, t.Checkout, settings)
	loss, err := tree.Loss(ctx, how.KeepBranch)
	if err != nil {
		return nil, fmt.Errorf("look at the work of task %s: %w", board.ShortID(t.ID), err)
	}
	if risk := (&LossError{t, loss}); (loss.Commits > 0 || len(loss.Files) > 0) && (how.Consent == nil || !how.Consent(risk)) {
		return nil, risk
	}
	return func() error {
		if err := errors.Join(tree.Remove(), review.Remove()); err != nil || how.KeepBranch {
			return err
		}
		return tree.RemoveBranch(ctx)
	}, nil
}
