// Package task runs the board's tasks, each in a worktree and on a branch of its own.
//
// [Project.Dispatch] is the worker's job. It gives each attempt a terminal, in which
// another process calls [Project.Attend], so no agent dies with the worker. That
// process holds the task's lock: a task that is being worked on, and whose lock is
// free, has crashed, and is taken up again. docs/tasks.md is the user's view.
package task

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/worktree"
	"github.com/playhead/playhead/store"
)

// Concern names the settings that a person must have trusted before a task runs.
var Concern = trust.Concern{Reach: true, Agents: true, Workflows: true}

// ErrUntrusted means that a store may have come with a clone, so its tasks name anybody's commands and folders.
var ErrUntrusted = errors.New("this store counts as imported, so its tasks are left alone until `playhead trust`")

// A Project is where tasks run.
type Project struct {
	Store *store.Store
	Root  string
}

func (p Project) board() board.Board { return board.AsWorker(p.Store) }

// A lockKind says what the holder of one of a task's locks does.
type lockKind string

const (
	attending   lockKind = "lock" // uses its worktree
	dispatching lockKind = "own"  // starts it, in the worker's place
)

func (p Project) lockPath(id string, kind lockKind) string {
	return filepath.Join(p.Store.Dir(), "tasks", filepath.Base(id)+"."+string(kind))
}

func (p Project) lock(id string, kind lockKind, take func(path string) (*os.File, error)) (*os.File, error) {
	path := p.lockPath(id, kind)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return take(path)
}

// settings refuses what a person has not trusted, since nobody is there to ask.
func (p Project) settings() (settings config.Config, err error) {
	if settings, err = config.Load(p.Root); err != nil {
		return settings, err
	}
	if settings.Project.Recipes, err = config.ReadRecipes(p.Root); err != nil {
		return settings, err
	}
	comparison, err := trust.Compare(p.Root, p.Root, settings.Project, Concern)
	if err != nil {
		return settings, err
	} else if len(comparison.Difference()) > 0 {
		return settings, errors.New("the project's settings differ from what you have trusted: see `playhead trust`")
	}
	return settings, comparison.Accept()
}

func (p Project) repository(ctx context.Context) (*worktree.Repository, error) {
	if !trust.HasStore(p.Store) {
		return nil, ErrUntrusted
	}
	return worktree.Open(ctx, p.Root)
}

// folderFor is outside the project, where no other agent's sandbox, and no search or watcher of the person's, finds it.
func (p Project) folderFor(t board.Task) (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		data = filepath.Join(home, ".local", "share")
	}
	sum := sha256.Sum256([]byte(p.Root))
	folder := filepath.Join(data, "playhead", "worktrees", fmt.Sprintf("%s-%x", filepath.Base(p.Root), sum[:4]))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	folder, err := filepath.EvalSymlinks(folder)
	return filepath.Join(folder, board.ShortID(t.ID)), err
}

// branchFor has only letters, digits and dashes after its prefix, whatever the title is.
func branchFor(t board.Task) string {
	const longest = 48
	name := board.ShortID(t.ID)
	for _, word := range strings.FieldsFunc(strings.ToLower(t.Title), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if len(name)+1+len(word) > longest {
			break
		}
		name += "-" + word
	}
	return worktree.BranchPrefix + name
}

func treeOf(r *worktree.Repository, c board.Checkout, settings config.Config) worktree.Tree {
	return r.Tree(worktree.Tree{Dir: c.Worktree, Branch: c.Branch, Base: c.Base, Copied: settings.Tasks().Copy})
}

// unlessMovedOn drops the error of a change that another caller has forestalled.
func unlessMovedOn(_ board.Task, err error) error {
	if errors.Is(err, board.ErrState) || errors.Is(err, board.ErrNotFound) {
		return nil
	}
	return err
}

// NeededRuns returns the runs of the tasks that are not done, which hold the conversations to go on with.
func NeededRuns(st *store.Store) (ids []string, err error) {
	tasks, err := board.AsWorker(st).Tasks()
	for _, t := range tasks {
		if t.State != board.Done {
			ids = append(ids, t.Runs()...)
		}
	}
	return ids, err
}
