package announce

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/pullrequest"
	"github.com/playhead/playhead/internal/termtext"
)

// address makes the deliveries that news calls for.
func (a *Announcer) address(n news, audience []integration.Integration) (deliveries []outbox.Delivery, err error) {
	mask, err := a.registry.Mask()
	if err != nil {
		return nil, err
	}
	w := writer{a.st.ID(), a.projectName(), mask}
	messages := w.messages(n)
	for _, i := range audience {
		add := func(subject string, parcel any) {
			body, _ := json.Marshal(parcel) // it always encodes
			deliveries = append(deliveries, outbox.Delivery{Destination: destination(i.Name), Subject: subject, Body: body})
		}
		for _, m := range messages {
			if i.Wants(m.Event) && !m.Time.Before(i.Added) && (!m.minor || i.Kind == integration.Webhook) {
				add(m.subject, m)
			}
		}
		for _, e := range n.entries {
			if !i.PullRequests || e.Kind != board.Accepted || e.Time.Before(i.Added) {
				continue
			}
			task, err := board.AsWorker(a.st).Task(e.Task)
			if err != nil && !errors.Is(err, board.ErrNotFound) {
				return nil, err
			}
			if pullrequest.HasWork(task) {
				add("the pull request for task "+board.ShortID(task.ID), pullrequest.For(task, i, mask))
			}
		}
	}
	return deliveries, nil
}

// OpenerOf returns the integration that opens a pull request for an accepted task, if one does.
func (a *Announcer) OpenerOf(t board.Task) (_ integration.Integration, ok bool) {
	audience, _ := a.audience() // [Announcer.Dispatch] tells of a failure
	if at := slices.IndexFunc(audience, func(i integration.Integration) bool { return i.PullRequests }); at >= 0 {
		return audience[at], pullrequest.HasWork(t)
	}
	return integration.Integration{}, false
}

// messages returns them in the order in which things happened.
func (w writer) messages(n news) (messages []message) {
	for _, run := range n.runs {
		messages = append(messages, w.run(run))
	}
	for _, q := range n.approvals {
		messages = append(messages, w.approval(q))
	}
	for _, e := range n.entries {
		if e.Kind == board.Notice {
			messages = append(messages, w.notice(e))
		} else if e.Task != "" {
			messages = append(messages, w.task(e))
		}
	}
	slices.SortStableFunc(messages, func(a, b message) int { return a.Time.Compare(b.Time) })
	return messages
}

func (a *Announcer) projectName() string { return termtext.Line(filepath.Base(a.root), 80) }
