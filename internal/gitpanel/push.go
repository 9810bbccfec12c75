package gitpanel

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/termtext"
)

const pushPatience = 5 * time.Minute

// A Push would take the branch, as it is now, to one remote.
type Push struct {
	Remote  string
	Address string // without a password
	Ticket  string // names the address, the branch and its commit, for [Panel.Push]

	address, branch, commit string
}

func (p *Panel) pushes() []Push { return p.pushesOf(p.branch(), p.repo.Head()) }

func (p *Panel) pushesOf(branch, commit string) (pushes []Push) {
	config := p.repo.Config()
	for _, setting := range config {
		section, isURL := strings.CutSuffix(setting.Key, ".url")
		remote, isRemote := strings.CutPrefix(section, "remote.")
		if !isURL || !isRemote || branch == "" || slices.ContainsFunc(pushes, func(p Push) bool { return p.Remote == remote }) {
			continue
		}
		push := Push{Remote: remote, address: setting.Value, branch: branch, commit: commit}
		if own := config.Last(section + ".pushurl"); own != "" {
			push.address = own
		}
		push.Address = push.address
		if parsed, err := url.Parse(push.address); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
			parsed.User = nil
			push.Address = parsed.String()
		}
		push.Ticket = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", remote, push.address, branch, commit)))
		pushes = append(pushes, push)
	}
	return pushes
}

// Push makes the push that has a ticket, and never forces it.
func (p *Panel) Push(ctx context.Context, ticket string) error {
	pushes := p.pushes()
	at := slices.IndexFunc(pushes, func(push Push) bool { return push.Ticket == ticket })
	if at < 0 {
		return fmt.Errorf("%w: the branch or the remote has changed since you saw it; look again", ErrRefused)
	}
	return p.push(ctx, pushes[at])
}

// PushCommit takes a commit that a person has seen elsewhere to a branch of a remote,
// and never forces it. It returns the remote's address, without a password.
func (p *Panel) PushCommit(ctx context.Context, remote, branch, commit string) (address string, err error) {
	if strings.Trim(commit, "0123456789abcdef") != "" || commit == "" { // which would force the push, or delete the branch
		return "", fmt.Errorf("%w: %q is no commit", ErrRefused, commit)
	}
	for _, push := range p.pushesOf(branch, commit) {
		if push.Remote == remote {
			return push.Address, p.push(ctx, push)
		}
	}
	return "", fmt.Errorf("%w: the project has no remote named %s", ErrRefused, remote)
}

// HasRemote reports whether the repository has a remote of that name.
func (p *Panel) HasRemote(name string) bool { return p.repo.Config().Last("remote."+name+".url") != "" }

func (p *Panel) push(ctx context.Context, push Push) error {
	address, err := p.destination(push.address)
	if err != nil {
		return err
	}
	if err := p.send(ctx, address, push.commit+":refs/heads/"+push.branch); err != nil {
		return fmt.Errorf("push to %s: %s", push.Remote, strings.ReplaceAll(err.Error(), push.address, push.Address))
	}
	_, err = p.git(ctx, "update-ref", "-m", "update by push", "--no-deref", "refs/remotes/"+push.Remote+"/"+push.branch, push.commit)
	return err
}

// destination refuses a repository inside the project, whose hooks a push would run.
func (p *Panel) destination(address string) (string, error) {
	path, isFileURL := strings.CutPrefix(address, "file://")
	if host, _, hasColon := strings.Cut(address, ":"); hasColon && !isFileURL && !strings.Contains(host, "/") {
		return address, nil
	}
	project := filepath.Dir(p.repo.Common)
	path, err := filepath.EvalSymlinks(gitdir.Path(project, path, environ.Parse(os.Environ())))
	if err != nil {
		return "", fmt.Errorf("%w: the remote cannot be found: %w", ErrRefused, err)
	}
	for _, folder := range []string{project, p.repo.Worktree} {
		if resolved, err := filepath.EvalSymlinks(folder); err != nil || fspath.Within(path, resolved) {
			return "", fmt.Errorf("%w: the remote is at %s, where an agent can write its hooks", ErrRefused, path)
		}
	}
	return path, nil
}

// send pushes from a repository that has the checkout's objects and the person's
// own settings, with their credentials, and nothing else.
func (p *Panel) send(ctx context.Context, address, refspec string) error {
	ctx, cancel := context.WithTimeout(ctx, pushPatience)
	defer cancel()
	bare, err := baregit.Borrow(ctx, p.repo)
	if err != nil {
		return err
	}
	defer bare.Close()
	personal, _ := p.repo.Personal(environ.Parse(os.Environ()))
	if err := os.WriteFile(bare.Path("personal"), []byte(personal.String()), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "git", "-c", "core.hooksPath="+os.DevNull, "push", "--quiet", "--no-verify", "--no-follow-tags", "--", address, refspec)
	cmd.Dir, cmd.WaitDelay = bare.Path(""), time.Second
	cmd.Env = append(os.Environ(), "GIT_DIR="+cmd.Dir, "GIT_CONFIG_GLOBAL="+bare.Path("personal"),
		"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_TERMINAL_PROMPT=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // ssh must not ask at the dashboard's terminal
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (%w)", termtext.Flatten(string(output), 600), err)
	}
	return nil
}
