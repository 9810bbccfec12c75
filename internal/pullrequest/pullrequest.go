// Package pullrequest takes the work that a person has accepted to GitHub.
//
// [For] words the [Request] for a task, and [Open] pushes its commit and has the
// person's own gh open it. Open can be repeated, and makes one pull request.
// Neither git nor gh runs in the project, whose hooks and settings an agent may
// have written.
package pullrequest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/playhead/playhead/internal/gitpanel"
	"github.com/playhead/playhead/internal/integration"
)

// ErrRefused means that trying again will not help, until a person has changed something.
var ErrRefused = errors.New("no pull request was opened")

// Open returns the address of the pull request for a commit of the project at root.
func Open(ctx context.Context, root string, to integration.Integration, r Request) (link string, err error) {
	// First, so that nothing is pushed while gh cannot follow.
	if link, err := find(ctx, to, r); link != "" || err != nil {
		return link, err
	}
	address, err := push(ctx, root, to.Remote, r)
	if err != nil {
		return "", err
	}
	args := []string{"pr", "create", "--repo=" + to.Repository, "--head=" + head(to, address, r.Branch), "--title=" + r.Title, "--body-file=-"}
	if to.Base != "" {
		args = append(args, "--base="+to.Base)
	}
	if to.Draft {
		args = append(args, "--draft")
	}
	printed, err := gh(ctx, r.Body, args...)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(printed)), nil
}

// find goes by the commit too, since anybody's fork can have a branch of that name.
func find(ctx context.Context, to integration.Integration, r Request) (link string, err error) {
	printed, err := gh(ctx, "", "pr", "list", "--repo="+to.Repository, "--head="+r.Branch, "--state=all", "--json=url,headRefOid")
	if err != nil {
		return "", err
	}
	var found []struct{ URL, HeadRefOid string }
	if err := json.Unmarshal(printed, &found); err != nil {
		return "", fmt.Errorf("read gh's list of pull requests: %w", err)
	}
	for _, one := range found {
		if one.HeadRefOid == r.Commit {
			return one.URL, nil
		}
	}
	return "", nil
}

// push returns the remote's address.
func push(ctx context.Context, root, remote string, r Request) (address string, err error) {
	panel, err := gitpanel.Open(ctx, root)
	if err != nil {
		return "", err
	}
	defer panel.Close()
	address, err = panel.PushCommit(ctx, remote, r.Branch, r.Commit)
	if errors.Is(err, gitpanel.ErrRefused) || err != nil && (strings.Contains(err.Error(), "rejected]") || strings.Contains(err.Error(), "bad object")) {
		return "", fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return address, err
}

// head names the branch, with its owner if the remote is a fork.
func head(to integration.Integration, address, branch string) string {
	parts := regexp.MustCompile(`^(?:(?:https?|ssh)://[^/]+/|[^/:]+:/?)([\w-]+)/([\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(address)
	if parts == nil || to.IsRepository(parts[1]+"/"+parts[2]) {
		return branch
	}
	return parts[1] + ":" + branch
}

// Check finds out, changing nothing, whether the project has the remote and gh can see the repository.
func Check(ctx context.Context, root string, to integration.Integration) error {
	panel, err := gitpanel.Open(ctx, root)
	if err != nil {
		return err
	}
	defer panel.Close()
	if !panel.HasRemote(to.Remote) {
		return fmt.Errorf("the project has no remote named %s: add it with `git remote add`", to.Remote)
	}
	_, err = find(ctx, to, Request{Branch: cmp.Or(to.Base, "main")})
	return err
}
