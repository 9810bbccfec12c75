// Package announce tells a project's integrations what happens in it: a run's
// end, a task's change, a waiting approval, an agent's notice. It also has a
// pull request opened for a task that a person accepts.
//
// Nobody reports to it. It reads the store, and puts what is new in the outbox
// in the transaction that notes how far it has got, so any number of processes
// may [Announcer.Attend] and each thing is told once. Only a courier, which is
// a process of its own, touches the network.
package announce

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// An Announcer speaks for one project.
type Announcer struct {
	st       *store.Store
	root     string
	registry *integration.Registry
}

// At returns the announcer of the project at root. It reads nothing. To manage
// the integrations of a project that has no store yet, st may be nil.
func At(st *store.Store, root string) *Announcer {
	return &Announcer{st, root, integration.At(root)}
}

// Registry returns the project's integrations.
func (a *Announcer) Registry() *integration.Registry { return a.registry }

// audience returns the integrations that anything is sent to.
func (a *Announcer) audience() ([]integration.Integration, error) {
	all, err := a.registry.List()
	audience := slices.DeleteFunc(all, func(i integration.Integration) bool { return !i.Sends() })
	if len(audience) > 0 && !trust.HasStore(a.st) {
		return nil, outbox.ErrUntrusted
	}
	return audience, err
}

// destination is an integration's name in the outbox.
func destination(name string) string { return "integration " + name }

// Expect notes that a run's end is to be told, even if playhead is killed. It
// reports whether anybody listens to this project at all.
func (a *Announcer) Expect(run string) (heard bool, err error) {
	audience, err := a.audience()
	if slices.ContainsFunc(audience, func(i integration.Integration) bool { return i.Wants(integration.RunEnded) }) {
		err = a.enrol(run)
	}
	return len(audience) > 0, err
}

// Attend sends a courier each second in which there is work for one, and a last
// one when stop is called. It waits for none of them. warn hears of a failure
// once, for as long as that lasts.
func (a *Announcer) Attend(warn func(error)) (stop func()) {
	told := ""
	report := func(err error) {
		if err == nil {
			told = ""
		} else if err.Error() != told {
			told = err.Error()
			warn(err)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var attending sync.WaitGroup
	attending.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
				report(a.round(ctx))
			}
		}
	})
	return func() {
		cancel()
		attending.Wait()
		report(a.Dispatch())
	}
}

// Follow is [Announcer.Attend] until ctx ends, as a job of the worker.
func Follow(ctx context.Context, st *store.Store, root string, warn func(error)) {
	defer At(st, root).Attend(warn)()
	<-ctx.Done()
}

// round fills the outbox itself, since a courier has nobody to tell if that fails.
func (a *Announcer) round(ctx context.Context) error {
	const headStart = 3 * time.Second // for a courier to take its deliveries in hand
	audience, err := a.audience()
	if len(audience) == 0 {
		return err
	}
	if err := a.catchUp(audience); err != nil || !a.anyReady(audience) {
		return err
	}
	done, err := outbox.Dispatch(a.st, a.root)
	if err != nil {
		return err
	}
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(headStart):
	}
	return nil
}

// Dispatch sends a courier, if there is anything new or due. It only reads.
func (a *Announcer) Dispatch() error {
	audience, err := a.audience()
	if len(audience) == 0 {
		return err
	}
	n, err := a.readNews()
	if err == nil && (!n.isEmpty() || a.anyReady(audience)) {
		_, err = outbox.Dispatch(a.st, a.root)
	}
	return err
}

func (a *Announcer) anyReady(audience []integration.Integration) bool {
	return slices.ContainsFunc(audience, func(i integration.Integration) bool { return outbox.Ready(a.st, destination(i.Name)) })
}

// Deliver is a courier's work: it puts what is new in the outbox, and tries once what is due.
func (a *Announcer) Deliver(ctx context.Context) error {
	audience, err := a.audience()
	if len(audience) == 0 {
		return err
	}
	err = a.catchUp(audience)
	senders := outbox.Senders{}
	for _, i := range audience {
		senders[destination(i.Name)] = a.sender(i)
	}
	return errors.Join(err, outbox.Send(ctx, a.st, senders))
}
