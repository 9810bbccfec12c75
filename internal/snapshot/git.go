package snapshot

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/gitdir"
)

// ErrCommitGone means that a snapshot's HEAD is a commit which the repository does not have.
var ErrCommitGone = errors.New("its commit is not in this repository")

const maxGitFileSize = 512 << 20

// A gitPolicy keeps the part of a git folder that says where work stands.
// Settings and hooks are none of it: they would be run.
type gitPolicy struct {
	name, dir string
	keeps     []string // the names at the top
	repo      gitdir.Repo
}

func gitPolicies(repo gitdir.Repo, objects bool) []gitPolicy {
	common := gitPolicy{"common", repo.Common, []string{"packed-refs", "refs", "reftable", "shallow", "logs"}, repo}
	if objects {
		common.keeps = append(common.keeps, "objects")
	}
	return []gitPolicy{common, {"own", repo.Own, []string{
		"HEAD", "index", "sharedindex", "ORIG_HEAD", "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
		"rebase-apply", "rebase-merge", "sequencer",
	}, repo}}
}

func (p gitPolicy) admits(path string) bool {
	top, below, _ := strings.Cut(path, "/")
	switch {
	case strings.HasSuffix(path, ".lock"):
		return false
	case top == "logs": // only the list of stashes
		return slices.Contains(p.keeps, top) && slices.Contains([]string{"", "refs", "refs/stash"}, below)
	case top == "objects" && (below == "info" || strings.HasPrefix(below, "info/") || strings.Contains(below, "tmp")):
		return false
	case strings.HasPrefix(top, "sharedindex."):
		top = "sharedindex"
	}
	return slices.Contains(p.keeps, top)
}

func (gitPolicy) enter(*place, []string) {}

func (p gitPolicy) entry(w *walk, at *place, name string, before *Entry) (*Entry, error) {
	path := join(at.path, name)
	if !p.admits(path) {
		return nil, nil
	}
	switch err := at.lstat(name, &at.stat); {
	case err != nil:
		return nil, err
	case at.is(unix.S_IFDIR):
		return &Entry{Name: name, Kind: Folder}, nil
	case before != nil && before.stamp == stampOf(&at.stat):
		return before, nil
	}
	data, err := at.read(name, maxGitFileSize, &at.stat)
	if errors.Is(err, errTooLarge) {
		return leftOut(name, TooLarge), nil
	} else if err != nil {
		return nil, err
	}
	if path == "index" {
		data = gitdir.Timeless(data, p.repo.IDSize())
	}
	return w.leaf(at, Entry{Name: name, Kind: File}, data, before)
}

// git returns the tree of the source's git folders, or nil if it has none.
func (w *walk) git(before *Entry) (*Entry, error) {
	repo := w.source.topRepo()
	if repo.Own == "" {
		return nil, nil
	}
	var parts []*Entry
	for _, p := range gitPolicies(repo, w.source.OwnObjects) {
		part, err := w.top(p, p.dir, p.name, before.child(p.name))
		if errors.Is(err, os.ErrNotExist) {
			return nil, nil // the agent has removed it
		} else if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return w.group("git", parts, before)
}

// Head returns the commit that was checked out, or "".
func (a *Album) Head(s Snapshot) string {
	read := func(path string) string {
		e, _ := a.Find(s.Git, path)
		text, _ := a.Content(e)
		return string(text)
	}
	return gitdir.Resolve(read("own/HEAD"), func(name string) string { return read("common/" + name) })
}

// WriteGit makes HEAD, the index and the refs of to's repository those of s, and
// adds the objects that s has if to.OwnObjects is set. It runs no git, and
// writes no setting or hook whatever s holds. With [ErrCommitGone] it has added
// the objects and no more.
func (a *Album) WriteGit(s Snapshot, to Source) error {
	repo := to.topRepo()
	if s.Git == nil || repo.Own == "" {
		return nil
	}
	now, err := newWalk(&to, nil).git(nil)
	if err != nil {
		return err
	}
	for _, objects := range []bool{true, false} {
		for _, p := range gitPolicies(repo, to.OwnObjects) {
			if err := a.writeGitPart(s, now.child(p.name), p, objects); err != nil {
				return err
			}
		}
		if head := a.Head(s); objects && head != "" && !repo.HasObject(head) && !to.Lender.HasObject(head) {
			return ErrCommitGone
		}
	}
	return nil
}

// writeGitPart writes either the objects or all the rest. No object is replaced
// or removed, and no folder: git does not know a repository without its refs folder.
func (a *Album) writeGitPart(s Snapshot, now *Entry, p gitPolicy, objects bool) error {
	wanted, err := a.Find(s.Git, p.name)
	if err != nil {
		return err
	}
	changes, err := a.Compare(now, &wanted)
	if err != nil {
		return err
	}
	_, err = a.Apply(p.dir, slices.DeleteFunc(changes, func(c Change) bool {
		return !p.admits(c.Path) || c.After.Kind == Link || strings.HasPrefix(c.Path, "objects") != objects ||
			objects && c.Before.Kind != Absent || c.IsFolder() && c.Before.Kind == Folder
	}))
	return err
}
