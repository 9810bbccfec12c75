package snapshot

import (
	"maps"
	"slices"
	"strings"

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
	x := excerpt{album: a, writer: to.Snapshots(), rename: rename, edit: edit, files: map[string]Entry{}, edited: map[chunk.Sum]Entry{}, renamed: map[string]string{}}
	defer x.writer.Abandon()
	// A file is at the start what it was before its first change.
	for _, changes := range slices.Backward(steps) {
		for _, change := range changes {
			x.files[change.Path] = change.Before
		}
	}
	for i, shot := range a.shots {
		for _, change := range steps[i] {
			x.files[change.Path] = change.After
		}
		if shot.Tree == nil {
			err = x.writer.Stop(shot.Moment)
		} else if i == 0 || len(steps[i]) > 0 || a.shots[i-1].Tree == nil {
			err = x.commit(shot.Moment)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// steps returns what has changed at each shot.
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
		last = files
	}
	return steps, nil
}

// An excerpt is the changed files of an album, at one moment after another.
type excerpt struct {
	album  *Album
	writer *store.SnapshotWriter
	rename func(string) string
	edit   func(string, []byte) []byte

	files   map[string]Entry    // by their own paths, as the album has them
	edited  map[chunk.Sum]Entry // the size and sum of each content that is stored
	renamed map[string]string
}

func (x *excerpt) commit(moment int) error {
	top := &draftFolder{}
	for _, path := range slices.Sorted(maps.Keys(x.files)) {
		e := x.files[path]
		if e.Kind == Absent || e.Kind == Folder {
			continue
		}
		if err := x.store(path, &e); err != nil {
			return err
		}
		if x.renamed[path] == "" {
			x.renamed[path] = x.rename(path)
		}
		top.put(strings.Split(x.renamed[path], "/"), e)
	}
	all, err := (&draftFolder{folders: map[string]*draftFolder{"files": top}}).seal(x.writer)
	if err != nil {
		return err
	}
	return x.writer.Commit(moment, all)
}

// store puts an entry's content in, edited, and makes the entry name that.
func (x *excerpt) store(path string, e *Entry) error {
	if !e.hasContent() {
		return nil
	}
	edited, known := x.edited[e.Sum]
	if !known {
		content, err := x.album.Content(*e)
		if err != nil {
			return err
		}
		leaf := chunk.Of(x.edit(path, content))
		if err := x.writer.PutLeaf(leaf); err != nil {
			return err
		}
		edited = Entry{Size: int64(len(leaf.Data)), Sum: leaf.Sum}
		x.edited[e.Sum] = edited
	}
	e.Size, e.Sum = edited.Size, edited.Sum
	return nil
}

// A draftFolder is one that is being put together from paths.
type draftFolder struct {
	files   map[string]Entry
	folders map[string]*draftFolder
}

func (f *draftFolder) put(names []string, e Entry) {
	if f.files == nil {
		f.files, f.folders = map[string]Entry{}, map[string]*draftFolder{}
	}
	name := names[0]
	if len(names) == 1 {
		f.files[name] = e
		return
	}
	if f.folders[name] == nil {
		f.folders[name] = &draftFolder{}
	}
	f.folders[name].put(names[1:], e)
}

// seal stores the folder and all in it, and returns its sum.
func (f *draftFolder) seal(w *store.SnapshotWriter) (chunk.Sum, error) {
	var entries []*Entry
	for name, e := range f.files {
		if e.Name = name; f.folders[name] == nil {
			entries = append(entries, &e)
		}
	}
	for name, folder := range f.folders {
		sum, err := folder.seal(w)
		if err != nil {
			return sum, err
		}
		entries = append(entries, &Entry{Name: name, Kind: Folder, Mode: 0o755, Sum: sum})
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	tree := treeOf(entries)
	return tree.Listing.Sum, w.PutTree(tree)
}
