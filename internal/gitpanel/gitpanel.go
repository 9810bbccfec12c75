// Package gitpanel is a person's git for a checkout that an agent has written to.
//
// A [Panel] shows a checkout's [Status], and stages, commits and pushes. It has no
// merge, and runs no hook, filter, monitor or helper that the repository names.
// A commit or a push happens only if it is still the one that the person saw.
// No agent's tool leads here.
package gitpanel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
)

// ErrRefused means that nothing was done, for a reason that the person can mend.
var ErrRefused = errors.New("nothing was done")

const (
	mostCommitsListed = 20
	mostNewFilesRead  = 200
	largestNewFile    = 256 << 10
)

// A Status is a checkout at one moment.
type Status struct {
	Branch   string // empty if HEAD is detached
	Staged   []diff.File
	Unstaged []diff.File // with the files that git does not know yet
	Tree     string      // names what is staged, for [Panel.Commit]
	Busy     string      // such as "merge", if git is in the middle of one
	Unpushed []Commit    // the newest of those that no remote is known to have
	Pushes   []Push      // one for each remote
}

// A Commit is one line of a log.
type Commit struct{ ID, Author, Subject string }

// Folder returns the checkout's root.
func (p *Panel) Folder() string { return p.repo.Worktree }

// Status looks at the checkout.
func (p *Panel) Status(ctx context.Context) (s Status, err error) {
	s.Branch, s.Busy = p.branch(), p.busy()
	if s.Staged, err = p.compare(ctx, "--cached"); err != nil {
		return s, err
	}
	if s.Unstaged, err = p.unstaged(ctx); err != nil {
		return s, err
	}
	if len(s.Staged) > 0 {
		s.Tree, _ = p.line(ctx, "write-tree") // with a conflict there is none, and Commit says so
	}
	if head := p.repo.Head(); head != "" {
		s.Pushes = p.pushes()
		s.Unpushed, err = p.unpushed(ctx, head)
	}
	return s, err
}

// Between returns what changed from one commit to another.
func (p *Panel) Between(ctx context.Context, from, to string) ([]diff.File, error) {
	if !gitdir.IsID(from) || !gitdir.IsID(to) {
		return nil, fmt.Errorf("%q and %q are not both commits", from, to)
	}
	return p.compare(ctx, from, to)
}

func (p *Panel) unstaged(ctx context.Context) ([]diff.File, error) {
	files, err := p.compare(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := p.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for i, path := range strings.FieldsFunc(listing, func(r rune) bool { return r == 0 }) {
		file := diff.File{Path: path, Status: diff.Added, Note: "not compared: too many new files"}
		if i < mostNewFilesRead {
			file = p.newFile(path)
		}
		files = append(files, file)
	}
	slices.SortStableFunc(files, func(a, b diff.File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

func (p *Panel) newFile(path string) diff.File {
	file, place := diff.File{Path: strings.TrimSuffix(path, "/"), Status: diff.Added}, filepath.Join(p.repo.Worktree, path)
	switch info, err := os.Lstat(place); {
	case err != nil:
		file.Note = "it cannot be read"
	case info.IsDir():
		file.Note = "a repository of its own"
	case !info.Mode().IsRegular():
		file.Note = "a link"
	case info.Size() > largestNewFile:
		file.Note = "too large to show"
	default:
		if text := smallfile.Read(place); diff.IsBinary([]byte(text)) {
			file.Note = "binary"
		} else if file.Hunks = diff.Text("", text); len(file.Hunks) > 0 {
			file.Added = len(file.Hunks[0].Lines)
		}
	}
	return file
}

func (p *Panel) unpushed(ctx context.Context, head string) (commits []Commit, err error) {
	listing, err := p.git(ctx, "rev-list", fmt.Sprint("--max-count=", mostCommitsListed), "--format=%h%x00%an%x00%s", head, "--not", "--remotes", "--")
	for line := range strings.Lines(listing) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) == 3 {
			commits = append(commits, Commit{fields[0], fields[1], fields[2]})
		}
	}
	return commits, err
}

func (p *Panel) branch() string {
	if name, isBranch := strings.CutPrefix(smallfile.FirstLine(filepath.Join(p.repo.Own, "HEAD")), "ref: refs/heads/"); isBranch {
		return name
	}
	return ""
}

func (p *Panel) busy() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Lstat(filepath.Join(p.repo.Own, sign[0])); err == nil {
			return sign[1]
		}
	}
	return ""
}

func (p *Panel) line(ctx context.Context, args ...string) (string, error) {
	output, err := p.git(ctx, args...)
	return strings.TrimSpace(output), err
}
