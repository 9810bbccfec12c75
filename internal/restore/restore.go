// Package restore brings a run's files and commits back.
//
// [Open] checks a [Request], and [Job.Prepare] works out what it would change.
// [Job.Save] then keeps the folder as it is, and [Job.Apply] changes it.
// [Job.Branch] brings the commits home. Nothing that a snapshot cannot hold is
// ever overwritten or deleted.
package restore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A Request says what to restore, and where.
type Request struct {
	Run   trace.Run
	At    int      // a call's number, snapshot.Start or snapshot.End
	To    string   // empty for the checkout around Here
	Paths []string // as typed; none for all
	Merge bool     // apply only the run's own changes, three ways

	Here    string // where the person stands
	Env     environ.Env
	Outputs []*os.File // the command's own, which are left alone if they lie in the folder
}

// A Job is a request that has been checked. Close it.
type Job struct {
	Plan
	Dir   string // the folder that changes
	Saved string // the id under which it was saved, once it has been

	request Request
	store   *store.Store
	album   *snapshot.Album
	target  target
	scope   scope
	wanted  snapshot.Snapshot
}

// Open checks a request. The job has no plan until [Job.Prepare].
func Open(st *store.Store, request Request) (*Job, error) {
	album, err := snapshot.Open(st, request.Run.ID)
	if err != nil {
		return nil, err
	}
	j := &Job{request: request, store: st, album: album}
	if err := j.open(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *Job) open() (err error) {
	run, at := j.request.Run, j.request.At
	if run.Files.ArePartial() && !j.request.Merge { // or all that it lacks would count as deleted
		return fmt.Errorf("run %s has only the files that it changed, so they can only be merged", run.ID)
	}
	if at != snapshot.Start && at != snapshot.End {
		if _, err := j.store.Call(run.ID, at); errors.Is(err, store.ErrNoCall) {
			return fmt.Errorf("run %s has no call %d: `playhead show %s` lists its %s", run.ID, at, run.ID, view.Count(run.Totals.Calls, "call"))
		} else if err != nil {
			return err
		}
	}
	var found bool
	if j.wanted, found = j.album.At(at); !found {
		return cmp.Or(j.album.Err(), fmt.Errorf("run %s has no files %s: %s", run.ID, j.When(), cmp.Or(run.Files.Missing, "it was recorded without them")))
	}
	if j.target, err = findTarget(j.request); err != nil {
		return err
	}
	j.Dir = j.target.dir
	j.scope, err = scopeOf(j.request, j.Dir)
	return err
}

// Close releases the job.
func (j *Job) Close() error { return j.album.Close() }

// When names the moment that is restored.
func (j *Job) When() string {
	switch j.request.At {
	case snapshot.Start:
		return "at its start"
	case snapshot.End:
		return "at its end"
	}
	return fmt.Sprintf("at call %d", j.request.At)
}

// Heads returns the commit that was checked out then, and the one that is now.
// Either may be empty.
func (j *Job) Heads() (then, now string) {
	if j.target.source.Git.Exists() && j.target.inside == "" {
		now = j.target.source.Git.Head()
	}
	return j.album.Head(j.wanted), now
}

// Prepare looks at the folder, and makes the plan. It stores nothing.
func (j *Job) Prepare() error {
	now, err := j.target.look(j.store, j.album)
	if err != nil {
		return err
	}
	if err := j.checkPaths(now); err != nil {
		return err
	}
	return j.plan(now)
}

func (j *Job) checkPaths(now *snapshot.Entry) error {
	if j.request.Run.Kind == trace.Saved {
		return nil // an undo may name what has been deleted since
	}
	trees := []*snapshot.Entry{j.wanted.Files, now}
	if start, found := j.album.At(snapshot.Start); found && j.request.Merge {
		trees = append(trees, start.Files)
	}
	for i, path := range j.scope {
		known := false
		for _, tree := range trees {
			_, e, err := reach(j.album, tree, path)
			if err != nil {
				return err
			}
			known = known || e.Kind != snapshot.Absent
		}
		if !known {
			return fmt.Errorf("%s is neither in run %s %s nor in %s: check its spelling, or see `playhead log %s`",
				j.request.Paths[i], j.request.Run.ID, j.When(), j.Dir, view.Command(j.request.Paths[i:i+1]))
		}
	}
	return nil
}

// Save stores the folder as it is, which must exist by now. It then plans
// again, so that just what was saved can be overwritten.
func (j *Job) Save() error {
	why := fmt.Sprintf("before run %s was restored", j.request.Run.ID)
	// The camera that only looked would have to read every file again.
	run, saved, err := snapshot.Save(j.store, snapshot.NewCamera(j.store, j.target.source), j.target.source.Dir, why)
	if err != nil {
		return fmt.Errorf("nothing was changed, since %s could not be saved first: %w", j.Dir, err)
	}
	j.Saved = run.ID
	now, err := j.album.Find(saved.Files, j.target.inside)
	if err != nil {
		return err
	}
	return j.plan(&now)
}

// Apply carries out the plan of a job that has been saved.
func (j *Job) Apply() error {
	stored := slices.DeleteFunc(slices.Clone(j.Changes), func(c snapshot.Change) bool { return j.merged[c.Path] != nil })
	blocked, err := j.album.Apply(j.Dir, stored)
	for _, c := range blocked {
		j.Skipped = append(j.Skipped, Note{c.Path, "something that is not saved is in the way"})
		j.Changes = slices.DeleteFunc(j.Changes, func(planned snapshot.Change) bool { return planned.Path == c.Path })
	}
	for _, c := range j.Changes {
		if text := j.merged[c.Path]; text != nil && err == nil {
			err = snapshot.Replace(j.Dir, c.Path, []byte(*text), c.After.Mode)
		}
	}
	return err
}
