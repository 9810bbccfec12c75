package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// ignoredWithoutGit stands in for the rules that a project without git has had no need to write.
const ignoredWithoutGit = "node_modules/\n.venv/\n__pycache__/\n"

// A repository is what git adds to a tree's .gitignore files, at one moment.
type repository struct {
	folder   string // in the workspace
	rules    *ignoreRules
	index    stamp
	tracking func() tracking
}

type tracking struct {
	files   gitdir.Index
	folders map[string]bool
}

// tracks reports whether git has a file, or a file in a folder.
func (r *repository) tracks(path string) bool {
	return r.object(path) != nil || r.tracking().folders[r.relative(path)]
}

func (r *repository) object(path string) []byte { return r.tracking().files[r.relative(path)] }

func (r *repository) relative(path string) string {
	return strings.TrimPrefix(path[len(r.folder):], "/")
}

// repositories are those of a workspace: its own, submodules and other nested ones.
type repositories struct {
	source   *Source
	personal func() string // the person's own ignore rules

	mu   sync.Mutex
	last map[string]*repository
}

func newRepositories(source *Source) *repositories {
	return &repositories{source: source, last: map[string]*repository{}, personal: sync.OnceValue(func() string {
		repo := source.Git
		repo.Worktree = source.Dir
		config, _ := repo.Personal(source.Env)
		if repo.Exists() {
			config = slices.Concat(config, repo.Config())
		}
		return smallfile.Read(repo.ExcludesFile(config, source.Env))
	})}
}

// topRepo returns the workspace's own repository, or the zero one.
func (s *Source) topRepo() gitdir.Repo {
	if s.Git.Own != "" {
		return s.Git
	}
	own := filepath.Join(s.Dir, ".git")
	if info, err := os.Lstat(own); err != nil || !info.IsDir() {
		return gitdir.Repo{}
	}
	return gitdir.Repo{Worktree: s.Dir, Own: own, Common: own}
}

// at returns the repository of a folder. Its index is read when it is first needed, and again once it has changed.
func (rs *repositories) at(folder string) *repository {
	repo := rs.source.topRepo()
	if folder != "" {
		repo = gitdir.At(filepath.Join(rs.source.Dir, folder))
	}
	r := &repository{folder: folder, tracking: func() tracking { return tracking{} }}
	if repo.Own == "" {
		r.rules = r.rules.with(folder, ignoredWithoutGit+rs.personal())
		return r
	}
	r.rules = r.rules.with(folder, rs.personal()).with(folder, smallfile.Read(filepath.Join(repo.Common, "info", "exclude")))
	var stat unix.Stat_t
	if unix.Stat(filepath.Join(repo.Own, "index"), &stat) != nil {
		return r
	}
	// Git writes a new file and renames it, so even within one tick its inode is another.
	r.index, r.tracking = stampOf(&stat), sync.OnceValue(func() tracking { return readTracking(repo) })
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if last := rs.last[folder]; last != nil && last.index == r.index {
		r.tracking = last.tracking
	}
	rs.last[folder] = r
	return r
}

func readTracking(repo gitdir.Repo) tracking {
	t := tracking{repo.ReadIndex(), map[string]bool{}}
	for path := range t.files {
		for end := strings.LastIndexByte(path, '/'); end > 0 && !t.folders[path[:end]]; end = strings.LastIndexByte(path[:end], '/') {
			t.folders[path[:end]] = true
		}
	}
	return t
}
