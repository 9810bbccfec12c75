// Package worktree gives a piece of work its own git worktree and branch.
//
// [Open] returns a project's [Repository], whose [Tree] is made, committed and
// removed. An agent may have written the files and the repository's settings, so all
// of that runs no hook, filter or monitor, and asks the tree's files for no path.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/smallfile"
)

// BranchPrefix starts the name of every tree's branch.
const BranchPrefix = "playhead/"

// A Repository is a project's. It must be closed.
type Repository struct{ main *baregit.Checkout }

// Open returns the repository whose checkout is at root.
func Open(ctx context.Context, root string) (*Repository, error) {
	repo, found := gitdir.Find(root)
	switch {
	case !found:
		return nil, fmt.Errorf("%s is in no git repository, and a task needs one: run `git init`, and commit", root)
	case repo.Config().Last("extensions.refstorage") == "reftable":
		return nil, errors.New("tasks cannot use a repository that keeps its refs in a reftable: `git refs migrate --ref-format=files` changes that")
	case repo.Head() == "":
		return nil, errors.New("the repository has no commit yet, and a task's branch starts at one")
	}
	main, err := baregit.Enter(ctx, repo)
	if err != nil {
		return nil, err
	}
	return &Repository{main}, nil
}

// Close releases the repository and its trees.
func (r *Repository) Close() error { return r.main.Close() }

// Tip returns the commit of a branch, or "" if there is none.
func (r *Repository) Tip(ctx context.Context, branch string) string {
	commit, _ := line(ctx, r.main, "rev-parse", "--verify", "--quiet", "refs/heads/"+branch+"^{commit}")
	return commit
}

// A Tree is a worktree, which need not exist.
type Tree struct {
	Dir    string
	Branch string // empty for one that stays at Base
	Base   string // the commit that the work begins at
	// Copied are patterns for the files that come from the main checkout, and are never committed.
	Copied []string

	repository *Repository
}

// Tree returns t as one of this repository's.
func (r *Repository) Tree(t Tree) Tree {
	t.repository = r
	return t
}

// Exists reports whether the tree's folder does.
func (t Tree) Exists() bool {
	info, err := os.Lstat(t.Dir)
	return err == nil && info.IsDir()
}

// Make checks the branch out, and begins it at Base if need be. It changes no file of a tree that exists.
func (t Tree) Make(ctx context.Context) error {
	if t.Exists() {
		return t.link(t.Dir)
	}
	if err := t.refuseLinks(); err != nil {
		return err
	}
	if t.Branch != "" && t.repository.Tip(ctx, t.Branch) == "" {
		if err := t.moveBranch(ctx, "", t.Base); err != nil {
			return err
		}
	}
	// It gets its name when it is whole, so a crash leaves nothing that passes for work.
	draft := t.git()
	draft.Repo.Worktree += ".new"
	err := errors.Join(scratch.Remove(draft.Repo.Worktree), scratch.Remove(t.own()))
	if err = errors.Join(err, os.MkdirAll(draft.Repo.Worktree, 0o700), t.link(draft.Repo.Worktree)); err != nil {
		return err
	}
	if _, err := draft.Git(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"); err != nil {
		return err
	}
	if err := t.copyInto(draft.Repo.Worktree); err != nil {
		return fmt.Errorf("copy files into the worktree: %w", err)
	}
	return os.Rename(draft.Repo.Worktree, t.Dir)
}

// SetUp calls prepare, unless that has succeeded since the tree was checked out.
func (t Tree) SetUp(prepare func() error) error {
	mark := filepath.Join(t.own(), "playhead-set-up")
	if _, err := os.Lstat(mark); err == nil {
		return nil
	}
	if err := prepare(); err != nil {
		return err
	}
	return replaceFile(mark, "")
}

// own returns the git folder with the tree's HEAD and index.
func (t Tree) own() string {
	return filepath.Join(t.repository.main.Repo.Common, "worktrees", "playhead-"+filepath.Base(t.Dir))
}

func (t Tree) git() *baregit.Checkout {
	checkout := *t.repository.main
	checkout.Repo.Worktree, checkout.Repo.Own = t.Dir, t.own()
	return &checkout
}

// link writes the files by which git knows a worktree, whose own are in dir for now.
// `git worktree add` would do so with the repository's hooks and filters.
func (t Tree) link(dir string) error {
	if err := t.refuseLinks(); err != nil {
		return err
	}
	own := t.own()
	err := errors.Join(os.MkdirAll(own, 0o777), //nolint:gosec // as git makes it
		replaceFile(own+"/gitdir", t.Dir+"/.git\n"), replaceFile(own+"/commondir", "../..\n"), replaceFile(dir+"/.git", "gitdir: "+own+"\n"))
	if _, absent := os.Lstat(own + "/HEAD"); absent != nil {
		err = errors.Join(err, t.attachHead())
	}
	return err
}

func (t Tree) attachHead() error {
	if t.Branch == "" {
		return replaceFile(t.own()+"/HEAD", t.Base+"\n")
	}
	return replaceFile(t.own()+"/HEAD", "ref: refs/heads/"+t.Branch+"\n")
}

// moveBranch fails if the branch is no longer at from, which is "" for a new one.
func (t Tree) moveBranch(ctx context.Context, from, to string) error {
	_, err := t.repository.main.Git(ctx, "update-ref", "--no-deref", "-m", "playhead", "refs/heads/"+t.Branch, to, from)
	return err
}

// refuseLinks keeps git from writing, as the person, to wherever an agent's link leads.
func (t Tree) refuseLinks() error {
	common := t.repository.main.Repo.Common
	for _, path := range []string{t.own() + "/index", common + "/refs/heads/" + t.Branch, common + "/logs/refs/heads/" + t.Branch} {
		for path = filepath.Clean(path); len(path) > len(common); path = filepath.Dir(path) {
			if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return fmt.Errorf("%s is a link, which git never makes there: look at it, and remove it", path)
			}
		}
	}
	return nil
}

// replaceFile follows no link, and leaves alone a file that is right: a sandbox may have it mounted.
func replaceFile(path, text string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(text)) {
		if old, _ := os.ReadFile(path); string(old) == text {
			return nil
		}
	}
	return smallfile.Put(path, []byte(text))
}

func line(ctx context.Context, git *baregit.Checkout, args ...string) (string, error) {
	output, err := git.Git(ctx, args...)
	return strings.TrimSpace(output), err
}

// names runs a command that was given -z.
func names(ctx context.Context, git *baregit.Checkout, args ...string) ([]string, error) {
	output, err := git.Git(ctx, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}
