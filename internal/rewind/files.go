package rewind

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/trace"
)

func (j *Job) planFiles() (err error) {
	j.checkout = restore.Checkout(j.Run, j.Here, j.Env)
	j.dir, _ = filepath.EvalSymlinks(j.Here) // if it is gone, see startDir
	if way, within := fspath.Below(j.Run.Files.Root, j.Run.Workspace); within {
		j.dir = filepath.Join(j.checkout, way)
	}
	if was, _ := filepath.EvalSymlinks(j.Run.Files.Root); j.Run.Files.Root != "" && was != j.checkout {
		j.notef("the conversation took place in %s, and may name paths there; the agent now works in %s", j.Run.Files.Root, j.checkout)
	}
	if j.KeepFiles {
		return nil
	}
	j.Files, err = restore.Open(j.store, restore.Request{
		Run: j.Run, At: j.At, Here: j.Here, Env: j.Env, Outputs: []*os.File{os.Stdout, os.Stderr},
	})
	if err != nil {
		return fmt.Errorf("%w; --keep-files rewinds the conversation alone", err)
	}
	if err := j.Files.Prepare(); err != nil || len(j.Files.Changes) == 0 {
		return err
	}
	j.noteLiveRuns()
	return nil
}

// noteLiveRuns names the agents whose files would change under them.
func (j *Job) noteLiveRuns() {
	for _, id := range j.store.LiveIDs() {
		run, err := j.store.Find(id)
		if err != nil || run.Kind != trace.Record && run.Kind != trace.Rewind {
			continue // it has just been removed, or works on a copy
		}
		if root, _ := filepath.EvalSymlinks(run.Files.Root); root == j.checkout {
			j.notef("warning: run %s is still at work in this checkout, and its files will change under it", run.ID)
		}
	}
}

// SaveFiles saves the checkout for an undo, and plans again. It returns the files
// that the first plan left alone and this one does not: they have changed since.
func (j *Job) SaveFiles() (unplanned []string, err error) {
	planned := map[string]bool{}
	for _, change := range j.Files.Changes {
		planned[change.Path] = true
	}
	if err := j.Files.Save(); err != nil {
		return nil, err
	}
	for _, change := range j.Files.Changes {
		if !planned[change.Path] && !change.IsFolder() {
			unplanned = append(unplanned, change.Path)
		}
	}
	return unplanned, nil
}

// startDir is asked once the files are back. It follows no link: a pack could
// bring one that leads out, and the sandbox lets an agent write where it starts.
func (j *Job) startDir() string {
	target, _ := filepath.EvalSymlinks(j.dir)
	if info, err := os.Stat(target); err != nil || !info.IsDir() || target != j.dir {
		return j.checkout
	}
	return j.dir
}
