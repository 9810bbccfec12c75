package sandbox

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
)

// How many levels are searched, outside the workspace.
const (
	listedDepth = 3 // a listed folder may be all of home
	binDepth    = 2
)

// findings are the files in some folders that need a rule.
type findings struct {
	envFiles, sockets []string
	repositories      []string // folders with a .git
	settings          []string // an agent's, such as .claude
	virtualEnvs       []string // Python's
	stores            []string // of any project
	closed            []string // folders that could not be listed
}

// An area is a folder, and how far down it is searched.
type area struct {
	top   string
	depth int
}

// survey searches the workspace, the listed folders and those of programs.
func (d *draft) survey(listed, bins []string) findings {
	w := &d.plan.watch
	var found findings
	if d.Stage != nil {
		found = d.surveyStage()
	} else {
		w.areas = []area{{d.workspace, math.MaxInt}}
		found = search(w.areas, w.hooks)
	}
	var others []area
	for _, path := range listed {
		if d.follow(path).info.IsDir() && !fspath.Within(path, d.workspace) {
			others = append(others, area{path, listedDepth})
			if d.writable(path) && d.Stage == nil {
				w.areas = append(w.areas, area{path, listedDepth})
			}
		}
	}
	for _, path := range bins {
		others = append(others, area{path, binDepth})
	}
	more := search(others, w.hooks)
	found.envFiles, found.sockets = append(found.envFiles, more.envFiles...), append(found.sockets, more.sockets...)
	found.repositories, found.stores = append(found.repositories, more.repositories...), append(found.stores, more.stores...)
	found.settings = append(found.settings, more.settings...)
	for _, checkout := range found.repositories {
		w.known[filepath.Join(checkout, ".git")] = true
	}
	for _, entry := range found.settings {
		w.known[entry] = true
	}
	return found
}

// search walks folders, following no link. It leaves out node_modules: packages
// ship .env files, and a mask there would keep them from being reinstalled.
func search(areas []area, hooks projectHooks) findings {
	s := &searcher{hooks: hooks, idle: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	for _, area := range areas {
		s.walk(area.top, area.depth)
	}
	s.walkers.Wait()
	slices.Sort(s.envFiles)
	slices.Sort(s.repositories)
	slices.Sort(s.virtualEnvs)
	return s.findings
}

type searcher struct {
	hooks   projectHooks
	idle    chan struct{} // has room while a processor is free
	walkers sync.WaitGroup

	mu sync.Mutex
	findings
}

func (s *searcher) record(list *[]string, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, path)
}

func (s *searcher) walk(dir string, depth int) {
	entries, err := list(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.record(&s.closed, dir)
	}
	for _, entry := range entries {
		name := entry.Name()
		if s.hooks[name] != nil {
			s.record(&s.settings, filepath.Join(dir, name))
		}
		switch {
		case name == ".git":
			s.record(&s.repositories, dir)
		case entry.Type()&fs.ModeSocket != 0:
			s.record(&s.sockets, filepath.Join(dir, name))
		case name == "pyvenv.cfg" && !entry.IsDir():
			s.record(&s.virtualEnvs, dir)
		case !entry.IsDir():
			if gitdir.IsEnvFile(name) {
				s.record(&s.envFiles, filepath.Join(dir, name))
			}
		case name == ".playhead":
			s.record(&s.stores, filepath.Join(dir, name))
		case depth > 1 && name != "node_modules":
			s.descend(filepath.Join(dir, name), depth-1)
		}
	}
}

func (s *searcher) descend(dir string, depth int) {
	select {
	case s.idle <- struct{}{}:
		s.walkers.Go(func() {
			s.walk(dir, depth)
			<-s.idle
		})
	default:
		s.walk(dir, depth)
	}
}

// list is [os.ReadDir] without the sorting. The "." makes it fail for a folder
// that can be listed but not entered.
func list(dir string) ([]fs.DirEntry, error) {
	const flags = syscall.O_RDONLY | syscall.O_DIRECTORY | syscall.O_CLOEXEC
	// Unlike os.Open, this does not offer each folder to the poller.
	fd, err := syscall.Open(dir+"/.", flags, 0)
	for errors.Is(err, syscall.EINTR) {
		fd, err = syscall.Open(dir+"/.", flags, 0)
	}
	if err != nil {
		return nil, err
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	return folder.ReadDir(-1)
}
