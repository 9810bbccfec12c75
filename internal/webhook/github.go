package webhook

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/integration"
)

// commentPrefix starts a comment that is a command.
const commentPrefix = "/playhead"

type githubUser struct{ Login string }

type githubRepository struct {
	Name          string `json:"full_name"`
	URL           string `json:"html_url"`
	DefaultBranch string `json:"default_branch"`
}

type githubIssue struct {
	URL         string `json:"html_url"`
	Title, Body string
	User        githubUser
}

type githubPull struct {
	URL        string `json:"html_url"`
	Body       string
	Merged     bool
	Head, Base struct {
		Ref  string
		Repo githubRepository
	}
}

type githubEvent struct {
	Action     string
	Sender     githubUser
	Repository githubRepository
	Issue      githubIssue
	Label      struct{ Name string }
	Comment    struct{ Body string }
	Pull       githubPull `json:"pull_request"`
}

func readGitHub(setup integration.Integration, header http.Header, body []byte) (delivery, error) {
	kind := header.Get("X-GitHub-Event")
	if kind == "ping" {
		return delivery{answer: answer{http.StatusOK, "pong"}}, nil
	} else if kind != "issues" && kind != "issue_comment" && kind != "pull_request" {
		return ignored("only issues, their comments and pull requests are read"), nil
	}
	if form, isForm := bytes.CutPrefix(body, []byte("payload=")); isForm { // GitHub's default content type
		text, err := url.QueryUnescape(string(form))
		if err != nil {
			return delivery{}, err
		}
		body = []byte(text)
	}
	var e githubEvent
	if err := json.Unmarshal(body, &e); err != nil {
		return delivery{}, err
	}
	d := delivery{
		id: header.Get("X-GitHub-Delivery"), sender: e.Sender.Login,
		answer: answer{http.StatusAccepted, "Working on it."},
		reply:  func(o outcome) answer { return answer{o.status, o.text} },
	}
	prefix, line := action.FirstWord(e.Comment.Body)
	// The kind is not signed, so each case also asks for what only its own body has.
	switch {
	case !setup.IsRepository(e.Repository.Name):
		return ignored("it is from another repository"), nil
	case kind == "issues" && e.Action == "labeled" && e.Issue.URL != "" && strings.EqualFold(e.Label.Name, setup.Label):
		d.order = e.Issue.obeying(action.SayAdd)
	case kind == "issue_comment" && e.Action == "created" && e.Issue.URL != "" && prefix == commentPrefix:
		d.order = e.Issue.obeying(line)
	case kind == "pull_request" && e.Action == "closed" && e.Pull.Merged && e.Pull.URL != "":
		d.order = e.closeTasks
	default:
		return ignored("it is no label, command or merge that playhead acts on"), nil
	}
	return d, nil
}
