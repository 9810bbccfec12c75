package pack

import "github.com/playhead/playhead/internal/snapshot"

// A history is what a run did to its files.
type history struct {
	start  snapshot.Snapshot
	steps  []historyStep
	lostAt int
}

type historyStep struct {
	moment  int
	ended   int // the tool call that left the files so; 0 for none
	changes []snapshot.Change
}

// readHistory returns nil for a run without snapshots.
func readHistory(album *snapshot.Album) (*history, error) {
	start, known := album.At(snapshot.Start)
	if !known {
		return nil, album.Err()
	}
	h, before := &history{start: start}, start
	for _, shot := range album.Shots()[1:] {
		after, known := album.Of(shot)
		if !known {
			h.lostAt = shot.Moment
			break
		}
		changes, err := album.Compare(before.Files, after.Files)
		if err != nil {
			return nil, err
		}
		h.steps, before = append(h.steps, historyStep{shot.Moment, shot.Ended, changes}), after
	}
	return h, album.Err()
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
