package pack

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
)

// A choice is the files that go into a pack. The zero value has none.
type choice struct {
	history  *history
	start    snapshot.Edits    // all that was there
	paths    []string          // those of start that go along, in order
	replaced map[string]string // git's ids for what uncommitted changes replace
}

func (c choice) atStart() (entries []snapshot.Entry) {
	for _, path := range c.paths {
		entries = append(entries, c.start[path])
	}
	return entries
}

func (w *writer) chooseFiles(ctx context.Context) (c choice, err error) {
	if w.run.Files.Root == "" || w.Scope == None {
		return c, nil
	}
	if c.history, err = readHistory(w.album); c.history == nil {
		return c, err
	}
	if c.history.start.Git == nil {
		w.run.StartCommit = "" // it is of a repository around the workspace, such as one of dot files in home
	}
	if c.start, err = flatten(w.album, c.history.start.Files); err != nil {
		return c, err
	}
	if c.paths, c.replaced, err = w.startingPaths(ctx, c.start); err != nil {
		return c, err
	}
	c.paths = withContext(c.paths, c.history.touched(), c.start, c.replaced)
	return c, nil
}

func (w *writer) writeFiles(c choice) {
	if c.history == nil {
		if w.run.Files.Root != "" { // even without files a replay needs the path, which the answers name
			w.header.Files = &fileList{Scope: None}
		}
		return
	}
	list := &fileList{Scope: w.Scope, Branch: w.branch(c.history.start), LostAt: c.history.lostAt}
	folders := map[string]bool{}
	for _, path := range c.paths {
		if entry, ok := w.fileEntry(path, c.start[path], folders); ok {
			entry.Replaces = c.replaced[path]
			list.Start = append(list.Start, entry)
		}
	}
	for _, step := range c.history.steps {
		w.addStep(list, step, folders)
	}
	w.header.Files = list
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
	} else if len(entries) > 0 || step.ended != 0 {
		list.Steps = append(list.Steps, fileStep{step.moment, step.ended, entries})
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
	if e.HasContent() {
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
