package restore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/view"
)

// A Branch is a run's commits, checked and ready to go into the person's repository. Close it.
type Branch struct {
	Name    string `json:"name"`
	Commit  string `json:"commit"`
	Commits int    `json:"commits"` // that the run added
	// Uncommitted lists the files that the run changed, and left different from Commit.
	Uncommitted []string `json:"uncommitted"`

	repo       gitdir.Repo
	quarantine *quarantine
}

// Branch prepares a new branch at the run's HEAD. It changes nothing.
func (j *Job) Branch(ctx context.Context, name string) (*Branch, error) {
	run := j.request.Run
	b := &Branch{Name: name, Commit: j.album.Head(j.wanted), Uncommitted: []string{}, repo: j.target.source.Git}
	if b.Commit == "" && j.request.At == snapshot.End && gitdir.IsID(run.EndCommit) {
		b.Commit = run.EndCommit // a snapshot's reftable cannot be read
	}
	switch {
	case b.Commit == "":
		return nil, fmt.Errorf("run %s had no commit checked out %s: --merge brings its changes without one", run.ID, j.When())
	case !b.repo.Exists():
		return nil, fmt.Errorf("%s is no git checkout, so it can have no branch: restore into one", j.Dir)
	}
	var err error
	if b.quarantine, err = newQuarantine(ctx, b.repo); err != nil {
		return nil, err
	}
	if err := b.prepare(ctx, j); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Branch) prepare(ctx context.Context, j *Job) error {
	if _, err := b.quarantine.Git(ctx, "check-ref-format", b.ref()); err != nil || strings.HasPrefix(b.Name, "-") || b.Name == "HEAD" || b.Name == "@" {
		return fmt.Errorf("%q cannot be a branch's name: choose one such as fix/retry", b.Name)
	}
	if err := b.checkFree(); err != nil {
		return err
	}
	// What these reach is in the repository already, and need not be gone through.
	start, _ := j.album.At(snapshot.Start)
	base, known := j.album.Head(start), []string{}
	for _, id := range []string{base, b.repo.Head()} {
		if b.repo.HasObject(id) {
			known = append(known, "^"+id)
		}
	}
	if err := b.quarantine.admit(ctx, j.album, j.wanted, b.Commit, known); err != nil {
		return fmt.Errorf("the commits of run %s are damaged, or build on some that this repository does not have, "+
			"so no branch was made; --merge brings the changes without them: %w", j.request.Run.ID, err)
	}
	if !b.repo.HasObject(base) {
		known = nil
	}
	count, err := b.quarantine.Git(ctx, append([]string{"rev-list", "--count", b.Commit}, known[:min(1, len(known))]...)...)
	if err != nil {
		return err
	}
	if b.Commits, err = strconv.Atoi(strings.TrimSpace(count)); err != nil {
		return err
	}
	return b.findUncommitted(ctx, j)
}

func (b *Branch) findUncommitted(ctx context.Context, j *Job) error {
	changes, err := j.album.Between(snapshot.Start, j.request.At)
	if err != nil {
		return err
	}
	committed, err := b.quarantine.Tree(ctx, b.Commit)
	if err != nil {
		return err
	}
	for _, c := range changes {
		blob, inCommit := committed[c.Path]
		same := !inCommit
		if c.After.Kind == snapshot.File || c.After.Kind == snapshot.Link {
			content, err := j.album.Content(c.After)
			if err != nil {
				return err
			}
			same = inCommit && gitdir.IsBlob(blob.ID, string(content)) && (blob.Mode == baregit.Executable) == (c.After.Mode&0o100 != 0)
		}
		if !same && !isUnknown(c.After) {
			b.Uncommitted = append(b.Uncommitted, c.Path)
		}
	}
	return nil
}

// Rest returns the command that brings the uncommitted changes, once the branch is checked out.
func (j *Job) Rest(b *Branch) []string {
	command := []string{"playhead", "restore", j.request.Run.ID}
	if j.request.At != snapshot.End {
		command = append(command, "--at", strconv.Itoa(j.request.At))
	}
	if j.request.To != "" {
		command = append(command, "--to", j.Dir)
	}
	names, checkout := cover(b.Uncommitted), Checkout(j.request.Run, j.request.Here, j.request.Env)
	for i, name := range names {
		names[i], _ = filepath.Rel(fspath.Resolved(j.request.Here), filepath.Join(checkout, name)) // both are absolute
	}
	return append(command, arguments(names)...)
}

// Close removes what was made to check the commits.
func (b *Branch) Close() error { return b.quarantine.Close() }

func (b *Branch) ref() string { return "refs/heads/" + b.Name }

// checkFree also knows that a/b cannot be a branch beside a.
func (b *Branch) checkFree() error {
	var taken []string
	for line := range strings.Lines(smallfile.Read(filepath.Join(b.repo.Common, "packed-refs"))) {
		_, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		taken = append(taken, ref)
	}
	_ = fs.WalkDir(os.DirFS(b.repo.Common), "refs/heads", func(ref string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(ref, ".lock") {
			taken = append(taken, ref)
		}
		return nil
	})
	for _, ref := range taken {
		if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch && (snapshot.Holds(name, b.Name) || snapshot.Holds(b.Name, name)) {
			return fmt.Errorf("there is a branch %s already: choose another name", name)
		}
	}
	return nil
}

// Create adds the commits to the repository, and then the branch. It writes
// git's files itself, since git would run the repository's hooks.
func (b *Branch) Create() error {
	root, err := os.OpenRoot(b.repo.Common)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := b.quarantine.release(root); err != nil {
		return fmt.Errorf("add the commits to %s: %w", b.repo.Common, err)
	}
	if b.repo.Config().Last("extensions.refstorage") == "reftable" {
		return fmt.Errorf("the commits are in the repository, but only git can write its reftable: make the branch with %s",
			view.Command([]string{"git", "branch", b.Name, b.Commit}))
	}
	if err := root.MkdirAll(path.Dir(b.ref()), 0o777); err != nil {
		return err
	}
	// git's own way: whoever holds the lock file may look, and then write.
	return putFile(root, b.ref(), b.ref()+".lock", strings.NewReader(b.Commit+"\n"), 0o666, b.checkFree)
}
