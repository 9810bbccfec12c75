package stage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/snapshot"
)

// Borrow saves the checkout, and gives it the files that the run starts from.
// [Stage.Close] puts it back, but for what git ignores. The agent's git is sent
// to a scratch repository, since a run that is killed must not lose a branch.
func (s *Stage) Borrow() error {
	w, err := s.openWorkspace()
	if err != nil {
		return err
	}
	if _, err := w.today(); err != nil { // before anything is changed, for copyTodaysRefs
		return &RefusalError{"the checkout cannot be saved, since " + err.Error(), "--in-place runs the agent there, and puts nothing back"}
	}
	saved, err := w.saveCheckout()
	if err != nil {
		return err
	}
	s.closers = append(s.closers, saved.putBack)
	if err := w.writeOverCheckout(saved); err != nil || !w.checkout.Git.Exists() {
		return err
	}
	repo, err := s.show("git", "")
	if err != nil {
		return err
	}
	s.Env["GIT_DIR"] = repo.seen
	s.Files.OwnObjects, s.Files.Lender = true, w.checkout.Git
	return w.fillRepository(place{w.checkout.Dir, w.checkout.Dir}, repo, repo, gitdir.Config{{Key: "core.worktree", Value: w.checkout.Dir}})
}

// OverwriteCheckout saves the checkout, and gives it the recording's first files for good.
func (s *Stage) OverwriteCheckout() error {
	w, err := s.openWorkspace()
	if err != nil {
		return err
	}
	if !s.Recorded || s.Checkout == "" {
		return &RefusalError{"the recorded files cannot be put here, since the run has none or this is no project's folder", "leave out --files recorded"}
	}
	saved, err := w.saveCheckout()
	if err != nil {
		return err
	}
	return w.writeOverCheckout(saved)
}

// A savedCheckout is the person's files, as a run of their own.
type savedCheckout struct {
	*workspace
	id    string
	files snapshot.Snapshot
}

func (w *workspace) saveCheckout() (*savedCheckout, error) {
	o := w.options
	// A second run would take the first one's files for the person's.
	lockPath := filepath.Join(project.StoreDir(o.Dir), "borrowed.lock")
	if filelock.Held(lockPath) {
		return nil, &RefusalError{"another replay is using the checkout", "try again once it has ended"}
	}
	lock, err := filelock.Acquire(lockPath)
	if errors.Is(err, os.ErrNotExist) {
		return nil, &RefusalError{"the project has no store to save the checkout in", "--in-place runs the agent there, and puts nothing back"}
	} else if err != nil {
		return nil, err
	}
	w.closers = append(w.closers, lock.Close)
	run, files, err := snapshot.Save(o.Store, snapshot.NewCamera(o.Store, w.checkout), w.Checkout, "before a replay of "+o.Recording.ID)
	if err != nil {
		return nil, fmt.Errorf("save the checkout: %w", err)
	}
	w.note("your files are saved as run %s; `playhead restore %[1]s` brings them back", run.ID)
	return &savedCheckout{w, run.ID, files}, nil
}

func (w *workspace) writeOverCheckout(saved *savedCheckout) error {
	source := w.checkout
	w.Root, w.Files = w.Checkout, &source
	if !w.Recorded {
		return nil
	}
	changes, err := w.album.Compare(saved.files.Files, w.start.Files)
	if err == nil {
		_, err = w.album.Apply(source.Dir, changes)
	}
	if err != nil {
		return err
	}
	// The recording's ignore rules may lay bare what was not saved, and to keep in step would remove it.
	now, err := snapshot.NewCamera(w.options.Store, source).Look()
	if w.Recorded = err == nil && !w.differ(now, w.start); !w.Recorded {
		w.note("the checkout holds files that the recording did not, so it is not kept in step with it")
	}
	return err
}

func (c *savedCheckout) putBack() error {
	album, err := snapshot.Open(c.options.Store, c.id)
	if err == nil {
		defer album.Close()
		// The first time brings back the ignore rules that the second goes by.
		err = errors.Join(c.restore(album), c.restore(album))
	}
	if err != nil {
		return fmt.Errorf("the checkout could not be put back, which `playhead restore %s` does: %w", c.id, err)
	}
	return nil
}

func (c *savedCheckout) restore(album *snapshot.Album) error {
	now, err := snapshot.NewCamera(c.options.Store, c.checkout).Look()
	if err != nil {
		return err
	}
	changes, err := album.Compare(now.Files, c.files.Files)
	if err == nil {
		_, err = album.Apply(c.checkout.Dir, changes)
	}
	return err
}
