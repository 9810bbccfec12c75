package webhook

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
)

// obeying carries out a command whose task is the issue's own. Text after the command's word is for the agent.
func (issue githubIssue) obeying(line string) func(action.Sender) (string, error) {
	word, remark := action.FirstWord(line)
	word = cmp.Or(word, action.SayAdd)
	return func(s action.Sender) (string, error) {
		tasks, err := s.Board.Tasks()
		tasks = slices.DeleteFunc(tasks, func(t board.Task) bool {
			return t.State == board.Done || t.Source != issue.URL && t.PullRequest != issue.URL
		})
		switch {
		case err != nil:
			return "", err
		case word == action.SayCancel && len(tasks) == 0:
			return "", fmt.Errorf("%w: this issue has no unfinished task", board.ErrNotFound)
		case word == action.SayCancel:
			return s.Obey(word + " " + tasks[0].ID)
		case word != action.SayAdd && word != action.SayRun:
			return "", fmt.Errorf("%w: a comment can say add, run or cancel", action.ErrNoCommand)
		}
		var task board.Task
		if len(tasks) == 0 {
			task, err = s.Add(issue.draft(remark))
		} else if task = tasks[0]; remark != "" {
			_, err = s.Board.Comment(task.ID, withPlainLineEnds(remark))
		}
		if err != nil || word == action.SayAdd {
			return fmt.Sprintf("This issue is task %s.", board.ShortID(task.ID)), err
		}
		return s.Obey(word + " " + task.ID)
	}
}

// draft quotes the issue and says whose it is, since its author need not be on the allow-list.
func (issue githubIssue) draft(remark string) board.Draft {
	description := fmt.Sprintf("%s\n\nFrom %s, written by %s", remark, issue.URL, issue.User.Login)
	if body := strings.TrimSpace(withPlainLineEnds(issue.Body)); body != "" {
		description += ":\n\n" + body
	}
	return board.Draft{Title: issue.Title, Description: strings.TrimSpace(withPlainLineEnds(description)), Source: issue.URL}
}

func withPlainLineEnds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// closeTasks closes those that a merged pull request was made from, or whose issue it closes.
func (e githubEvent) closeTasks(s action.Sender) (string, error) {
	issues := e.closedIssues()
	tasks, err := s.Board.Tasks()
	if err != nil {
		return "", err
	}
	var closed []string
	for _, t := range tasks {
		// Anybody can give a fork's branch the name of a task's.
		isItsBranch := t.Branch != "" && t.Branch == e.Pull.Head.Ref && e.Pull.Head.Repo.Name == e.Repository.Name
		isItsIssue := t.State != board.Done && slices.Contains(issues, t.Source)
		if t.Merged || t.PullRequest != e.Pull.URL && !isItsBranch && !isItsIssue {
			continue
		}
		if _, err := s.Board.Close(t.ID, e.Pull.URL); err != nil {
			return "", err
		}
		closed = append(closed, "Closed task "+board.ShortID(t.ID)+".")
	}
	return cmp.Or(strings.Join(closed, "\n"), "No task goes with this pull request."), nil
}

// closedIssues follows GitHub's closing keywords, which count only on the default branch.
func (e githubEvent) closedIssues() (urls []string) {
	if e.Pull.Base.Ref != e.Repository.DefaultBranch {
		return nil
	}
	prefix := e.Repository.URL + "/issues/"
	keywords := regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:#|` +
		regexp.QuoteMeta(e.Repository.Name) + `#|` + regexp.QuoteMeta(prefix) + `)([0-9]+)\b`)
	for _, found := range keywords.FindAllStringSubmatch(e.Pull.Body, -1) {
		urls = append(urls, prefix+found[1])
	}
	return urls
}
