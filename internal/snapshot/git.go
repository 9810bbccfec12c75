package snapshot

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/gitdir"
)

const maxGitFileSize = 512 << 20

// A gitPolicy keeps the part of a git folder that says where work stands.
// Settings and hooks are none of it: they would be run.
type gitPolicy struct {
	name, dir string
	keeps     []string // the names at the top
	repo      gitdir.Repo

	modules     []string // the submodules' git folders in it
	moduleKeeps []string
}

func gitPolicies(repo gitdir.Repo, objects bool) []gitPolicy {
	common := []string{"packed-refs", "refs", "reftable", "shallow", "logs"}
	if objects {
		common = append(common, "objects")
	}
	own := []string{
		"HEAD", "index", "sharedindex", "ORIG_HEAD", "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
		"rebase-apply", "rebase-merge", "sequencer",
	}
	return []gitPolicy{
		{name: "common", dir: repo.Common, keeps: common, repo: repo},
		{name: "own", dir: repo.Own, keeps: own, repo: repo, modules: repo.Modules(), moduleKeeps: slices.Concat(common, own)},
	}
}

// split returns the submodule whose git folder a path is in, if any, and the path from there.
func (p gitPolicy) split(path string) (module, rest string) {
	for _, module := range slices.Backward(p.modules) {
		if rest, inside := strings.CutPrefix(path, module+"/"); inside {
			return module, rest
		}
	}
	return "", path
}

func (p gitPolicy) admits(path string) bool {
	if slices.ContainsFunc(p.modules, func(module string) bool { return strings.HasPrefix(module+"/", path+"/") }) {
		return true
	}
	keeps := p.keeps
	if module, rest := p.split(path); module != "" {
		keeps, path = p.moduleKeeps, rest
	}
	top, below, _ := strings.Cut(path, "/")
	switch {
	case strings.HasSuffix(path, ".lock"):
		return false
	case top == "logs": // only the list of stashes
		return slices.Contains(keeps, top) && slices.Contains([]string{"", "refs", "refs/stash"}, below)
	case top == "objects" && (below == "info" || strings.HasPrefix(below, "info/") || strings.Contains(below, "tmp")):
		return false
	case strings.HasPrefix(top, "sharedindex."):
		top = "sharedindex"
	}
	return slices.Contains(keeps, top)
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
	if _, rest := p.split(path); rest == "index" {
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
