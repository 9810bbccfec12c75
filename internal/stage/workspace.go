package stage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/snapshot"
)

// A workspace is what a stage's files are made from: a recording, and the checkout.
type workspace struct {
	*Stage
	album    *snapshot.Album
	start    snapshot.Snapshot // the recording's
	checkout snapshot.Source   // its Dir is empty if the person is in no project's folder
	today    func() (snapshot.Snapshot, error)
}

func (s *Stage) openWorkspace() (*workspace, error) {
	o := s.options
	album, err := snapshot.Open(o.Store, o.Recording.ID)
	if err != nil {
		return nil, err
	}
	w := &workspace{Stage: s, album: album}
	s.closers = append(s.closers, album.Close)
	w.start, s.Recorded = album.At(snapshot.Start)
	if err := album.Err(); err != nil && !o.Current {
		return nil, err
	}
	s.Recorded = s.Recorded && !o.Current && o.Recording.Files.Root != ""

	source, unsuitable := snapshot.SourceAt(o.Dir, o.Env)
	if unsuitable == nil {
		s.Checkout = source.Dir
		if source.Dir, err = filepath.EvalSymlinks(source.Dir); err != nil {
			return nil, err
		}
		source.HoldsSecret, source.Outputs = o.HoldsSecret, []*os.File{os.Stdout, os.Stderr}
		w.checkout = source
	}
	w.today = sync.OnceValues(func() (snapshot.Snapshot, error) {
		if unsuitable != nil {
			return snapshot.Snapshot{}, unsuitable
		}
		return snapshot.NewCamera(o.Store, source).Look()
	})
	if !s.Recorded && !o.Current && o.Recording.Files.Missing != "" {
		s.note("run %s has no files, so this starts from today's", o.Recording.ID)
	}
	return w, nil
}

// CopyWorkspace writes out the files that the run starts from. What no snapshot
// holds, such as an ignored folder, is lent by the checkout as it is today.
func (s *Stage) CopyWorkspace() error {
	w, err := s.openWorkspace()
	if err != nil {
		return err
	}
	root := cmp.Or(s.options.Recording.Files.Root, s.Checkout)
	if root != "" && root != s.Checkout && s.options.Mounts {
		if err := sandbox.CheckMountPoint(root); err != nil {
			return err
		}
	}
	if _, err := w.today(); err != nil && !s.Recorded {
		return w.doWithoutCopy(root, err)
	}
	// Agents tell the model the folder's name.
	top, err := s.show(filepath.Join("files", filepath.Base(filepath.Clean("/"+root))), root)
	if err != nil {
		return err
	}
	s.Root = top.seen
	s.Files = &snapshot.Source{Dir: top.disk, OwnObjects: true, Lender: w.checkout.Git, Env: s.options.Env}
	if err := w.fill(top); err != nil {
		return fmt.Errorf("make the scratch copy: %w", err)
	}
	w.showAtCheckout()
	return nil
}

func (w *workspace) differ(a, b snapshot.Snapshot) bool {
	changes, _ := w.album.Compare(a.Files, b.Files)
	return slices.ContainsFunc(changes, snapshot.Change.Matters)
}

// doWithoutCopy is for today's files, where they are too many to copy.
func (w *workspace) doWithoutCopy(root string, cause error) error {
	if _, unsuitable := errors.AsType[*snapshot.UnsuitableError](cause); !unsuitable {
		return cause
	}
	w.NoFiles = cause.Error()
	switch {
	case !w.options.Mounts:
		return &RefusalError{"no scratch copy can be made, since " + w.NoFiles, "--in-place runs the agent there, on your own files"}
	case w.Checkout == "":
		w.note("the agent finds that folder empty, but for what its command names")
	default:
		w.Root = root
		w.rules = append(w.rules, sandbox.Rule{Path: root, Access: sandbox.Overlay, Folder: true, Source: w.checkout.Dir})
	}
	return nil
}

// showAtCheckout serves a project that has moved. The recording names the old
// path, while PATH and a virtual environment's scripts name the new.
func (w *workspace) showAtCheckout() {
	here := w.checkout.Dir
	if !w.options.Mounts || here == "" || w.Root == w.Checkout || fspath.Within(here, w.Root) || fspath.Within(w.Root, here) {
		return
	}
	if target, _ := filepath.EvalSymlinks(w.Root); target == here {
		return
	}
	for _, rule := range w.rules {
		if fspath.Within(rule.Path, w.Root) && rule.Access != sandbox.Hide {
			rule.Path = here + strings.TrimPrefix(rule.Path, w.Root)
			w.rules = append(w.rules, rule)
		}
	}
}

// Commit returns the commit that the agent has checked out, if there is one.
func (s *Stage) Commit() string {
	if s.Files == nil || s.Files.Git == (gitdir.Repo{}) {
		return ""
	}
	return s.Files.Git.Head()
}

// A RefusalError means that no stage can be had, so that nothing was run.
type RefusalError struct{ Cause, Cure string }

func (e *RefusalError) Error() string { return e.Cause + ": " + e.Cure }
