package pullrequest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
)

// A Request is a pull request that is yet to be opened.
type Request struct {
	Task   string `json:"task"`
	Branch string `json:"branch"`
	Commit string `json:"commit"` // the one that was accepted, wherever the branch is by now
	Title  string `json:"title"`
	Body   string `json:"body"`
}

// HasWork is false for a task that changed nothing, or that an agent claimed and so made no branch for.
func HasWork(t board.Task) bool {
	commit := t.Latest().Commit
	return t.Branch != "" && commit != "" && commit != t.Base
}

// For words the request for a task that [HasWork], with its texts masked.
func For(t board.Task, to integration.Integration, mask func(string) string) Request {
	attempt := t.Latest()
	var parts []string
	section := func(heading, text string) {
		if strings.TrimSpace(text) != "" {
			parts = append(parts, "### "+heading, integration.GitHubBlock(mask(text)))
		}
	}
	section("Task", t.Description)
	section("The agent's report", attempt.Report)
	if review := attempt.Review; review != nil && review.Passed != nil && *review.Passed {
		section("A reviewing agent passed it", review.Text)
	} else if review != nil && review.Passed != nil {
		section("A reviewing agent found faults", review.Text)
	}
	if number := issueOf(t, to); number != "" {
		parts = append(parts, "Closes #"+number)
	}
	parts = append(parts, fmt.Sprintf("An agent wrote this as playhead task `%s`, and a person accepted attempt %d.", board.ShortID(t.ID), attempt.N))
	return Request{t.ID, t.Branch, attempt.Commit, integration.GitHubTitle(mask(t.Title)), strings.Join(parts, "\n\n") + "\n"}
}

// issueOf returns the number of the repository's issue that a task came from, if GitHub itself said so.
func issueOf(t board.Task, to integration.Integration) string {
	parts := regexp.MustCompile(`^https://[^/]+/([^/]+/[^/]+)/issues/([0-9]+)(#.*)?$`).FindStringSubmatch(t.Source)
	if parts == nil || t.Author.Service != string(integration.GitHub) || !to.IsRepository(parts[1]) {
		return ""
	}
	return parts[2]
}
