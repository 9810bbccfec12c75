package baregit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/termtext"
)

// A Checkout runs git on a checkout's own files, index, refs and objects, with only
// those of its settings that run nothing.
type Checkout struct {
	Repo  gitdir.Repo
	Index string // a file to use in place of the checkout's own; may be empty

	common *Repo // stands in for the git folder that holds settings and hooks
}

// Enter returns a Checkout, which must be closed.
func Enter(ctx context.Context, repo gitdir.Repo) (*Checkout, error) {
	common, err := Borrow(ctx, repo)
	if err != nil {
		return nil, err
	}
	personal, _ := repo.Personal(environ.Parse(os.Environ()))
	harmless := slices.DeleteFunc(append(personal, repo.Config()...), func(s gitdir.Setting) bool {
		return !slices.Contains([]string{"user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.ignorecase", "core.excludesfile"}, s.Key)
	})
	err = errors.Join(os.WriteFile(common.Path("harmless"), []byte(harmless.String()), 0o600), os.Symlink(filepath.Join(repo.Common, "info"), common.Path("info")))
	if err != nil {
		return nil, errors.Join(err, common.Close())
	}
	return &Checkout{Repo: repo, common: common}, nil
}

// Close releases the checkout.
func (c *Checkout) Close() error { return c.common.Close() }

// Scratch returns the path for a file that goes when the checkout is closed.
func (c *Checkout) Scratch(name string) string { return c.common.Path(name) }

// Git runs git, and returns what it printed. No command may look into a submodule, which has its own settings.
func (c *Checkout) Git(ctx context.Context, args ...string) (string, error) {
	return c.Feed(ctx, nil, args...)
}

// Feed is [Checkout.Git] with an input.
func (c *Checkout) Feed(ctx context.Context, input io.Reader, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.bare=false"}, args...)...)
	cmd.Dir, cmd.Stdin = c.Repo.Worktree, input
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + c.common.Path("harmless"),
		"GIT_DIR=" + c.Repo.Own, "GIT_WORK_TREE=" + cmd.Dir, "GIT_COMMON_DIR=" + c.common.Path(""), "GIT_OBJECT_DIRECTORY=" + filepath.Join(c.Repo.Common, "objects")}
	if c.Index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.Index)
	}
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git: %s", termtext.Flatten(string(exit.Stderr), 400))
	}
	return string(output), err
}
