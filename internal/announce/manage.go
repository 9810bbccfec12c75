package announce

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/pullrequest"
	"github.com/playhead/playhead/internal/vault"
)

// A Status is an integration, and how it fares.
type Status struct {
	integration.Integration
	Waiting int    `json:"waiting"`
	Refused int    `json:"refused"` // these go again only after a test
	Problem string `json:"problem"`
}

// Unsent counts what has not reached it.
func (s Status) Unsent() int { return s.Waiting + s.Refused }

// Statuses returns the project's integrations. It needs no key.
func (a *Announcer) Statuses() ([]Status, error) {
	all, err := a.registry.List()
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, len(all))
	for n, i := range all {
		if statuses[n], err = a.status(i); err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

func (a *Announcer) status(i integration.Integration) (s Status, err error) {
	s.Integration = i
	var queues []outbox.Queue
	if a.st != nil {
		queues, err = outbox.Queues(a.st)
	}
	for _, q := range queues {
		if q.Destination == destination(i.Name) {
			s.Waiting, s.Refused, s.Problem = q.Waiting, q.Refused, q.Problem
		}
	}
	if lacking := a.registry.Lacks(i); len(lacking) > 0 {
		s.Problem = "the vault does not have its " + i.Kind.Calls(lacking[0])
	}
	return s, err
}

// Add is [integration.Registry.Add]. What waits for one that is replaced is tried again.
func (a *Announcer) Add(c integration.Change) (integration.Integration, vault.Keys, error) {
	added, keys, err := a.registry.Add(c)
	if err != nil {
		return added, keys, err
	}
	return added, keys, a.ifAnyWaits(added, func(box *outbox.Box) error {
		if err := box.Retry(destination(added.Name)); err != nil {
			return err
		}
		return a.Dispatch()
	})
}

// Remove deletes an integration with its secrets, and returns how many deliveries went with it.
func (a *Announcer) Remove(name string) (dropped int, err error) {
	removed, err := a.registry.Remove(name)
	if err != nil {
		return 0, err
	}
	err = a.ifAnyWaits(removed, func(box *outbox.Box) (err error) {
		dropped, err = box.Drop(destination(name))
		return err
	})
	return dropped, err
}

func (a *Announcer) ifAnyWaits(i integration.Integration, then func(*outbox.Box) error) error {
	if s, err := a.status(i); err != nil || s.Unsent() == 0 {
		return err
	}
	box, err := outbox.Open(a.st)
	if err != nil {
		return err
	}
	return then(box)
}

// A Trial is what came of testing an integration.
type Trial struct {
	Name    string   `json:"name"`
	Passed  []string `json:"passed"`  // what was seen to work, a clause each
	Problem string   `json:"problem"` // empty if all did
}

// Test tries an integration while a person waits. If it works, what waits for it goes too.
func (a *Announcer) Test(ctx context.Context, name string) (Trial, error) {
	i, err := a.registry.Find(name)
	if err != nil {
		return Trial{}, err
	}
	trial := Trial{Name: name, Passed: []string{}}
	check := func(applies bool, passed string, try func() error) {
		if !applies || trial.Problem != "" {
			return
		}
		if err := try(); err != nil {
			trial.Problem = err.Error()
		} else {
			trial.Passed = append(trial.Passed, passed)
		}
	}
	check(len(i.Events) > 0, "a test message has arrived", func() error {
		return a.send(ctx, outbox.NewClient(answerPatience, nil), i, message{
			ID: "test-" + rand.Text(), Event: "test", Time: time.Now().UTC(), Project: a.projectName(),
			Text: a.projectName() + ": this is a test of the integration " + i.Name,
		})
	})
	check(i.PullRequests, "gh can see "+i.Repository, func() error { return pullrequest.Check(ctx, a.root, i) })
	check(i.Receives(), fmt.Sprintf("its %s can be read, but only a command from %s shows that it is the right one", i.Kind.Calls(integration.Key), i.Kind.Title()), func() error {
		_, err := a.registry.Secret(i, integration.Key)
		return err
	})
	before, err := a.status(i)
	check(i.Sends() && before.Unsent() > 0, fmt.Sprintf("the %d that waited went too", before.Unsent()), func() error { return a.flush(ctx, i) })
	return trial, err
}

func (a *Announcer) flush(ctx context.Context, i integration.Integration) error {
	if err := outbox.Flush(ctx, a.st, outbox.Senders{destination(i.Name): a.sender(i)}); err != nil {
		return err
	}
	after, err := a.status(i)
	if err == nil && after.Problem != "" {
		return fmt.Errorf("not yet sent: %s (%d in all)", after.Problem, after.Unsent())
	}
	return err
}
