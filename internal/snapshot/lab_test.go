package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

type failer interface {
	Helper()
	Fatal(args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A lab is a workspace, a home and a store, with a run that takes snapshots.
type lab struct {
	t         failer
	dir, home string
	store     *store.Store
	run       trace.Run
	writer    *store.Writer
	camera    *Camera
	moment    int
}

func newLab(t failer, base string, cleanup func(func())) *lab {
	base, err := os.MkdirTemp(base, "")
	check(t, err)
	l := &lab{t: t, dir: filepath.Join(base, "work"), home: filepath.Join(base, "home")}
	check(t, os.Mkdir(l.dir, 0o755))
	check(t, os.Mkdir(l.home, 0o755))
	l.store, err = store.Open(filepath.Join(base, "store"))
	check(t, err)
	cleanup(func() {
		l.end()
		l.store.Close()
		l.sh("chmod -R u+rwx ..")
	})
	return l
}

func labFor(t *testing.T) *lab { return newLab(t, t.TempDir(), t.Cleanup) }

func (l *lab) sh(script string) string {
	l.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = l.dir, []string{
		"HOME=" + l.home, "PATH=" + os.Getenv("PATH"),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.t.Fatal(script, ": ", err, "\n", string(out))
	}
	return string(out)
}

func (l *lab) source() Source {
	source, err := SourceAt(l.dir, environ.Env{"HOME": l.home})
	check(l.t, err)
	source.HoldsSecret = func(data []byte) bool { return strings.Contains(string(data), "a-known-key") }
	return source
}

// end ends the run, so that the next snapshot begins another.
func (l *lab) end() {
	if l.writer != nil {
		l.camera.Remember()
		l.writer.Close()
		l.writer = nil
	}
}

func (l *lab) take() Snapshot {
	l.t.Helper()
	var err error
	if l.writer == nil {
		l.run, l.moment = trace.Run{Kind: trace.Record, Started: time.Now()}, Start
		l.writer, err = l.store.Begin(&l.run)
		check(l.t, err)
		l.camera = NewCamera(l.store, l.source())
	}
	_, err = l.camera.Take(l.writer, l.moment)
	check(l.t, err)
	album := l.album()
	defer album.Close()
	stored, found := album.At(l.moment)
	if l.moment++; !found {
		l.t.Fatal("the snapshot is not in the album")
	}
	return stored
}

func (l *lab) album() *Album {
	album, err := Open(l.store, l.run.ID)
	check(l.t, err)
	return album
}

// contents maps each stored path to its content, or to what it is.
func (l *lab) contents(tree *Entry) map[string]string {
	album := l.album()
	defer album.Close()
	all := map[string]string{}
	check(l.t, album.Walk(tree, func(path string, e Entry) error {
		switch e.Kind {
		case Ignored:
			all[path] = "(ignored)"
		case LeftOut:
			all[path] = "(" + e.Reason.String() + ")"
		case File, Link:
			content, err := album.Content(e)
			all[path] = string(content)
			return err
		}
		return nil
	}))
	return all
}

// restore makes dir what a snapshot says, whatever it holds now.
func (l *lab) restore(s Snapshot, dir string) []Change {
	l.t.Helper()
	album := l.album()
	defer album.Close()
	source := l.source()
	source.Dir = dir
	now, err := NewCamera(l.store, source).Look()
	check(l.t, err)
	changes, err := album.Compare(now.Files, s.Files)
	check(l.t, err)
	skipped, err := album.Apply(dir, changes)
	check(l.t, err)
	return skipped
}

// describe reads a tree with the standard library alone.
func describe(t failer, dir string) string {
	var text strings.Builder
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		info, _ := entry.Info()
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		fmt.Fprintf(&text, "%q %v %q\n", path[len(dir):], info.Mode(), content)
		return nil
	}))
	return text.String()
}
