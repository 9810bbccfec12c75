//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

const pullLink = "https://github.com/shop/cart/pull/7"

// A pullsServer is as much of GitHub as gh needs to open a pull request.
type pullsServer struct {
	mu      sync.Mutex
	commit  string
	answers []string // to the first creations, in place of a success
	opened  []gjson.Result
}

func (s *pullsServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	switch query := gjson.GetBytes(body, "query").Str; {
	case strings.Contains(query, "createPullRequest") && len(s.answers) > 0:
		fmt.Fprint(w, s.answers[0])
		s.answers = s.answers[1:]
	case strings.Contains(query, "createPullRequest"): // which is made, though its answer is lost
		s.opened = append(s.opened, gjson.GetBytes(body, "variables.input"))
		w.WriteHeader(http.StatusBadGateway)
	case strings.Contains(query, "pullRequests("):
		var nodes string
		if len(s.opened) > 0 {
			nodes = fmt.Sprintf(`{"number": 8, "url": "https://github.com/shop/cart/pull/8", "headRefOid": "ffff"}, {"number": 7, "url": %q, "headRefOid": %q}`, pullLink, s.commit)
		}
		fmt.Fprintf(w, `{"data": {"repository": {"pullRequests": {"nodes": [%s]}}}}`, nodes)
	case strings.Contains(query, "RepositoryInfo"):
		fmt.Fprint(w, `{"data": {"repository": {"id": "R1", "name": "cart", "owner": {"login": "shop"}, "defaultBranchRef": {"name": "trunk"}, "viewerPermission": "WRITE"}}}`)
	default:
		http.NotFound(w, r)
	}
}

func TestIntegrationOpensOnePullRequestForWhatAPersonAccepted(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "gh", "run `make tools`")
	p, remote := testkit.NewProject(t), t.TempDir()
	shell := func(script string) string {
		cmd := exec.Command("sh", "-ec", script, remote)
		cmd.Dir, cmd.Env = p.Dir, p.Env
		return strings.TrimSpace(string(must(cmd.Output())(t)))
	}
	makeTeamCheckout(t, p, "dev-one", "cart")
	commit := shell(`git init -q --bare "$0"; git remote set-url origin "$0"; git checkout -qb playhead/fix
		git commit -q --allow-empty -m accepted; git rev-parse HEAD; git commit -q --allow-empty -m later
		printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`)
	github := &pullsServer{commit: commit, answers: []string{`{"errors": [{"message": "Draft pull requests are not supported"}]}`}}
	testkit.NewStandIn(t, github).Use(p)
	p.Setenv("GH_TOKEN", "made-up-for-the-integration-tests")
	p.Setenv("DO_NOT_TRACK", "1")
	p.MustRun("integration", "add", "github", "--repo", "shop/cart", "--pull-requests", "--draft")
	p.MustRun("record", "--", "true")

	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	sender, worker := board.AsSender(st, p.Dir, "github", "dev-one"), board.AsWorker(st)
	id := must(sender.AddTask(board.Draft{Title: "--web Tell @octo/team", Source: "https://github.com/shop/cart/issues/5"}))(t).ID
	must(sender.Queue(id, board.Recipe{}))(t)
	must(worker.Start(id, 1))(t)
	must(worker.Place(id, board.Checkout{Branch: "playhead/fix"}))(t)
	must(worker.Finish(id, 1, commit, "```\n@octocat fixes #9 with "+teamToken))(t)
	wantText(t, p.MustRun("integration", "test", "github").Stderr, "gh can see shop/cart")
	wantEqual(t, "what is pushed before a person accepts", shell(`git -C "$0" branch`), "")

	wantText(t, p.MustRun("task", "accept", id).Stderr, "on its way to origin, for a pull request into shop/cart") // with no worker
	awaitIntegration(t, p, "refused", "1")
	wantText(t, fmt.Sprint(must(worker.History(id))(t)), "no pull request was opened", "not supported")
	p.MustRun("integration", "add", "github", "--update", "--draft=false")
	awaitIntegration(t, p, "problem", "502")
	p.MustRun("integration", "test", "github")

	wantEqual(t, "the task's link", must(worker.Task(id))(t).PullRequest, pullLink)
	wantEqual(t, "what was pushed", shell(`git -C "$0" rev-parse playhead/fix`), commit)
	github.mu.Lock()
	defer github.mu.Unlock()
	wantEqual(t, "how many were opened", len(github.opened), 1)
	opened := github.opened[0]
	wantEqual(t, "its branches", opened.Get("[headRefName,baseRefName]").Raw, `["playhead/fix","trunk"]`)
	wantEqual(t, "its title", opened.Get("title").Str, "--web Tell @\u200bocto/team")
	wantText(t, opened.Get("body").Str, "````text\n```\n@\u200boctocat fixes #\u200b9 with REDACTED", "Closes #5")
}
