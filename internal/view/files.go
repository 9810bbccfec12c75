package view

import (
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Files is what a run's snapshots say of it as a whole.
type Files struct {
	Root    *string   `json:"files_root"`
	Missing *string   `json:"files_missing"`
	Changed []string  `json:"files"` // from its start to its end
	LeftOut []LeftOut `json:"left_out"`
}

// LeftOut is a file whose content is not stored.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (d *Detail) addFiles(st *store.Store, run trace.Run, calls []trace.Call) error {
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return err
	}
	defer album.Close()
	for i, call := range calls {
		if d.Calls[i].Files, err = paths(album.Step(calls, call.N)); err != nil {
			return err
		}
	}
	d.Files = Files{Root: orNull(run.Files.Root), Missing: orNull(run.Files.Missing), LeftOut: []LeftOut{}}
	if d.Changed, err = paths(album.Between(snapshot.Start, snapshot.End)); err != nil {
		return err
	}
	end, _ := album.At(snapshot.End)
	return album.Walk(end.Files, func(path string, e snapshot.Entry) error {
		if e.Kind == snapshot.LeftOut {
			d.LeftOut = append(d.LeftOut, LeftOut{path, e.Reason.String()})
		}
		return nil
	})
}

// StepFiles returns the paths that call n's answer led to changing.
func StepFiles(st *store.Store, run trace.Run, calls []trace.Call, n int) ([]string, error) {
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return nil, err
	}
	defer album.Close()
	return paths(album.Step(calls, n))
}

func paths(changes []snapshot.Change, err error) ([]string, error) {
	list := make([]string, len(changes))
	for i, change := range changes {
		list[i] = change.Path
	}
	return list, err
}
