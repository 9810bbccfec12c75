package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/worktree"
)

const reviewSuffix = "-review"

// review runs the thread's reviewer on a copy of the work, in which it can change what it likes.
func (a *attendant) review(ctx context.Context) error {
	if a.thread.Reviewer.IsZero() {
		return errors.New("the thread no longer has a reviewer")
	}
	base, commit, err := a.workToReview(ctx)
	if err != nil {
		return err
	}
	tree, err := a.reviewTree(a.repo, a.task)
	if err != nil {
		return err
	}
	tree.Base, tree.Copied = commit, a.tasksSettings().Copy
	if err := tree.Remove(); err != nil { // what a crash has left
		return err
	}
	defer func() { _ = tree.Remove() }() // else clean-up does
	a.sayf("review of attempt %d at %q", a.task.Latest().N, a.task.Title)
	if err := a.prepare(ctx, tree); err != nil {
		return err
	}
	history, err := a.board().History(a.task.ID)
	if err != nil {
		return err
	}
	report, err := a.run(ctx, a.thread.Reviewer, a.reviewBrief(history, base), a.board().BeginReview)
	if err != nil {
		return fmt.Errorf("the reviewer failed: %w", err)
	}
	return a.giveUp(a.task, storable(strings.TrimSpace("The reviewer gave no verdict.\n\n"+report.answer))) // too late, if it gave one
}

func (p Project) reviewTree(r *worktree.Repository, t board.Task) (worktree.Tree, error) {
	dir, err := p.folderFor(t)
	return r.Tree(worktree.Tree{Dir: dir + reviewSuffix}), err
}

// workToReview finds a claimed task's work where its agent is, and not yet committed.
func (a *attendant) workToReview(ctx context.Context) (base, commit string, err error) {
	attempt := a.task.Latest()
	if !attempt.Claimed {
		return a.task.Base, attempt.Commit, nil
	}
	run, err := a.Store.Find(attempt.Run())
	if err != nil {
		return "", "", fmt.Errorf("find where the work is: %w", err)
	}
	if !gitdir.IsID(run.StartCommit) {
		run.StartCommit = ""
	}
	commit, err = a.repo.Capture(ctx, run.Workspace)
	return cmp.Or(run.StartCommit, commit+"^"), commit, err
}
