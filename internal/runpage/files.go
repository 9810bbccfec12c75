package runpage

import (
	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/ui"
)

// wholeChange returns the files that differ between a run's start and its end, if it has both.
func wholeChange(album *snapshot.Album) (changes []snapshot.Change, stored bool, err error) {
	_, hasStart := album.At(snapshot.Start)
	_, hasEnd := album.At(snapshot.End)
	changes, err = album.Between(snapshot.Start, snapshot.End)
	return changes, hasStart && hasEnd, err
}

// RunFiles draws what changed from the run's start to its end.
func (r Run) RunFiles(album *snapshot.Album) (templ.Component, error) {
	changes, stored, err := wholeChange(album)
	if err != nil {
		return nil, err
	}
	files, err := diff.Files(album, changes)
	return ui.ChangedFiles(r.Run, files, true, stored), err
}

// StepFiles draws what call n's answer led to changing.
func (r Run) StepFiles(album *snapshot.Album, n int) (templ.Component, error) {
	changes, err := album.Step(r.Calls, n)
	if err != nil {
		return nil, err
	}
	_, stored := album.At(n)
	files, err := diff.Files(album, changes)
	return ui.ChangedFiles(r.Run, files, false, stored), err
}

// Changed lists the calls that led to a change of files. It reads every
// snapshot, so the page asks for it last, and nothing waits for it.
func (r Run) Changed(album *snapshot.Album) ([]int, error) {
	changed := []int{}
	for _, call := range r.Calls {
		changes, err := album.Step(r.Calls, call.N)
		if err != nil {
			return nil, err
		}
		if len(changes) > 0 {
			changed = append(changed, call.N)
		}
	}
	return changed, nil
}
