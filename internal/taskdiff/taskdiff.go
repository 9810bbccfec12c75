// Package taskdiff reads what a task's attempts have changed, and which step of
// their recordings changed each file.
//
// A [Reader] is for a person who is to judge the work. It goes through [gitpanel],
// and so runs nothing that the agent could have planted.
package taskdiff

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitpanel"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// Work is a task's changes, as one attempt left them.
type Work struct {
	Files []diff.File
	// Origins has the paths that a recording explains. A person's own edit has none.
	Origins map[string]Origin
}

// A Span is some of a task's attempts: those after one, up to and with another.
type Span struct{ After, Through int }

// A Reader reads the work of one project's tasks. Any goroutine may use it.
type Reader struct {
	project task.Project

	mu    sync.Mutex
	steps map[string]map[string][]int // of runs that have ended, by their ids
}

// In returns a reader for the project at root.
func In(st *store.Store, root string) *Reader {
	return &Reader{project: task.Project{Store: st, Root: root}, steps: map[string]map[string][]int{}}
}

// Read returns the work of a span of attempts. That of all of them is [task.Project.Diff]:
// what the branch has now, with any commit that a person has added.
func (r *Reader) Read(ctx context.Context, t board.Task, span Span) (w Work, err error) {
	if span.After < 0 || span.After >= span.Through || span.Through > len(t.Attempts) {
		return w, fmt.Errorf("%w: task %s has no such attempts", board.ErrNotFound, board.ShortID(t.ID))
	}
	attempts, from := t.Attempts[span.After:span.Through], t.Base
	if span.After > 0 {
		from = t.Attempts[span.After-1].Commit
	}
	switch last := attempts[len(attempts)-1]; {
	case last.Claimed:
		return r.claimed(attempts)
	case from == "":
		return w, nil
	case len(attempts) == len(t.Attempts):
		w.Files, err = r.project.Diff(ctx, t)
	case last.Commit != "":
		w.Files, err = r.between(ctx, from, last.Commit)
	}
	if err == nil {
		w.Origins, err = r.origins(attempts)
	}
	return w, err
}

func (r *Reader) between(ctx context.Context, from, to string) ([]diff.File, error) {
	panel, err := gitpanel.Open(ctx, r.project.Root)
	if err != nil {
		return nil, err
	}
	defer panel.Close()
	return panel.Between(ctx, from, to)
}

// Panel returns the git panel of a task's worktree. It must be closed.
func (r *Reader) Panel(ctx context.Context, t board.Task) (*gitpanel.Panel, error) {
	if !trust.HasStore(r.project.Store) {
		return nil, task.ErrUntrusted
	} else if t.Worktree == "" {
		return nil, errors.New("this task has no worktree")
	}
	panel, err := gitpanel.Open(ctx, t.Worktree)
	// A folder that is no longer a worktree would pass for part of a checkout around it.
	if err == nil && !fspath.Same(panel.Folder(), t.Worktree) {
		return nil, errors.Join(fmt.Errorf("%s is no longer a worktree", t.Worktree), panel.Close())
	}
	return panel, err
}
