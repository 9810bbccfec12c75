package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/smallfile"
)

// A Loss is the work that exists nowhere but in a tree and on its branch.
type Loss struct {
	Files   []string // changed or new, and not committed; a repository inside counts as one
	Commits int      // that are neither pushed nor on a branch of the person's
}

// Loss returns what would go with the tree, and with its branch unless that is kept.
// Ignored and copied files do not count.
func (t Tree) Loss(ctx context.Context, keepBranch bool) (loss Loss, err error) {
	tip := t.repository.Tip(ctx, t.Branch)
	revisions := []string{"rev-list", "--count", "--ignore-missing", "^" + t.Base}
	if tip != "" && keepBranch {
		revisions = append(revisions, "^"+tip)
	} else if tip != "" {
		revisions = append(revisions, tip)
	}
	if t.Exists() {
		if err := t.link(t.Dir); err != nil {
			return loss, err
		}
		head := cmp.Or(t.git().Repo.Head(), tip, t.Base)
		if loss.Files, err = t.uncommitted(ctx, head); err != nil {
			return loss, err
		}
		revisions = append(revisions, head)
	}
	count, err := line(ctx, t.repository.main, append(revisions, "--not", "--remotes", "--exclude="+BranchPrefix+"*", "--branches", "--")...)
	if err == nil {
		loss.Commits, err = strconv.Atoi(count)
	}
	return loss, err
}

func (t Tree) uncommitted(ctx context.Context, head string) ([]string, error) {
	git := t.git()
	now, inner, err := t.commitFiles(ctx, git, head, capturedMessage)
	if err != nil {
		return nil, err
	}
	entries, err := names(ctx, git, "ls-tree", "-r", "-z", now)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			if inside, _ := os.ReadDir(filepath.Join(t.Dir, path)); len(inside) > 0 {
				inner = append(inner, path+"/")
			}
		}
	}
	changed, err := names(ctx, git, "diff-tree", "-r", "-z", "--name-only", head, now)
	return append(changed, inner...), err
}

// Remove deletes the tree, whatever is in it, and keeps its branch.
func (t Tree) Remove() error {
	if err := t.refuseLinks(); err != nil {
		return err
	}
	// A crash must not leave half of a tree, which would look like work that deletes files.
	rubble := t.Dir + ".old"
	err := scratch.Remove(rubble)
	if t.Exists() {
		err = errors.Join(err, os.Rename(t.Dir, rubble))
	}
	if err != nil {
		return err
	}
	return errors.Join(scratch.Remove(t.own()), scratch.Remove(rubble), scratch.Remove(t.Dir+".new"))
}

// RemoveBranch deletes the branch, whatever is on it, unless some checkout is at it.
func (t Tree) RemoveBranch(ctx context.Context) error {
	common, ref := t.repository.main.Repo.Common, "refs/heads/"+t.Branch
	folders := []string{common}
	linked, _ := os.ReadDir(common + "/worktrees")
	for _, entry := range linked {
		folders = append(folders, filepath.Join(common, "worktrees", entry.Name()))
	}
	for _, folder := range folders {
		if smallfile.FirstLine(folder+"/HEAD") == "ref: "+ref {
			return fmt.Errorf("the branch %s is checked out: switch to another first", t.Branch)
		}
	}
	if err := t.refuseLinks(); err != nil {
		return err
	}
	_, err := t.repository.main.Git(ctx, "update-ref", "--no-deref", "-d", ref)
	return err
}
