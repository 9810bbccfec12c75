package pack

import (
	"bytes"
	"errors"
	"fmt"
	"path"

	"github.com/playhead/playhead/internal/snapshot"
)

// maxRelisted bounds the entries of all the folders that steps change, each of which is stored anew.
const maxRelisted = 64 << 20

// A fileReader follows a pack's files from each moment to the next.
type fileReader struct {
	*pass
	checker
	album *snapshot.Album // nil to check only
	tree  *snapshot.Entry

	kinds    map[string]snapshot.Kind
	widths   map[string]int // how many names a folder has had
	relisted int
}

func (r *pass) readFiles() (err error) {
	list := r.header.Files
	if list == nil || list.Scope == None {
		return nil
	}
	f := &fileReader{pass: r, kinds: map[string]snapshot.Kind{}, widths: map[string]int{}}
	if r.writer != nil {
		if f.album, err = snapshot.Open(r.store, ""); err != nil {
			return err
		}
		defer f.album.Close()
		defer r.writer.Snapshots().Abandon()
	}
	oneOf(&f.checker, "files.scope", list.Scope, Changed, All, None)
	f.want(list.Branch == "" || isBranch(list.Branch), "files.branch", list.Branch, "a branch's name")
	f.step("files.start", snapshot.Start, list.Start)
	next := snapshot.Start + 1
	for i, step := range list.Steps {
		within(&f.checker, fmt.Sprintf("files.steps.%d.call", i), step.Call, next, maxCalls+1)
		within(&f.checker, fmt.Sprintf("files.steps.%d.ended", i), step.Ended, 0, step.Call-1)
		f.step(fmt.Sprintf("files.steps.%d.changes", i), step.Call, step.Changes)
		if next = step.Call; step.Ended == 0 {
			next++
		} else if f.err == nil && r.writer != nil {
			f.err = r.writer.Snapshots().MarkEnd(step.Call, step.Ended)
		}
	}
	if list.LostAt == 0 {
		f.step("files.end", snapshot.End, list.End)
	} else if within(&f.checker, "files.lost_at", list.LostAt, next, snapshot.End); f.err == nil && r.writer != nil {
		return r.writer.Snapshots().Stop(list.LostAt)
	}
	return f.err
}

func (f *fileReader) step(field string, moment int, changes []fileEntry) {
	edits, touched := snapshot.Edits{}, map[string]bool{}
	for i := 0; i < len(changes) && f.err == nil; i++ {
		change, at := changes[i], fmt.Sprintf("%s.%d", field, i)
		_, repeated := edits[change.Path]
		f.want(!repeated, at+".path", change.Path, "listed only once")
		if edits[change.Path] = f.change(at, change); f.err != nil {
			return
		}
		for _, folder := range append(parents(change.Path), ".") {
			touched[folder] = true
		}
	}
	for folder := range touched {
		f.relisted += f.widths[folder]
	}
	if f.relisted > maxRelisted {
		f.fail(field, errors.New("too many steps change too large folders"))
	}
	if f.err == nil && f.writer != nil {
		f.err = f.commit(moment, edits)
	}
}

// change checks one entry against those before it, and stores its content.
func (f *fileReader) change(field string, change fileEntry) snapshot.Entry {
	e := change.entry(&f.checker, field)
	if f.err != nil {
		return e
	}
	for _, folder := range parents(change.Path) {
		// Below a link, a path could be anywhere.
		f.want(e.Kind == snapshot.Absent || f.kinds[folder] == snapshot.Folder, field+".path", change.Path, "inside folders that the pack has listed before it")
	}
	if _, known := f.kinds[change.Path]; !known {
		f.widths[path.Dir(change.Path)]++
	}
	if f.kinds[change.Path] = e.Kind; !e.HasContent() || f.err != nil {
		return e
	}
	content, err := f.load(change.Content)
	if f.fail(field+".content", err); e.Kind == snapshot.Link {
		f.want(len(content) > 0 && len(content) < longestName && bytes.IndexByte(content, 0) < 0, field+".content", string(change.Content), "a link's target")
	}
	if f.err == nil && f.writer != nil {
		e, f.err = snapshot.Leaf(f.writer.Snapshots(), e.Kind, e.Mode, content)
	}
	return e
}

func (f *fileReader) commit(moment int, edits snapshot.Edits) (err error) {
	w := f.writer.Snapshots()
	if f.tree, err = f.album.Graft(w, f.tree, edits); err != nil {
		return err
	}
	now := snapshot.Snapshot{Files: f.tree}
	if moment == snapshot.Start {
		if now.Git, err = gitFolder(f.album, w, f.header.StartCommit, f.header.Files.Branch, nil); err != nil {
			return err
		}
	}
	sum, err := f.album.Seal(w, now)
	if err == nil {
		err = w.Commit(moment, sum)
	}
	if err == nil && now.Git != nil {
		return f.commit(withoutGit, nil)
	}
	return err
}
