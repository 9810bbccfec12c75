package restore

import (
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
)

// findLeftovers notes the files that are as a fork's parent left them, where the
// fork ended otherwise. To a merge they are the person's own work, yet the fork
// was most likely made to be rid of them.
func (p *planner) findLeftovers() error {
	run := p.request.Run
	if run.Kind != trace.Fork || run.Parent == "" || p.request.At != snapshot.End {
		return nil
	}
	parent, err := snapshot.Open(p.store, run.Parent)
	if err != nil {
		return err
	}
	defer parent.Close()
	start, began := parent.At(snapshot.Start)
	end, ended := parent.At(snapshot.End)
	if !began || !ended {
		return nil
	}
	changes, err := parent.Compare(start.Files, end.Files)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.IsFolder() || isUnknown(c.After) || !p.scope.has(c.Path) {
			continue
		}
		_, ours, err := reach(p.album, p.now, c.Path)
		if err != nil {
			return err
		}
		_, theirs, err := reach(p.album, p.wanted.Files, c.Path)
		if err != nil {
			return err
		}
		if alike(ours, c.After) && !alike(ours, theirs) {
			p.Leftovers = append(p.Leftovers, c.Path)
		}
	}
	return nil
}

// Replace returns the command that puts the fork's files in place of the leftovers.
func (j *Job) Replace() []string {
	return append([]string{"playhead", "restore", j.request.Run.ID, "--to", j.Dir}, arguments(cover(j.Leftovers))...)
}
