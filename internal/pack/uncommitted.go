package pack

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/snapshot"
)

// A NoCommitError means that the repository lacks the commit that a run started at.
type NoCommitError struct{ Commit string }

func (e *NoCommitError) Error() string {
	return fmt.Sprintf("the run started at commit %.12s, which this project does not have", e.Commit)
}

// borrow returns a safe repository with the objects of the one around dir.
func borrow(ctx context.Context, dir, commit string) (*baregit.Repo, error) {
	repo, _ := gitdir.Find(dir)
	if !repo.HasObject(commit) {
		return nil, &NoCommitError{commit}
	}
	git, err := baregit.Borrow(ctx, repo)
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("git is needed to read commit %.12s: install it", commit)
	}
	return git, err
}

// startingPaths returns the paths that go along whether or not the run changed
// them, and git's ids for those of them that replace a file of the first commit.
func (w *writer) startingPaths(ctx context.Context, start snapshot.Edits) (paths []string, replaced map[string]string, err error) {
	switch {
	case w.run.Files.ArePartial():
		replaced = w.run.Files.Packed.Replaced
		return slices.AppendSeq(slices.Collect(maps.Keys(start)), maps.Keys(replaced)), replaced, nil
	case w.Scope == All || w.run.StartCommit == "":
		paths = slices.Collect(maps.Keys(start))
	default:
		if paths, replaced, err = w.uncommitted(ctx, start); err != nil {
			return nil, nil, err
		}
	}
	// Or each golden would hold all those that were recorded before it.
	paths = slices.DeleteFunc(paths, func(path string) bool { return isOfPack(path, start) })
	maps.DeleteFunc(replaced, func(path, _ string) bool { return isOfPack(path, start) })
	if w.Scope == Changed {
		w.report.Uncommitted = len(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !start[path].HasContent() }))
	}
	return paths, replaced, nil
}

func isOfPack(path string, files snapshot.Edits) bool {
	return strings.HasPrefix(path, GoldensFolder+"/") && strings.HasSuffix(path, ".zip") ||
		slices.ContainsFunc(append(parents(path), path), func(folder string) bool {
			return files[folder+"/"+runName].HasContent() && files[folder+"/"+callsName].HasContent()
		})
}

func (w *writer) uncommitted(ctx context.Context, start snapshot.Edits) (paths []string, replaced map[string]string, err error) {
	git, err := borrow(ctx, w.Checkout, w.run.StartCommit)
	if err != nil {
		return nil, nil, err
	}
	defer git.Close()
	committed, err := git.Tree(ctx, w.run.StartCommit)
	if err != nil {
		return nil, nil, err
	}
	replaced, folders := map[string]string{}, map[string]bool{}
	for path, leaf := range committed {
		for _, folder := range parents(path) {
			folders[folder] = true
		}
		if same, err := holds(w.album, start[path], leaf); err != nil {
			return nil, nil, err
		} else if !same && snapshot.IsPath(path) {
			paths, replaced[path] = append(paths, path), hex.EncodeToString(leaf.ID)
		}
	}
	inSubmodule := func(folder string) bool { return committed[folder].Mode == baregit.Submodule }
	for path, e := range start {
		if _, tracked := committed[path]; !tracked && (e.Kind != snapshot.Folder || !folders[path]) && !slices.ContainsFunc(parents(path), inSubmodule) {
			paths = append(paths, path)
		}
	}
	return paths, replaced, nil
}

// holds reports whether an entry is what git has, as far as a snapshot can tell.
func holds(album *snapshot.Album, e snapshot.Entry, leaf baregit.Leaf) (bool, error) {
	switch {
	case leaf.Mode == baregit.Submodule, e.Kind == snapshot.Ignored, e.Kind == snapshot.LeftOut && e.Reason == snapshot.TooLarge:
		return true, nil
	case !e.HasContent(), (e.Kind == snapshot.Link) != (leaf.Mode == baregit.Link), (e.Mode&0o100 != 0) != (leaf.Mode == baregit.Executable):
		return false, nil
	}
	content, err := album.Content(e)
	return gitdir.IsBlob(leaf.ID, string(content)), err
}
