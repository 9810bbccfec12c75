package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/store"
)

func wantContents(t *testing.T, got, want map[string]string) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("got  %.200q\nwant %.200q", got, want)
	}
}

// disturb does something to a tree, or fails to: the path may not fit what is there.
func disturb(t *rapid.T, dir string) {
	name := rapid.SampledFrom([]string{"a", "b", "a b", "é\n", "-x", ".hidden"})
	path := rapid.Map(rapid.SliceOfN(name, 1, 3), func(names []string) string { return filepath.Join(names...) })
	root, err := os.OpenRoot(dir)
	check(t, err)
	defer root.Close()
	at := path.Draw(t, "path")
	switch rapid.IntRange(0, 7).Draw(t, "operation") {
	case 0, 1, 2: // all of one size, and in the same tick
		_ = root.MkdirAll(filepath.Dir(at), 0o755)
		_ = root.WriteFile(at, []byte(rapid.StringMatching(`[ab]{2}`).Draw(t, "text")), 0o644)
	case 3:
		_ = root.MkdirAll(at, 0o750)
	case 4:
		_ = root.RemoveAll(at)
	case 5:
		_ = root.Rename(at, path.Draw(t, "to"))
	case 6:
		_ = root.Symlink(rapid.SampledFrom([]string{"a", "../b", "/nowhere"}).Draw(t, "target"), at)
	case 7:
		_ = root.Chmod(at, rapid.SampledFrom([]fs.FileMode{0o755, 0o700, 0o555}).Draw(t, "mode"))
	}
}

func TestAnyStepIsRestoredExactly(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		l := newLab(t, base, t.Cleanup)
		var snapshots []Snapshot
		var trees []string
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			for range rapid.IntRange(0, 8).Draw(t, "operations") {
				disturb(t, l.dir)
			}
			snapshots, trees = append(snapshots, l.take()), append(trees, describe(t, l.dir))
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, len(trees)-1), 1, 3).Draw(t, "restored") {
			for _, dir := range []string{l.dir, l.home} {
				if skipped := l.restore(snapshots[step], dir); len(skipped) > 0 || describe(t, dir) != trees[step] {
					t.Fatalf("step %d was\n%sand is now\n%sskipped: %v", step, trees[step], describe(t, dir), skipped)
				}
			}
		}
	})
}

func TestAStampIsTrustedOnlyOnceItsTickIsOver(t *testing.T) {
	now := time.Unix(1000, 0)
	for age, trusted := range map[time.Duration]bool{
		-time.Hour - 1: false, 1: false, 9*time.Millisecond + 1: false, 30*time.Millisecond + 1: true,
		time.Second: false, 3 * time.Second: true, // a clock of whole seconds
	} {
		s := stamp{changed: now.Add(-age).UnixNano()}
		if got := s.settledBy(now) == s; got != trusted {
			t.Errorf("at an age of %v, trusted is %v", age, got)
		}
	}
}

// settle takes snapshots until every stamp at the top is trusted.
func (l *lab) settle() {
	for l.take(); slices.ContainsFunc(l.camera.snapshot().Files.entries, func(e *Entry) bool { return e.stamp == stamp{} }); {
		time.Sleep(10 * time.Millisecond)
		l.take()
	}
}

func TestTheCacheLastsAcrossRunsAndMissesNoEdit(t *testing.T) {
	l := labFor(t)
	l.sh("echo one >same; echo one >edited; cp -p edited ../old")
	l.settle()
	l.end()
	l.sh("echo two >edited; touch -r ../old edited")

	source := l.source()
	var read []string
	source.HoldsSecret = func(data []byte) bool { read = append(read, string(data)); return false }
	_, err := NewCamera(l.store, source).Look()
	if check(t, err); !slices.Equal(read, []string{"two\n"}) {
		t.Errorf("the next run read %q", read)
	}
	wantContents(t, l.contents(l.take().Files), map[string]string{"same": "one\n", "edited": "two\n"})
}

