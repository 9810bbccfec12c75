package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/gitdir"
)

const capturedMessage = "The files as they were"

// Commit commits the tree's files on its branch, whatever branch its HEAD has been
// moved to. It returns the branch's commit, and the repositories inside that it left out.
func (t Tree) Commit(ctx context.Context, message string) (commit string, leftOut []string, err error) {
	if err := t.link(t.Dir); err != nil {
		return "", nil, err
	}
	git, r := t.git(), t.repository
	tip := r.Tip(ctx, t.Branch)
	parent := cmp.Or(tip, t.Base)
	if head := git.Repo.Head(); head != "" && r.contains(ctx, head, parent) {
		parent = head // which keeps the commits made on a branch of the agent's own
	}
	if commit, leftOut, err = t.commitFiles(ctx, git, parent, message); err != nil {
		return "", nil, err
	}
	if err := t.moveBranch(ctx, tip, commit); err != nil {
		return "", nil, err
	}
	_ = os.Remove(t.own() + "/index.lock") // of a git that was killed with the agent
	_, err = git.Git(ctx, "read-tree", commit)
	return commit, leftOut, errors.Join(err, t.attachHead())
}

// Capture returns a commit, on no branch, of the tree's files as they are.
func (t Tree) Capture(ctx context.Context) (string, error) {
	commit, _, err := t.commitFiles(ctx, t.git(), cmp.Or(t.repository.Tip(ctx, t.Branch), t.Base), capturedMessage)
	return commit, err
}

// Capture returns a commit, on no branch, of the files as they are in the repository's checkout around dir.
func (r *Repository) Capture(ctx context.Context, dir string) (string, error) {
	git := *r.main
	if git.Repo, _ = gitdir.Find(dir); git.Repo.Common != r.main.Repo.Common || git.Repo.Head() == "" {
		return "", fmt.Errorf("%s is no checkout of this repository", dir)
	}
	commit, _, err := r.Tree(Tree{}).commitFiles(ctx, &git, git.Repo.Head(), capturedMessage)
	return commit, err
}

// commitFiles returns parent if nothing has changed. It uses an index of its own,
// since the checkout's can be told to overlook a file.
func (t Tree) commitFiles(ctx context.Context, git *baregit.Checkout, parent, message string) (commit string, leftOut []string, err error) {
	git = new(*git)
	git.Index = git.Scratch("files.index")
	if err := os.Remove(git.Index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err
	}
	if _, err := git.Git(ctx, "read-tree", parent); err != nil {
		return "", nil, err
	}
	if leftOut, err = t.stage(ctx, git); err != nil {
		return "", nil, err
	}
	files, err := line(ctx, git, "write-tree")
	if before, _ := line(ctx, git, "rev-parse", parent+"^{tree}"); err != nil || files == before {
		return parent, leftOut, err
	}
	commit, err = t.repository.newCommit(ctx, files, message, parent)
	return commit, leftOut, err
}

// stage stands in for `git add`, which would look into submodules with their own settings.
func (t Tree) stage(ctx context.Context, git *baregit.Checkout) (leftOut []string, err error) {
	update := func(paths []string, how ...string) error {
		_, err := git.Feed(ctx, strings.NewReader(strings.Join(paths, "\x00")), slices.Concat([]string{"update-index"}, how, []string{"-z", "--stdin"})...)
		return err
	}
	differing := []string{"diff-files", "--name-only", "-z", "--ignore-submodules=dirty"}
	gone, err := names(ctx, git, append(differing, "--diff-filter=D")...)
	if err = errors.Join(err, update(gone, "--force-remove")); err != nil {
		return nil, err
	}
	paths, err := names(ctx, git, differing...)
	if err != nil {
		return nil, err
	}
	added, err := names(ctx, git, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for _, path := range added {
		if strings.HasSuffix(path, "/") {
			leftOut = append(leftOut, path)
		} else if !t.isCopied(path) {
			paths = append(paths, path)
		}
	}
	return leftOut, update(paths, "--add", "--remove", "--replace")
}

// newCommit is by the person, or by playhead where git does not know who they are.
func (r *Repository) newCommit(ctx context.Context, files, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", files}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	for _, fallback := range [][2]string{{"user.name", "playhead"}, {"user.email", "playhead@localhost"}} {
		if own, _ := line(ctx, r.main, "config", fallback[0]); own == "" {
			args = append([]string{"-c", fallback[0] + "=" + fallback[1]}, args...)
		}
	}
	commit, err := r.main.Feed(ctx, strings.NewReader(message+"\n"), args...)
	return strings.TrimSpace(commit), err
}

// contains reports whether a commit is, or descends from, another.
func (r *Repository) contains(ctx context.Context, commit, ancestor string) bool {
	_, err := r.main.Git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Head returns the commit that the main checkout is at.
func (r *Repository) Head() string { return r.main.Repo.Head() }

// Join returns a commit that contains two others. If it has to be a merge, it is on no branch.
func (r *Repository) Join(ctx context.Context, ours, theirs, message string) (string, error) {
	if r.contains(ctx, ours, theirs) {
		return ours, nil
	} else if r.contains(ctx, theirs, ours) {
		return theirs, nil
	}
	merged, err := names(ctx, r.main, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if len(merged) > 1 {
		return "", fmt.Errorf("there are conflicts in %s", strings.Join(merged[1:], ", "))
	} else if err != nil {
		return "", err
	}
	return r.newCommit(ctx, merged[0], message, ours, theirs)
}
