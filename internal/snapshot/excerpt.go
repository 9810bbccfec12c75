package snapshot

import (
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/store"
)

// CopyChanged stores the album's snapshots as another run's, with only the files
// that differ between any two of them and nothing of git's. Their paths pass
// through rename, and each version of their content once through edit.
func (a *Album) CopyChanged(to *store.Writer, rename func(path string) string, edit func(path string, content []byte) []byte) error {
	steps, err := a.steps()
	if err != nil {
		return err
	}
	x := excerpt{album: a, writer: to.Snapshots(), rename: rename, edit: edit, edited: map[chunk.Sum]Entry{}}
	defer x.writer.Abandon()
	for i, shot := range a.shots {
		switch {
		case shot.Tree == nil:
			err = x.writer.Stop(shot.Moment)
		case x.files == nil:
			err = x.commit(shot.Moment, beginnings(steps))
		default:
			err = x.commit(shot.Moment, steps[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ChangedVersions returns each file that the run changed, before and after each change.
func (a *Album) ChangedVersions() (versions []Entry, err error) {
	steps, err := a.steps()
	for _, change := range slices.Concat(steps...) {
		versions = append(versions, change.Before, change.After)
	}
	return versions, err
}

// steps returns the files that have changed at each shot.
func (a *Album) steps() ([][]Change, error) {
	steps := make([][]Change, len(a.shots))
	var last *Entry
	for i, shot := range a.shots {
		if shot.Tree == nil {
			continue
		}
		parts, err := a.list(&Entry{Kind: Folder, Sum: *shot.Tree})
		files := named(parts, "files")
		if err == nil && last != nil {
			steps[i], err = a.Compare(last, files)
		}
		if err != nil {
			return nil, err
		}
		steps[i], last = slices.DeleteFunc(steps[i], Change.IsFolder), files
	}
	return steps, nil
}

// beginnings returns the changes that make each file what it was before its first change.
func beginnings(steps [][]Change) (changes []Change) {
	seen := map[string]bool{}
	for _, change := range slices.Concat(steps...) {
		if !seen[change.Path] && change.Before.Kind > Folder {
			changes = append(changes, Change{Path: change.Path, After: change.Before})
		}
		seen[change.Path] = true
	}
	return changes
}

// An excerpt is the changed files of an album, at one moment after another.
type excerpt struct {
	album  *Album
	writer *store.SnapshotWriter
	rename func(string) string
	edit   func(string, []byte) []byte

	files  *Entry
	edited map[chunk.Sum]Entry // the size and sum of each content that is stored
}

func (x *excerpt) commit(moment int, changes []Change) (err error) {
	edits := Edits{}
	for _, change := range changes {
		if change.After.Kind == Folder {
			change.After = Entry{Kind: Folder, Mode: change.After.Mode} // what it holds has changes of its own
		}
		if edits[x.rename(change.Path)], err = x.stored(change.Path, change.After); err != nil {
			return err
		}
	}
	if x.files, err = x.album.Graft(x.writer, x.files, edits); err != nil {
		return err
	}
	sum, err := x.album.Seal(x.writer, Snapshot{Files: x.files})
	if err != nil {
		return err
	}
	return x.writer.Commit(moment, sum)
}

// stored puts an entry's content in, edited, and returns the entry that names that.
func (x *excerpt) stored(path string, e Entry) (Entry, error) {
	if !e.HasContent() {
		return e, nil
	}
	edited, known := x.edited[e.Sum]
	if !known {
		content, err := x.album.Content(e)
		if err == nil {
			edited, err = Leaf(x.writer, e.Kind, e.Mode, x.edit(path, content))
		}
		if err != nil {
			return e, err
		}
		x.edited[e.Sum] = edited
	}
	e.Size, e.Sum = edited.Size, edited.Sum
	return e, nil
}
