package sandbox

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// listedDepth is how far down a listed folder is searched. It may be all of home.
const listedDepth = 3

// findings are the files in some folders that need a rule.
type findings struct {
	envFiles, sockets []string
	repositories      []string // folders with a .git
	stores            []string // of any project
	closed            []string // folders that could not be listed
}

func (d *draft) survey(workspace string, listed []string) findings {
	found := search(workspace, math.MaxInt)
	d.plan.watch.workspace, d.plan.watch.repositories = workspace, found.repositories
	for _, path := range listed {
		if d.lstat(path).IsDir() && !within(path, workspace) {
			more := search(path, listedDepth)
			found.envFiles, found.sockets = append(found.envFiles, more.envFiles...), append(found.sockets, more.sockets...)
			found.repositories, found.stores = slices.Concat(found.repositories, more.repositories), append(found.stores, more.stores...)
		}
	}
	return found
}

// search walks a folder, following no link. It leaves out node_modules: packages
// ship .env files, and a mask there would keep them from being reinstalled.
func search(top string, depth int) findings {
	s := &searcher{idle: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	s.walk(top, depth)
	s.walkers.Wait()
	slices.Sort(s.envFiles)
	slices.Sort(s.repositories)
	return s.findings
}

type searcher struct {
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
		switch name := entry.Name(); {
		case name == ".git":
			s.record(&s.repositories, dir)
		case entry.Type()&fs.ModeSocket != 0:
			s.record(&s.sockets, filepath.Join(dir, name))
		case !entry.IsDir():
			if name == ".env" || strings.HasPrefix(name, ".env.") {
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