func TestWhatWasOnlyLookedAtOrHasBeenDeletedIsStoredAgain(t *testing.T) {
	l := labFor(t)
	l.sh("mkdir d; echo kept >d/kept")
	l.settle()
	l.sh("echo new >new")
	_, err := l.camera.Look()
	check(t, err)
	want := map[string]string{"d/kept": "kept\n", "new": "new\n"}
	wantContents(t, l.contents(l.take().Files), want)

	l.end()
	cache := l.store.Cache(l.dir)
	check(t, l.store.Remove(l.run.ID))
	if len(l.store.Cache(l.dir)) > 0 {
		t.Error("the cache outlives the run")
	}
	l.store.SetCache(l.dir, cache) // as a run does that ends meanwhile
	wantContents(t, l.contents(l.take().Files), want)
}

func TestDeletingARunTakesOnlyItsOwnFiles(t *testing.T) {
	l := labFor(t)
	l.sh("mkdir d; echo shared >d/shared; echo own >own; head -c 9000000 /dev/urandom >d/large")
	first, old := l.take(), l.run.ID
	l.end()
	l.sh("rm own")
	want := l.contents(l.take().Files)
	album := l.album()
	defer album.Close()
	own, err := album.Find(first.Files, "own")
	check(t, err)

	check(t, l.store.Remove(old))
	wantContents(t, l.contents(l.take().Files), want)
	if _, err := album.Content(own); !errors.Is(err, store.ErrNotStored) {
		t.Errorf("the deleted run's file gives %v", err)
	}
}

func TestSecretsAndWhatIsTooLargeAreOnlyNamed(t *testing.T) {
	l := labFor(t)
	l.sh(`git init -q; mkdir sub conf
		for f in .env.test .env.edited .env.example; do echo shared >$f; done; git add .; echo SECRET >>.env.edited; echo more >>.env.example
		echo SECRET1 >.env; ln .env sub/hard; ln -s ../.env sub/soft; echo SECRET2 >conf/real; ln -s conf/real .env.local
		echo SECRET3 >sub/.env.production; echo a-known-key >key; mkfifo pipe; head -c 16777217 /dev/zero >large`)
	const env = "(a .env file)"
	want := map[string]string{
		".env.test": "shared\n", ".env.example": "shared\nmore\n", ".env.edited": env, ".env": env, "sub/hard": env, "sub/soft": "../.env",
		"conf/real": env, ".env.local": "conf/real", "sub/.env.production": env,
		"key": "(holds a credential)", "pipe": "(ignored)", "large": "(larger than 16 MiB)",
	}
	wantContents(t, l.contents(l.take().Files), want)

	l.sh("mv sub/.env.production moved")
	delete(want, "sub/.env.production")
	want["moved"] = env
	wantContents(t, l.contents(l.take().Files), want)
}

func TestNothingThatIsNotSavedIsOverwritten(t *testing.T) {
	l := labFor(t)
	l.sh("for f in key log dir; do echo old >$f; done; mkdir out; echo old >out/f")
	old := l.take()
	l.sh(`echo a-known-key >key; printf 'log\n*.o\n' >.gitignore; echo mine >log; rm dir; mkdir dir; echo mine >dir/a.o
		rm -r out; ln -s ../home out`)
	var skipped []string
	for _, c := range l.restore(old, l.dir) {
		skipped = append(skipped, c.Path)
	}
	if got := l.sh("cat key log dir/a.o out/f; ls -A ../home"); got != "a-known-key\nmine\nmine\nold\n" {
		t.Errorf("the files hold %q", got)
	}
	if !slices.Equal(skipped, []string{"dir", "key"}) {
		t.Errorf("%q are skipped", skipped)
	}
}

