package snapshot

import (
	"errors"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/gitdir"
)

// ErrCommitGone means that a snapshot's HEAD is a commit which the repository does not have.
var ErrCommitGone = errors.New("its commit is not in this repository")

// Head returns the commit that was checked out, or "".
func (a *Album) Head(s Snapshot) string { return a.head(s, "own", "common") }

func (a *Album) head(s Snapshot, own, common string) string {
	read := func(path string) string {
		e, _ := a.Find(s.Git, path)
		text, _ := a.Content(e)
		return string(text)
	}
	return gitdir.Resolve(read(own+"/HEAD"), func(name string) string { return read(common + "/" + name) })
}

// WriteGit makes HEAD, the index and the refs of to's repository those of s, and
// adds the objects that s has if to.OwnObjects is set. It does the same for each
// submodule whose commit is still there. It runs no git, and writes no setting
// or hook whatever s holds. With [ErrCommitGone] it has added the objects and no more.
func (a *Album) WriteGit(s Snapshot, to Source) error {
	repo := to.topRepo()
	if s.Git == nil || repo.Own == "" {
		return nil
	}
	now, err := newWalk(&to, nil).git(nil)
	if err != nil {
		return err
	}
	isObject := func(path string) bool { return strings.HasPrefix(path, "objects") }
	// No object is replaced or removed.
	err = a.writeGit(s, now, to, func(c Change, _, path string) bool { return isObject(path) && c.Before.Kind == Absent })
	if err != nil {
		return err
	}
	if head := a.Head(s); head != "" && !repo.HasObject(head) && !to.Lender.HasObject(head) {
		return ErrCommitGone
	}
	hasCommit := map[string]bool{"": true}
	for _, module := range repo.Modules() {
		head := a.head(s, "own/"+module, "own/"+module)
		hasCommit[module] = repo.Module(module).HasObject(head) || to.Lender.Module(module).HasObject(head)
	}
	return a.writeGit(s, now, to, func(_ Change, module, path string) bool { return !isObject(path) && hasCommit[module] })
}

// writeGit makes the changes that are wanted, which are given with their paths in
// their own repositories. It removes no folder: git does not know a repository without its refs folder.
func (a *Album) writeGit(s Snapshot, now *Entry, to Source, wanted func(c Change, module, path string) bool) error {
	for _, p := range gitPolicies(to.topRepo(), to.OwnObjects) {
		then, err := a.Find(s.Git, p.name)
		if err != nil {
			return err
		}
		changes, err := a.Compare(now.child(p.name), &then)
		if err != nil {
			return err
		}
		changes = slices.DeleteFunc(changes, func(c Change) bool {
			module, path := p.split(c.Path)
			return !p.admits(c.Path) || c.After.Kind == Link || c.IsFolder() && c.Before.Kind == Folder || !wanted(c, module, path)
		})
		if _, err = a.Apply(p.dir, changes); err != nil {
			return err
		}
	}
	return nil
}
