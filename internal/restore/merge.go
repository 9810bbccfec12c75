package restore

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// merge plans to apply what the run changed to the folder as it is.
func (p *planner) merge() error {
	start, found := p.album.At(snapshot.Start)
	if !found || p.request.Run.Kind == trace.Saved {
		return fmt.Errorf("%s has no changes of its own to merge: restore it without --merge", p.request.Run.ID)
	}
	changes, err := p.album.Compare(start.Files, p.wanted.Files)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if p.scope.has(c.Path) {
			if err := p.mergeChange(c.Path, c.Before, c.After); err != nil {
				return err
			}
		}
	}
	return p.findLeftovers()
}

func (p *planner) mergeChange(name string, base, theirs snapshot.Entry) error {
	where, ours, err := reach(p.album, p.now, name)
	if err != nil {
		return err
	}
	take := snapshot.Change{Path: name, Before: ours, After: theirs}
	switch {
	case isUnknown(theirs):
		p.skip(name, name, theirs, "the run did not keep it")
	case isUnknown(ours):
		p.skip(name, where, ours, "it cannot be saved here")
	case ours.Kind == snapshot.File && theirs.Kind == snapshot.File:
		return p.mergeFile(name, base, ours, theirs)
	case base.Kind == snapshot.Folder && theirs.Kind == snapshot.Folder: // the run changed its mode
		if ours.Kind == snapshot.Folder && ours.Mode == base.Mode {
			return p.add(take)
		}
	case alike(ours, theirs):
	case alike(ours, base):
		return p.add(take)
	case theirs.Kind == snapshot.Absent && (base.Kind == snapshot.Folder) != (ours.Kind == snapshot.Folder): // it is gone here too
	case theirs.Kind == snapshot.Absent:
		p.conflict(name, "the run deleted it; it has changed here, and is kept")
	case ours.Kind == snapshot.Absent:
		if base.Kind != snapshot.Folder && theirs.Kind != snapshot.Folder {
			p.conflict(name, "the run changed it, and it is deleted here")
		}
		return p.add(take)
	default:
		p.conflict(name, "it has changed both here and in the run, and is kept as it is here")
	}
	return nil
}

func (p *planner) conflict(name, why string) { p.Conflicts = append(p.Conflicts, Note{name, why}) }

// alike overlooks what a folder holds, and the part of a mode that comes from the umask.
func alike(a, b snapshot.Entry) bool {
	return a.Kind == b.Kind && !snapshot.Change{Before: a, After: b}.Matters()
}

func (p *planner) mergeFile(name string, base, ours, theirs snapshot.Entry) error {
	result := ours
	result.Mode = mergeMode(base, ours.Mode, theirs.Mode)
	switch {
	case ours.Sum == theirs.Sum, base.Kind == snapshot.File && base.Sum == theirs.Sum:
	case base.Kind == snapshot.File && base.Sum == ours.Sum:
		result.Sum, result.Size = theirs.Sum, theirs.Size
	default:
		text, err := p.mergeText(name, base, ours, theirs)
		if err != nil {
			return err
		}
		if result.Sum = chunk.Of([]byte(text)).Sum; result.Sum != ours.Sum {
			p.merged[name] = &text
		}
	}
	if result.Sum == ours.Sum && result.Mode == ours.Mode {
		return nil
	}
	return p.add(snapshot.Change{Path: name, Before: ours, After: result})
}

// mergeMode takes the bits that the run changed. Of a file that both added, it
// takes only the right to execute.
func mergeMode(base snapshot.Entry, ours, theirs fs.FileMode) fs.FileMode {
	if base.Kind != snapshot.File {
		return ours | theirs&0o111
	}
	changed := base.Mode ^ theirs
	return ours&^changed | theirs&changed
}

func (p *planner) mergeText(name string, base, ours, theirs snapshot.Entry) (string, error) {
	now, err := p.readNow(name, ours)
	if err != nil {
		return "", err
	}
	var was []byte
	if base.Kind == snapshot.File {
		if was, err = p.album.Content(base); err != nil {
			return "", err
		}
	}
	then, err := p.album.Content(theirs)
	if err != nil {
		return "", err
	}
	if diff.IsBinary(was) || diff.IsBinary(now) || diff.IsBinary(then) {
		p.conflict(name, "a binary file has changed both here and in the run, and is kept as it is here")
		return string(now), nil
	}
	text, conflicts := diff.Merge(string(was), diff.Version{Label: "yours", Text: string(now)}, diff.Version{Label: "run " + p.request.Run.ID, Text: string(then)})
	if conflicts > 0 {
		p.conflict(name, "both changed the same lines, in "+view.Count(conflicts, "place")+" between <<<<<<< and >>>>>>>")
	}
	return text, nil
}

// readNow reads from the folder, since a dry run has stored nothing.
func (p *planner) readNow(name string, e snapshot.Entry) ([]byte, error) {
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	data, err := root.ReadFile(name)
	if err == nil && chunk.Of(data).Sum != e.Sum {
		err = fmt.Errorf("%s is being changed, so nothing was merged: try again once that has ended", name)
	}
	return data, err
}
