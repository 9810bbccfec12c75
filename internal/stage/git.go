package stage

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/snapshot"
)

// makeRepository gives the copy a repository with refs, an index and new objects
// of its own. The folders that we go on to write lie outside the copy, each under
// a rule of its own, so that the agent cannot put a link in their place.
func (w *workspace) makeRepository(top place) error {
	lender := w.checkout.Git
	// Agents tell the model that they are in a worktree, and of which repository.
	linked := w.options.Mounts && lender.Own != lender.Common && w.Root == w.Checkout && !fspath.Within(lender.Common, w.Root) &&
		filepath.Dir(lender.Own) == filepath.Join(lender.Common, "worktrees") && sandbox.CheckMountPoint(lender.Common) == nil
	at := filepath.Join(top.seen, ".git")
	if linked {
		at = lender.Common
	}
	common, err := w.show("git", at)
	if err != nil {
		return err
	}
	own := common
	if linked {
		if own, err = w.show("git-worktree", lender.Own); err != nil {
			return err
		}
		err = errors.Join(writeNew(own.disk+"/commondir", "../..\n", 0o644), writeNew(own.disk+"/gitdir", top.seen+"/.git\n", 0o644),
			copyEntry(lender.Common+"/HEAD", common.disk+"/HEAD"))
	}
	if err == nil && (linked || !w.options.Mounts) {
		err = writeNew(top.disk+"/.git", "gitdir: "+own.seen+"\n", 0o644)
	}
	if err != nil {
		return err
	}
	return w.fillRepository(top, common, own, nil)
}

func (w *workspace) fillRepository(top, common, own place, settings gitdir.Config) error {
	w.Files.Git = gitdir.Repo{Worktree: w.Files.Dir, Own: own.disk, Common: common.disk}
	for _, name := range []string{"refs/heads", "refs/tags"} {
		if err := os.MkdirAll(common.join(name).disk, 0o755); err != nil {
			return err
		}
	}
	if err := errors.Join(w.startRepository(w.checkout.Git, common, settings), w.copySubmodules(top, own)); err != nil {
		return err
	}
	if w.Recorded {
		if err := w.album.WriteGit(w.start, *w.Files); !errors.Is(err, snapshot.ErrCommitGone) {
			return err
		}
		w.note("the recording began at commit %.12s, which is not in this repository, so git shows another history: fetch it to have that too",
			w.album.Head(w.start))
	}
	return w.copyTodaysRefs(common, own)
}

// gitSettings are the lender's, less those that say where it is. A stranger's
// run gets only git's basics, since a remote's address may hold a token.
func (w *workspace) gitSettings(lender gitdir.Repo) gitdir.Config {
	if !lender.Exists() {
		return gitdir.Config{{Key: "core.repositoryformatversion", Value: "0"}}
	}
	return slices.DeleteFunc(lender.Config(), func(s gitdir.Setting) bool {
		isFormat := strings.HasPrefix(s.Key, "core.") || strings.HasPrefix(s.Key, "extensions.")
		return w.options.Recording.Imported && !isFormat || s.Key == "core.worktree" || s.Key == "core.bare" || s.Key == "extensions.worktreeconfig"
	})
}

// startRepository makes one that has no refs yet, but the lender's settings, hooks and objects.
func (w *workspace) startRepository(lender gitdir.Repo, common place, settings gitdir.Config) error {
	err := errors.Join(os.MkdirAll(common.disk+"/objects/info", 0o755), os.MkdirAll(common.disk+"/objects/pack", 0o755),
		writeNew(common.disk+"/config", append(w.gitSettings(lender), settings...).String(), 0o644))
	if err != nil || !lender.Exists() {
		return err
	}
	var alternates strings.Builder
	for _, objects := range lender.ObjectFolders() {
		rule := sandbox.Rule{Path: objects, Access: sandbox.Read, Folder: true, Source: objects}
		if w.options.Mounts { // its own path is the copy's
			rule.Path = filepath.Join(w.folder.Path, "lent", strconv.Itoa(len(w.rules)))
		}
		w.rules = append(w.rules, rule)
		alternates.WriteString(rule.Path + "\n")
	}
	err = writeNew(common.disk+"/objects/info/alternates", alternates.String(), 0o644)
	for _, name := range []string{"hooks", "info", "lfs"} {
		err = errors.Join(err, w.lend(filepath.Join(lender.Common, name), common.join(name)))
	}
	return err
}

// copyTodaysRefs copies what a snapshot would keep of the checkout's repository. Without one, the copy's is new.
func (w *workspace) copyTodaysRefs(common, own place) error {
	today, _ := w.today()
	lender := w.checkout.Git
	err := w.album.Walk(today.Git, func(path string, e snapshot.Entry) error {
		part, name, _ := strings.Cut(path, "/")
		from, to := filepath.Join(lender.Common, name), common.join(name).disk
		if part == "own" {
			from, to = filepath.Join(lender.Own, name), own.join(name).disk
		}
		switch {
		case strings.HasPrefix(name, "modules/"): // they are today's already
			return nil
		case e.Kind == snapshot.Folder:
			return os.MkdirAll(to, 0o755)
		}
		return copyEntry(from, to)
	})
	if err == nil && smallfile.Read(own.disk+"/HEAD") == "" {
		err = os.WriteFile(own.disk+"/HEAD", []byte("ref: refs/heads/main\n"), 0o644)
	}
	return err
}