func TestAHostileListingIsRefused(t *testing.T) {
	file := func(name string) *Entry { return &Entry{Name: name, Kind: File} }
	for _, entries := range [][]*Entry{
		{file("..")}, {file(".")}, {file("")}, {file("a/b")}, {file("a"), file("a")}, {file("b"), file("a")},
		{{Name: "a", Kind: File, Mode: 0o4755}}, {{Name: "a", Kind: 9}},
	} {
		if _, err := parseListing(treeOf(entries).Listing.Data); err == nil {
			t.Errorf("%+v is accepted", *entries[0])
		}
	}
	l := labFor(t)
	l.sh("echo text >f; mkdir .git")
	l.take()
	album := l.album()
	defer album.Close()
	content := Entry{Kind: File, Mode: 0o755, Sum: chunk.Of([]byte("text\n")).Sum}
	skipped, err := album.Apply(l.dir, []Change{{Path: "../out", After: content}, {Path: ".GIT/x", After: content}, {Path: ".git/hook", After: content}})
	if check(t, err); len(skipped) != 3 {
		t.Errorf("only %v are skipped", skipped)
	}
}

func FuzzListing(f *testing.F) {
	entries := []*Entry{{Name: "a", Kind: File, Mode: 0o644, Size: 300}, {Name: "b", Kind: Folder}, leftOut("c", EnvFile)}
	f.Add(treeOf(entries).Listing.Data)
	f.Add(appendCached(nil, &Entry{Kind: Folder, entries: entries}))
	f.Fuzz(func(t *testing.T, data []byte) {
		(&reader{rest: string(data)}).cached(0)
		entries, err := parseListing(data)
		if err != nil {
			return
		}
		if again, err := parseListing(treeOf(entries).Listing.Data); err != nil || !slices.EqualFunc(entries, again, (*Entry).equal) {
			t.Errorf("written and read again, it differs: %v", err)
		}
	})
}

func TestGitStateComesBackInACopy(t *testing.T) {
	for name, setUp := range map[string]string{
		"plain":    "git init -q",
		"packed":   "git init -q; git commit -qm zero --allow-empty; git gc -q; git config index.version 4",
		"split":    "git init -q; git config core.splitIndex true",
		"SHA-256":  "git init -q --object-format=sha256",
		"worktree": "git init -q ../main; git -C ../main commit -qm zero --allow-empty; git -C ../main worktree add -q ../work",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const look = "git status --short --branch; git log --oneline --decorate; git stash list"
			l := labFor(t)
			then := l.sh(setUp + `; echo 1 >a; echo 1 >b; git add .; git commit -qm one; git tag v1; echo 0 >a; git stash -q
				echo 2 >a; git add a; echo 3 >a; rm b; echo 1 >c; ` + look)
			old := l.take()
			if l.sh("touch a; git status"); l.take().Git.Sum != old.Git.Sum && name != "split" {
				t.Error("a mere `git status` makes a new snapshot")
			}
			l.sh("git add -A; git commit -qm two; git switch -qc other; git stash drop -q")

			l.restore(old, l.dir)
			album := l.album()
			defer album.Close()
			check(t, album.WriteGit(old, l.source()))
			if now := l.sh(look); now != then {
				t.Errorf("git showed\n%sand now shows\n%s", then, now)
			}

			l.sh("git init -q ../stranger")
			if err := album.WriteGit(old, Source{Git: gitdir.At(l.dir + "/../stranger")}); !errors.Is(err, ErrCommitGone) {
				t.Errorf("in another repository: %v", err)
			}
		})
	}
}

func TestAHugeFolderIsRefusedBeforeAnythingIsRead(t *testing.T) {
	l := labFor(t)
	for i := range maxBytes/MaxFileSize + 1 {
		file, err := os.Create(filepath.Join(l.dir, fmt.Sprint(i)))
		check(t, err)
		check(t, errors.Join(file.Truncate(MaxFileSize), file.Close()))
	}
	source := l.source()
	source.HoldsSecret = func([]byte) bool { panic("a file was read") }
	if _, err := NewCamera(l.store, source).Look(); err == nil || !strings.Contains(err.Error(), "4 GiB") {
		t.Errorf("got %v", err)
	}
}
