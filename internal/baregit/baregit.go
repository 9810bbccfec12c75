// Package baregit runs git where it can do no harm.
//
// A [Repo] is a temporary bare repository that borrows a checkout's objects, and
// nothing else of it. An agent may have written that checkout's settings, so
// none of its hooks, filters, monitors or remotes is ever used.
package baregit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/termtext"
)

// A Repo is a temporary repository.
type Repo struct{ folder *scratch.Folder }

// Borrow makes a repository that can read lender's objects. Without git it fails with [exec.ErrNotFound].
func Borrow(ctx context.Context, lender gitdir.Repo) (*Repo, error) {
	folder, err := scratch.New("git")
	if err != nil {
		return nil, err
	}
	r := &Repo{folder}
	args := []string{"init", "--bare", "--quiet", "--template="}
	if lender.IDSize() == sha256.Size {
		args = append(args, "--object-format=sha256")
	}
	if _, err = r.Git(ctx, args...); err == nil {
		// A link needs no quoting, whatever the repository's path is.
		err = errors.Join(os.Symlink(filepath.Join(lender.Common, "objects"), r.Path("lent")),
			os.WriteFile(r.Path("objects/info/alternates"), []byte("../lent\n"), 0o600))
	}
	if shallow := smallfile.Read(filepath.Join(lender.Common, "shallow")); err == nil && shallow != "" {
		err = os.WriteFile(r.Path("shallow"), []byte(shallow), 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Path returns the path of a file in the repository.
func (r *Repo) Path(name string) string { return filepath.Join(r.folder.Path, name) }

// Close deletes the repository.
func (r *Repo) Close() error { return r.folder.Close() }

// Git runs git with nobody's settings, and returns what it printed.
func (r *Repo) Git(ctx context.Context, args ...string) (string, error) {
	return r.Feed(ctx, nil, args...)
}

// Feed is [Repo.Git] with an input.
func (r *Repo) Feed(ctx context.Context, input io.Reader, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = r.folder.Path, input
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + r.folder.Path, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git %s: %s", args[0], termtext.Flatten(string(exit.Stderr), 400))
	}
	return string(output), err
}
