package stage

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/snapshot"
)

// fill writes a tree into the copy. A file that the checkout still has is taken
// from there: that is quicker than the store, and keeps the time that build tools go by.
func (w *workspace) fill(top place) error {
	today, _ := w.today()
	tree := today
	if w.Recorded {
		tree = w.start
	}
	var unchanged, lent []string
	var stored []snapshot.Change
	err := w.album.Walk(tree.Files, func(path string, e snapshot.Entry) error {
		first, _, _ := strings.Cut(path, "/")
		switch now, _ := w.album.Find(today.Files, path); {
		case strings.EqualFold(first, ".git"), !w.Recorded && w.isInStage(path):
		case e.Kind == snapshot.Folder: // its owner is not to be kept out
			return errors.Join(os.Mkdir(top.join(path).disk, 0o700), os.Chmod(top.join(path).disk, e.Mode|0o700))
		case e.Kind == snapshot.Ignored, e.Kind == snapshot.LeftOut:
			lent = append(lent, path)
		case !w.Recorded, e.Kind == snapshot.File && now.Kind == e.Kind && now.Sum == e.Sum && now.Mode == e.Mode:
			unchanged = append(unchanged, path)
		default:
			stored = append(stored, snapshot.Change{Path: path, After: e})
		}
		return nil
	})
	if err == nil {
		err = copyEach(w.checkout.Dir, top.disk, unchanged)
	}
	if err == nil { // links come after the folders and the copies, which so cannot be made through one
		_, err = w.album.Apply(top.disk, stored)
	}
	if w.Recorded && today.Files != nil {
		if lent = append(lent, w.installedLater(today)...); w.differ(w.start, today) {
			w.note("starting from the recorded files, which differ from today's; --files current starts from today's")
		}
	}
	for _, path := range lent {
		from, to := filepath.Join(w.checkout.Dir, path), top.join(path)
		if err == nil && w.checkout.Dir != "" && isDirect(filepath.Dir(from)) && isDirect(filepath.Dir(to.disk)) {
			err = w.lend(from, to)
		}
	}
	if err != nil || tree.Git == nil {
		return err
	}
	return w.makeRepository(top)
}

// isInStage is for a TMPDIR in the project.
func (w *workspace) isInStage(path string) bool {
	return fspath.Within(filepath.Join(w.checkout.Dir, path), w.folder.Path)
}

func copyEach(from, to string, paths []string) error {
	failures := make([]error, runtime.GOMAXPROCS(0))
	var copiers sync.WaitGroup
	for i, share := range slices.Collect(slices.Chunk(paths, len(paths)/len(failures)+1)) {
		copiers.Go(func() {
			for _, path := range share {
				if failures[i] = copyEntry(filepath.Join(from, path), filepath.Join(to, path)); failures[i] != nil {
					return
				}
			}
		})
	}
	copiers.Wait()
	return errors.Join(failures...)
}

// installedLater returns the folders of packages that the recording went on to
// make. Offline the install fails, and a fork would go live without them.
func (w *workspace) installedLater(today snapshot.Snapshot) (paths []string) {
	end, _ := w.album.At(snapshot.End)
	_ = w.album.Walk(today.Files, func(path string, e snapshot.Entry) error { // a camera's tree is all in memory
		if e.Kind == snapshot.Ignored && holdsPackages(filepath.Join(w.checkout.Dir, path)) {
			first, _ := w.album.Find(w.start.Files, path)
			if last, _ := w.album.Find(end.Files, path); first.Kind == snapshot.Absent && last.Kind == snapshot.Ignored {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

func holdsPackages(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, "pyvenv.cfg"))
	return err == nil || filepath.Base(folder) == "node_modules"
}
