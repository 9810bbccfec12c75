package pack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Rebuild makes the snapshots of an unpacked run those of a whole checkout, for
// good, from the run's first commit in the repository around dir. It returns any
// other run as it is. It fails with a [NoCommitError] only for a partial run.
func Rebuild(ctx context.Context, st *store.Store, run trace.Run, dir string) (trace.Run, error) {
	if run.Files.Packed == nil || run.StartCommit == "" {
		return run, nil
	}
	git, err := borrow(ctx, dir, run.StartCommit)
	if _, absent := errors.AsType[*NoCommitError](err); absent && !run.Files.ArePartial() {
		return run, nil
	} else if err != nil {
		return run, err
	}
	defer git.Close()
	return relay(st, run, func(l *layer) (base snapshot.Snapshot, err error) {
		if run.Files.ArePartial() {
			for path := range run.Files.Packed.Replaced {
				for _, folder := range parents(path) {
					l.start[folder] = edit(l.start[folder]) // absent, if it went with its files
				}
			}
			base.Files, err = l.checkOut(ctx, git, run.StartCommit)
		}
		var index []byte
		if err == nil {
			index, err = git.Index(ctx, run.StartCommit)
		}
		if err == nil {
			base.Git, err = gitFolder(l.album, l.writer, run.StartCommit, run.Files.Packed.Branch, gitdir.Timeless(index, len(run.StartCommit)/2))
		}
		if err != nil {
			err = fmt.Errorf("read commit %.12s: %w", run.StartCommit, err)
		}
		return base, err
	})
}

// A layer is an unpacked run's files, about to be laid over others.
type layer struct {
	album   *snapshot.Album
	writer  *store.SnapshotWriter
	touched map[string]bool
	start   snapshot.Edits // what is to be changed in the others
}

// relay replaces a run's snapshots with the same changes on top of another tree.
// base returns that tree, and may take paths out of the layer's start.
func relay(st *store.Store, run trace.Run, base func(*layer) (snapshot.Snapshot, error)) (trace.Run, error) {
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return run, err
	}
	defer album.Close()
	h, err := readHistory(album)
	if h == nil {
		return run, err
	}
	l := &layer{album: album, touched: h.touched()}
	if l.start, err = flatten(album, h.start.Files); err != nil {
		return run, err
	}
	// What the pack speaks of, and does not have at the start, was absent then.
	paths := slices.AppendSeq(slices.Collect(maps.Keys(l.start)), maps.Keys(l.touched))
	for _, path := range slices.AppendSeq(paths, maps.Keys(run.Files.Packed.Replaced)) {
		l.start[path] = edit(l.start[path])
	}
	whole := run
	whole.Files.Packed = nil
	return whole, st.ReplaceSnapshots(&whole, func(w *store.SnapshotWriter) ([]chunk.Shot, error) {
		l.writer = w
		below, err := base(l)
		if err != nil {
			return nil, err
		}
		return l.shots(below, h)
	})
}

// edit returns an entry as a change to a tree that may have more in its folders.
func edit(e snapshot.Entry) snapshot.Entry {
	if e.Kind == snapshot.Folder {
		return snapshot.Entry{Kind: snapshot.Folder, Mode: e.Mode}
	}
	return e
}

func (l *layer) shots(now snapshot.Snapshot, h *history) (shots []chunk.Shot, err error) {
	add := func(moment int, edits snapshot.Edits) {
		var sum chunk.Sum
		if now.Files, err = l.album.Graft(l.writer, now.Files, edits); err == nil {
			sum, err = l.album.Seal(l.writer, now)
		}
		shots = append(shots, chunk.Shot{Moment: moment, Tree: &sum})
	}
	add(snapshot.Start, l.start)
	if now.Git = nil; err == nil && h.lostAt != withoutGit {
		add(withoutGit, nil)
	}
	for i := 0; i < len(h.steps) && err == nil; i++ {
		edits := snapshot.Edits{}
		for _, change := range h.steps[i].changes {
			edits[change.Path] = edit(change.After)
		}
		add(h.steps[i].moment, edits)
		shots[len(shots)-1].Ended = h.steps[i].ended
	}
	return shots, err
}

// checkOut stores a commit's files as a snapshot would have them.
func (l *layer) checkOut(ctx context.Context, git *baregit.Repo, commit string) (*snapshot.Entry, error) {
	committed, err := git.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	files := snapshot.Edits{}
	var paths []string
	var leaves []baregit.Leaf
	for path, leaf := range committed {
		switch {
		case !snapshot.IsPath(path):
		case leaf.Mode == baregit.Submodule:
			files[path] = snapshot.Entry{Kind: snapshot.Ignored}
		case leaf.Size > snapshot.MaxFileSize:
			files[path] = snapshot.Entry{Kind: snapshot.LeftOut, Reason: snapshot.TooLarge, Size: leaf.Size}
		default:
			paths, leaves = append(paths, path), append(leaves, leaf)
		}
	}
	err = git.Read(ctx, leaves, func(i int, content []byte) (err error) {
		kind, mode := snapshot.File, fs.FileMode(0o644)
		switch leaves[i].Mode {
		case baregit.Link:
			kind, mode = snapshot.Link, 0
		case baregit.Executable:
			mode = 0o755
		default:
		}
		files[paths[i]], err = snapshot.Leaf(l.writer, kind, mode, content)
		return err
	})
	if err != nil {
		return nil, err
	}
	return l.album.Graft(l.writer, nil, files)
}

// withoutGit is the moment from which an unpacked run's snapshots lack git's files. A pack
// does not say what became of those, and a replay must not put them back to the start.
const withoutGit = snapshot.Start + 1

// gitFolder stores git's files as they are with a commit checked out. It returns nil without git.
func gitFolder(album *snapshot.Album, w *store.SnapshotWriter, commit, branch string, index []byte) (_ *snapshot.Entry, err error) {
	texts := map[string]string{"own/HEAD": commit, "own/index": string(index)}
	if isBranch(branch) {
		texts["own/HEAD"], texts["common/refs/heads/"+branch] = "ref: refs/heads/"+branch, commit
	} else if commit == "" {
		return nil, nil
	}
	files := snapshot.Edits{"common/refs": {Kind: snapshot.Folder, Mode: 0o755}}
	for path, text := range texts {
		if text == "" {
			continue
		} else if path != "own/index" {
			text += "\n"
		}
		if files[path], err = snapshot.Leaf(w, snapshot.File, 0o644, []byte(text)); err != nil {
			return nil, err
		}
	}
	return album.Graft(w, nil, files)
}
