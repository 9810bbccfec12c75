package pack

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
)

// A history is what a run did to its files.
type history struct {
	start  snapshot.Snapshot
	steps  []historyStep
	lostAt int
}

type historyStep struct {
	moment  int
	changes []snapshot.Change
}

// readHistory returns nil for a run without snapshots.
func readHistory(album *snapshot.Album) (*history, error) {
	start, known := album.At(snapshot.Start)
	if !known {
		return nil, nil
	}
	h, before := &history{start: start}, start
	for _, moment := range album.Moments()[1:] {
		after, known := album.At(moment)
		if !known {
			h.lostAt = moment
			break
		}
		changes, err := album.Compare(before.Files, after.Files)
		if err != nil {
			return nil, err
		}
		h.steps, before = append(h.steps, historyStep{moment, changes}), after
	}
	return h, nil
}

// touched returns the paths that the run changed.
func (h *history) touched() map[string]bool {
	paths := map[string]bool{}
	for _, step := range h.steps {
		for _, change := range step.changes {
			paths[change.Path] = true
		}
	}
	return paths
}

// flatten returns all that is below a tree, by its paths.
func flatten(album *snapshot.Album, tree *snapshot.Entry) (snapshot.Edits, error) {
	all := snapshot.Edits{}
	return all, album.Walk(tree, func(path string, e snapshot.Entry) error {
		all[path] = e
		return nil
	})
}

func (w *writer) writeFiles(ctx context.Context) (err error) {
	if w.run.Files.Root == "" {
		return nil
	}
	// Even without files a replay needs the path, which the answers name.
	if w.header.Files = (&fileList{Scope: None}); w.Scope == None {
		return nil
	}
	if w.album, err = snapshot.Open(w.store, w.run.ID); err != nil {
		return err
	}
	defer w.album.Close()
	h, err := readHistory(w.album)
	if h == nil {
		return err
	}
	if h.start.Git == nil {
		w.run.StartCommit = "" // it is of a repository around the workspace, such as one of dot files in home
	}
	start, err := flatten(w.album, h.start.Files)
	if err != nil {
		return err
	}
	paths, replaced, err := w.startingPaths(ctx, start)
	if err != nil {
		return err
	}
	list := &fileList{Scope: w.Scope, Branch: w.branch(h.start), LostAt: h.lostAt}
	folders := map[string]bool{}
	for _, path := range withContext(paths, h.touched(), start, replaced) {
		if entry, ok := w.fileEntry(path, start[path], folders); ok {
			entry.Replaces = replaced[path]
			list.Start = append(list.Start, entry)
		}
	}
	for _, step := range h.steps {
		w.addStep(list, step, folders)
	}
	w.header.Files = list
	return nil
}

// withContext adds to the starting changes what the run's own need: each file as
// it was before, and the folders around. It returns all in order.
func withContext(paths []string, touched map[string]bool, start snapshot.Edits, replaced map[string]string) []string {
	all := map[string]bool{}
	for _, path := range slices.AppendSeq(paths, maps.Keys(touched)) {
		for _, path := range append(parents(path), path) {
			if start[path].Kind != snapshot.Absent || replaced[path] != "" {
				all[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(all))
}

func (w *writer) addStep(list *fileList, step historyStep, folders map[string]bool) {
	var entries []fileEntry
	for _, change := range step.changes {
		for _, folder := range slices.Backward(parents(change.Path)) {
			if !folders[folder] && change.After.Kind != snapshot.Absent { // it was ignored until a moment ago
				if entry, ok := w.fileEntry(folder, snapshot.Entry{Kind: snapshot.Folder, Mode: 0o755}, folders); ok {
					entries = append(entries, entry)
				}
			}
		}
		if entry, ok := w.fileEntry(change.Path, change.After, folders); ok {
			entries = append(entries, entry)
		}
	}
	if step.moment == snapshot.End {
		list.End = entries
	} else if len(entries) > 0 {
		list.Steps = append(list.Steps, fileStep{step.moment, entries})
	}
}

// fileEntry stores a file's content, unless it cannot go along. It keeps folders up to date.
func (w *writer) fileEntry(path string, e snapshot.Entry, folders map[string]bool) (entry fileEntry, ok bool) {
	if !snapshot.IsPath(path) {
		return entry, false // the name of a nested repository's .git
	}
	if !isPlain(path) || len(path) > longestName {
		w.report.Unnameable = append(w.report.Unnameable, path)
		return entry, false
	}
	entry, folders[path] = entryOf(w.redactor.Path(path), e), e.Kind == snapshot.Folder
	if hasContent(e) {
		content, err := w.album.Content(e)
		if err != nil {
			w.err = err
		}
		_, content = w.redactor.File(path, content)
		entry.Content = w.put(content, false)
		w.files[path] = true
	}
	return entry, true
}

func (w *writer) branch(start snapshot.Snapshot) string {
	if w.run.Files.Packed != nil {
		return w.redactor.Text(w.run.Files.Packed.Branch)
	}
	entry, _ := w.album.Find(start.Git, "own/HEAD")
	head, _ := w.album.Content(entry) // without git there is no branch
	if name, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); found && isBranch(name) && name != ".invalid" {
		return w.redactor.Text(name)
	}
	return ""
}
