package pullrequest

import (
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
)

var cart = integration.Integration{Repository: "shop/cart"}

func TestABranchOnAForkIsNamedWithItsOwner(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/Shop/cart.git":     "fix",
		"git@github.com:shop/cart":             "fix",
		"/srv/cart.git":                        "fix",
		"file:///srv/cart.git":                 "fix",
		"git@github.com:dev-one/cart.git":      "dev-one:fix",
		"ssh://git@github.com:22/dev-one/cart": "dev-one:fix",
	} {
		if got := head(cart, address, "fix"); got != want {
			t.Errorf("at %s it is %s, want %s", address, got, want)
		}
	}
}

func TestOnlyWorkIsOfferedAndOnlyGitHubsOwnIssueIsClosed(t *testing.T) {
	task := func(commit, service, source string) board.Task {
		return board.Task{
			Checkout: board.Checkout{Branch: "fix", Base: "aa"}, Attempts: []board.Attempt{{N: 1, Commit: commit}},
			Author: board.Caller{Service: service}, Source: source,
		}
	}
	const issue = "https://github.com/shop/cart/issues/5"
	for name, c := range map[string]struct {
		task            board.Task
		hasWork, closes bool
	}{
		"no change":            {task("aa", "github", issue), false, false},
		"no commit":            {task("", "github", issue), false, false},
		"from a comment":       {task("bb", "github", issue+"#issuecomment-1"), true, true},
		"by another's word":    {task("bb", "", issue), true, false},
		"another repository's": {task("bb", "github", "https://github.com/shop/till/issues/5"), true, false},
	} {
		request, hasWork := For(c.task, cart, strings.Clone), HasWork(c.task)
		if hasWork != c.hasWork || hasWork && strings.Contains(request.Body, "Closes #5\n") != c.closes {
			t.Errorf("%s: %v, %q", name, hasWork, request.Body)
		}
	}
}
