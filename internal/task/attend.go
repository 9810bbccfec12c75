package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/workflow"
	"github.com/playhead/playhead/internal/worktree"
)

var errMovedOn = errors.New("stopped, since the task has moved on")

// A Post is the place of the process that attends to an attempt.
type Post struct {
	Spec    runner.Spec // what each of its runs starts from, with the terminal that it is in
	Watcher workflow.Watcher
}

// An attendant sees one attempt through.
type attendant struct {
	Project
	Post
	task   board.Task
	thread board.Thread
	repo   *worktree.Repository
	stop   context.CancelCauseFunc
}

// Attend does the work of one attempt and then its review, as far as they are still
// to be done, and returns the task as it leaves it. What goes wrong with them is put on the board, and is no error.
func (p Project) Attend(ctx context.Context, id string, attempt int, post Post) (board.Task, error) {
	lock, err := p.lock(id, attending, filelock.Acquire) // an earlier attempt may still be stopping
	if err != nil {
		return board.Task{}, err
	}
	defer lock.Close()
	ctx, release := runner.UntilInterrupt(ctx)
	defer release()
	for _, state := range []board.State{board.Working, board.InReview} {
		t, err := p.board().Task(id)
		if err != nil || ctx.Err() != nil {
			return t, err
		}
		if t.State == state && t.Latest().N == attempt && t.IsActive() {
			if err := (&attendant{Project: p, Post: post, task: t}).attend(ctx); err != nil {
				return t, err
			}
		}
	}
	return p.board().Task(id)
}

func (a *attendant) attend(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, a.stop = context.WithCancelCause(ctx)
	defer a.stop(nil)
	changed := a.Store.Watch(ctx)
	watching.Go(func() {
		for watched := true; watched; _, watched = <-changed {
			if now, err := a.board().Task(a.task.ID); errors.Is(err, board.ErrNotFound) || err == nil && !a.isWanted(now) {
				a.stop(errMovedOn)
			}
		}
	})
	problem := a.perform(ctx)
	if problem == nil {
		return nil
	}
	if signal, ok := errors.AsType[*runner.InterruptError](context.Cause(ctx)); ok {
		if signal.Signal == syscall.SIGTERM { // as at a shutdown: the next worker takes it up
			return nil
		}
		problem = errors.New("stopped from its terminal")
	}
	if refusal, ok := errors.AsType[*sandbox.RefusalError](problem); ok {
		problem = fmt.Errorf("%w\n%s", problem, refusal.Cure)
	}
	if _, unstartable := errors.AsType[*runner.StartError](problem); unstartable {
		problem = fmt.Errorf("%w. Install it, or run the task with another --agent", problem)
	}
	return a.giveUp(a.task, storable(problem.Error()))
}

// isWanted lets a reviewer that has given its verdict end by itself.
func (a *attendant) isWanted(now board.Task) bool {
	review := now.Latest().Review
	hasJudged := a.task.State == board.InReview && now.State == board.AwaitingAcceptance && review != nil && review.Passed != nil
	return now.Latest().N == a.task.Latest().N && (now.State == a.task.State || hasJudged)
}

func (a *attendant) perform(ctx context.Context) (err error) {
	if a.repo, err = a.repository(ctx); err != nil {
		return err
	}
	defer a.repo.Close()
	if a.Spec.Config, err = a.settings(); err != nil {
		return err
	}
	if a.task.Thread != "" {
		if a.thread, err = a.board().Thread(a.task.Thread); err != nil {
			return err
		}
	}
	a.Spec.Store, a.Spec.Thread, a.Spec.ForTask = a.Store, a.task.Thread, true
	if a.task.State == board.InReview {
		return a.review(ctx)
	}
	return a.work(ctx)
}

func (a *attendant) tasksSettings() config.Tasks { return a.Spec.Config.Tasks() }

func (a *attendant) sayf(format string, args ...any) { a.Watcher.Say(fmt.Sprintf(format, args...)) }

// prepare makes a tree, and runs the set-up command in it.
func (a *attendant) prepare(ctx context.Context, tree worktree.Tree) error {
	if err := tree.Make(ctx); err != nil {
		return fmt.Errorf("make the worktree: %w", err)
	}
	a.Spec.Dir = tree.Dir
	settings := a.tasksSettings()
	if settings.Setup == "" {
		return nil
	}
	return tree.SetUp(func() error {
		a.sayf("setting up: %s", settings.Setup)
		ctx, cancel := context.WithTimeoutCause(ctx, settings.Timeout, fmt.Errorf("it took more than %s", settings.Timeout))
		defer cancel()
		if err := workflow.Script(ctx, a.Spec, settings.Setup, a.Watcher); err != nil {
			return fmt.Errorf("the set-up command failed: %w", err)
		}
		return nil
	})
}

// storable returns as much of a text as a report needs, and the board takes.
func storable(text string) string {
	return termtext.Shorten(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\ufffd"), board.MaxText/8)
}
