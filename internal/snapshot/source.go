package snapshot

import (
	"fmt"
	"os"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
)

// What a snapshot may hold. docs/files.md states them.
const (
	MaxFileSize = 16 << 20
	maxEntries  = 250_000
	maxBytes    = 4 << 30
	maxDepth    = 128
)

// A Source is a folder to take snapshots of.
type Source struct {
	Dir string
	// Git is Dir's repository. If it is zero, a .git folder is noticed once there
	// is one; a .git file that an agent writes could name anything.
	Git gitdir.Repo
	// OwnObjects says that the repository is a scratch one, whose objects would
	// be lost with it, and are kept too. It borrows the others from Lender.
	OwnObjects bool
	Lender     gitdir.Repo

	Env         environ.Env       // for the person's own ignore rules, and home
	HoldsSecret func([]byte) bool // a file for which it is true is left out; may be nil
	Outputs     []*os.File        // the run's own, which are no part of its work wherever they lead
}

// An UnsuitableError means that a folder is too wide or too large to keep.
type UnsuitableError struct{ Dir, Why string }

func (e *UnsuitableError) Error() string { return e.Dir + " " + e.Why }

// SourceAt returns the checkout around dir, or else dir.
func SourceAt(dir string, env environ.Env) (Source, error) {
	source := Source{Dir: project.Workspace(dir, env), Env: env}
	if project.IsTooWide(source.Dir, env) {
		return source, &UnsuitableError{source.Dir, "is not a project's folder"}
	}
	if repo := gitdir.At(source.Dir); repo.Exists() {
		source.Git = repo
	}
	return source, nil
}

func (s Source) tooLarge() error {
	return &UnsuitableError{s.Dir, fmt.Sprintf("holds more than %d files or %d GiB that no .gitignore excludes", maxEntries, maxBytes>>30)}
}

// privateFolders may lie in a workspace, and are never part of it.
func (s Source) privateFolders() []string {
	return []string{s.Env["HOME"], config.UserDir(), project.StoreDir(s.Dir)}
}
