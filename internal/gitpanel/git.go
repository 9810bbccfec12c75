package gitpanel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/termtext"
)

// A Panel is one checkout's.
type Panel struct {
	repo   gitdir.Repo
	common *baregit.Repo // stands in for the git folder that holds settings and hooks
}

// Open returns the panel of the checkout around dir. It must be closed.
func Open(ctx context.Context, dir string) (*Panel, error) {
	repo, found := gitdir.Find(dir)
	if !found {
		return nil, fmt.Errorf("%s is in no git repository", dir)
	}
	common, err := baregit.Borrow(ctx, repo)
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
	return &Panel{repo, common}, nil
}

// Close releases the panel.
func (p *Panel) Close() error { return p.common.Close() }

func (p *Panel) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.bare=false"}, args...)...)
	cmd.Dir = p.repo.Worktree
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + p.common.Path("harmless"),
		"GIT_DIR=" + p.repo.Own, "GIT_WORK_TREE=" + cmd.Dir, "GIT_COMMON_DIR=" + p.common.Path(""), "GIT_OBJECT_DIRECTORY=" + filepath.Join(p.repo.Common, "objects")}
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git: %s", termtext.Flatten(string(exit.Stderr), 400))
	}
	return string(output), err
}
