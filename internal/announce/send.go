package announce

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/pullrequest"
)

const answerPatience = 15 * time.Second

func (a *Announcer) sender(i integration.Integration) outbox.Sender {
	if i.Kind == integration.GitHub {
		return func(ctx context.Context, d outbox.Delivery) error { return a.openPullRequest(ctx, i, d) }
	}
	client := outbox.NewClient(answerPatience, nil)
	return func(ctx context.Context, d outbox.Delivery) error {
		var m message
		if err := json.Unmarshal(d.Body, &m); err != nil {
			return outbox.Refuse(err)
		}
		if m.Approval != nil { // nobody is called to a question that is over
			waiting, err := approval.Waiting(a.st)
			if !slices.ContainsFunc(waiting, func(q approval.Approval) bool { return q.ID == m.Approval.ID }) {
				return err
			}
		}
		return a.send(ctx, client, i, m)
	}
}

func (a *Announcer) send(ctx context.Context, client *http.Client, i integration.Integration, m message) error {
	request, err := a.request(ctx, i, m)
	if err != nil {
		return err
	}
	_, err = outbox.Do(client, request)
	if answer, ok := errors.AsType[*outbox.StatusError](err); ok && isAboutAddress(answer.Code) {
		// As a plain error it keeps the line waiting, so no later message knocks at the same door.
		return fmt.Errorf("%s; check its URL and secret", answer.Error())
	}
	return err
}

// isAboutAddress reports whether any other message would get the same answer.
func isAboutAddress(code int) bool {
	return code/100 == 3 || slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone}, code)
}

func (a *Announcer) request(ctx context.Context, i integration.Integration, m message) (*http.Request, error) {
	address, err := a.registry.Secret(i, integration.Address)
	if err != nil {
		return nil, err
	}
	var payload any = m
	switch i.Kind {
	case integration.Slack:
		payload = integration.SlackText(m.Text)
	case integration.Discord:
		payload = integration.DiscordText(m.Text)
	}
	body, _ := json.Marshal(payload) // it always encodes
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.Reveal(), bytes.NewReader(body))
	if err != nil { // which would quote the URL
		return nil, errors.New("the webhook URL is no address")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", i.Kind.UserAgent())
	switch i.Kind {
	case integration.Discord:
		query := request.URL.Query()
		query.Set("wait", "true") // else a message that is not saved is no error
		request.URL.RawQuery = query.Encode()
	case integration.Webhook:
		key, err := a.registry.Secret(i, integration.Key)
		if err != nil {
			return nil, err
		}
		mac := hmac.New(sha256.New, []byte(key.Reveal()))
		mac.Write(body)
		request.Header.Set("X-Playhead-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		request.Header.Set("X-Playhead-Event", string(m.Event))
		request.Header.Set("X-Playhead-Delivery", m.ID)
	}
	return request, nil
}

// openPullRequest notes on the task what came of it.
func (a *Announcer) openPullRequest(ctx context.Context, i integration.Integration, d outbox.Delivery) error {
	var request pullrequest.Request
	if err := json.Unmarshal(d.Body, &request); err != nil {
		return outbox.Refuse(err)
	}
	tasks := board.AsWorker(a.st)
	if task, err := tasks.Task(request.Task); errors.Is(err, board.ErrNotFound) || task.PullRequest != "" {
		return nil
	} else if err != nil {
		return err
	}
	link, err := pullrequest.Open(ctx, a.root, i, request)
	if errors.Is(err, pullrequest.ErrRefused) {
		_, failure := tasks.Comment(request.Task, fmt.Sprintf("%v\nOnce that is mended, `playhead integration test %s` tries again.", err, i.Name))
		return outbox.Refuse(errors.Join(err, failure))
	} else if err != nil {
		return err
	}
	_, err = tasks.Link(request.Task, link)
	return err
}
