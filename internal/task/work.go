package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/worktree"
)

// work runs the task's agent in its worktree, and commits what that leaves.
func (a *attendant) work(ctx context.Context) error {
	tree, err := a.place(ctx)
	if err != nil {
		return err
	}
	attempt := a.task.Latest().N
	a.sayf("attempt %d at %q, on the branch %s in %s", attempt, a.task.Title, tree.Branch, tree.Dir)
	if err := a.prepare(ctx, tree); err != nil {
		return err
	}
	history, err := a.board().History(a.task.ID)
	if err != nil {
		return err
	}
	recipe := a.task.Recipe
	recipe.Agent = cmp.Or(recipe.Agent, a.thread.Agent)
	report, err := a.run(ctx, recipe, a.workBrief(history), a.board().Employ)
	if err != nil {
		return err
	}
	commit, leftOut, err := tree.Commit(ctx, fmt.Sprintf("%s\n\nPlayhead-Task: %s\nPlayhead-Run: %s", a.task.Title, a.task.ID, report.run))
	if err != nil {
		return fmt.Errorf("commit the work: %w", err)
	}
	if len(leftOut) > 0 {
		text := "These are repositories of their own, and were not committed: " + strings.Join(leftOut, ", ")
		if _, err := a.board().Comment(a.task.ID, storable(text)); err != nil {
			return err
		}
	}
	return unlessMovedOn(a.board().Finish(a.task.ID, attempt, commit, storable(report.answer)))
}

// place chooses the task's worktree and branch, and notes them before they are made.
func (a *attendant) place(ctx context.Context) (tree worktree.Tree, err error) {
	c := a.task.Checkout
	if c.Branch == "" {
		c.Branch = branchFor(a.task)
		if c.Base, err = a.base(ctx); err != nil {
			return tree, err
		}
	}
	if c.Worktree == "" {
		if c.Worktree, err = a.folderFor(a.task); err != nil {
			return tree, err
		}
	}
	_, err = a.board().Place(a.task.ID, c)
	return treeOf(a.repo, c, a.Spec.Config), err
}

// base is the project's commit, with the work of the tasks that came first: to accept one merges nothing.
func (a *attendant) base(ctx context.Context) (string, error) {
	tasks, err := a.board().Tasks()
	if err != nil {
		return "", err
	}
	base := a.repo.Head()
	for _, first := range tasks {
		if !slices.Contains(a.task.After, first.ID) || first.Branch == "" {
			continue
		}
		if tip := a.repo.Tip(ctx, first.Branch); tip != "" {
			if base, err = a.repo.Join(ctx, base, tip, "Merge "+first.Branch); err != nil {
				return "", fmt.Errorf("it cannot start from the work of task %s, since %w: merge %s yourself first", board.ShortID(first.ID), err, first.Branch)
			}
		}
	}
	return base, nil
}
