package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// A diskTree describes each path under a folder: its kind, mode and content.
type diskTree map[string]string

func readDiskTree(t *testing.T, dir string) diskTree {
	t.Helper()
	tree := diskTree{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		name, mode := path[len(dir)+1:], must(entry.Info())(t).Mode()
		switch {
		case name == ".git" || name == ".playhead":
			return fs.SkipDir
		case mode.IsDir():
			tree[name] = mode.String()
		case mode.IsRegular():
			tree[name] = mode.String() + " " + string(must(os.ReadFile(path))(t))
		default:
			tree[name] = "link " + must(os.Readlink(path))(t)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func wantDiskTree(t *testing.T, what, dir string, want diskTree) {
	t.Helper()
	got := readDiskTree(t, dir)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			t.Errorf("%s: %q is %.80q, want %.80q", what, name, got[name], want[name])
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

// A fileMonkey changes a folder at random.
type fileMonkey struct {
	*rand.Rand
	t   *testing.T
	dir string
}

// pick returns a path whose description starts with one of the kinds' letters.
func (m fileMonkey) pick(kinds string) (string, bool) {
	tree := readDiskTree(m.t, m.dir)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(tree)), func(name string) bool { return !strings.Contains(kinds, tree[name][:1]) })
	if len(names) == 0 {
		return "", false
	}
	return filepath.Join(m.dir, names[m.IntN(len(names))]), true
}

func (m fileMonkey) newPath() string {
	names := []string{"a", "b", "a.txt", "a b", "-rf", "it's", "$HOME", "*", "ü世", "line\nbreak", "\x1b[31m", "back\\slash", ".hidden", " "}
	folder, found := m.pick("d")
	if !found || m.IntN(3) == 0 {
		folder = m.dir
	}
	for path := filepath.Join(folder, names[m.IntN(len(names))]); ; path += "2" {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

func (m fileMonkey) content(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = "ab\n\r\x00\xff"[m.IntN(6)]
	}
	return data
}

func (m fileMonkey) create(path string) error {
	switch m.IntN(5) {
	case 0:
		return os.Mkdir(path, 0o755)
	case 1:
		return errors.Join(os.Mkdir(path, 0o755), m.create(filepath.Join(path, "inner")))
	case 2:
		return os.Symlink([]string{"a", "..", ".", "/nowhere", "../b/a.txt"}[m.IntN(5)], path)
	}
	return os.WriteFile(path, m.content(m.IntN(40)), 0o644)
}

func (m fileMonkey) act() error {
	file, hasFile := m.pick("-")
	path, hasPath := m.pick("-dl")
	switch choice := m.IntN(12); {
	case choice < 2 && hasFile: // neither its size nor its time gives this edit away
		info := must(os.Stat(file))(m.t)
		return errors.Join(os.WriteFile(file, m.content(int(info.Size())), 0), os.Chtimes(file, info.ModTime(), info.ModTime()))
	case choice == 2 && hasFile:
		return os.WriteFile(file, m.content(m.IntN(5000)), 0)
	case choice == 3 && hasPath:
		path, found := m.pick("-d")
		if !found {
			return nil
		}
		return os.Chmod(path, []fs.FileMode{0o700, 0o755, 0o750, 0o777}[m.IntN(4)])
	case choice == 4 && hasPath:
		if to := m.newPath(); !strings.HasPrefix(to, path+"/") {
			return os.Rename(path, to)
		}
		return nil
	case choice == 5 && hasPath:
		return os.RemoveAll(path)
	case (choice == 6 || choice == 7) && hasPath: // a file becomes a folder or a link, and back
		return errors.Join(os.RemoveAll(path), m.create(path))
	}
	return m.create(m.newPath())
}

func (m fileMonkey) play(operations int) {
	for range operations {
		if err := m.act(); err != nil {
			m.t.Fatal(err)
		}
	}
}

func TestRestoringAnyStepGivesExactlyThatTree(t *testing.T) {
	t.Parallel()
	seeds := 4
	if testkit.Full() {
		seeds = 40
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			restoreRandomSteps(t, uint64(seed), seed%2 == 0)
		})
	}
}

func restoreRandomSteps(t *testing.T, seed uint64, withGit bool) {
	const calls = 8
	p := newRestoreProject(t)
	monkey := fileMonkey{rand.New(rand.NewPCG(seed, 5)), t, p.Dir}
	if monkey.play(15); withGit {
		p.sh("git init -q && git add -A && git commit -qm start")
	}
	trees := map[string]diskTree{"--at=0": readDiskTree(t, p.Dir)}
	agent := recordPuppet(t, p.Project, "--name", "job")
	for n := 1; n <= calls; n++ {
		monkey.play(monkey.IntN(8))
		trees["--at="+strconv.Itoa(n)] = readDiskTree(t, p.Dir)
		agent.ask(fmt.Sprint("step ", n))
	}
	monkey.play(5)
	trees["--"] = readDiskTree(t, p.Dir)
	agent.wantEnd(0)

	moments := slices.Sorted(maps.Keys(trees))
	monkey.Shuffle(len(moments), func(i, j int) { moments[i], moments[j] = moments[j], moments[i] })
	for _, at := range moments {
		fresh := filepath.Join(t.TempDir(), "new folder")
		p.MustRun("restore", "job", "--to", fresh, at)
		wantDiskTree(t, "in a new folder "+at, fresh, trees[at])

		monkey.play(3) // work that no run has
		before := readDiskTree(t, p.Dir)
		result := p.MustRun("restore", "job", at)
		wantDiskTree(t, "in the checkout "+at, p.Dir, trees[at])
		if maps.Equal(before, trees[at]) {
			continue
		}
		result = p.undo(result)
		wantDiskTree(t, "after undoing "+at, p.Dir, before)
		p.undo(result)
		wantDiskTree(t, "after undoing the undo of "+at, p.Dir, trees[at])
	}
}
