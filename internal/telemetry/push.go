package telemetry

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/store"
)

// A Pushed is what a push did for one destination.
type Pushed struct {
	Destination string        `json:"destination"`
	Runs        int           `json:"runs"` // of which something has arrived
	Left        *outbox.Queue `json:"left"` // nil when nothing is
}

// Push tries now all that waits, and returns when each has arrived or failed.
func (t *Team) Push(ctx context.Context, st *store.Store) ([]Pushed, error) {
	senders, err := t.Prepare(st)
	if err != nil {
		return nil, err
	}
	results := make([]Pushed, len(t.Destinations))
	for i, to := range t.Destinations {
		send, arrived := senders[to.Name], map[string]bool{}
		senders[to.Name] = func(ctx context.Context, d outbox.Delivery) error {
			var p parcel
			err := send(ctx, d)
			if err == nil && json.Unmarshal(d.Body, &p) == nil {
				arrived[p.Run] = true
				results[i].Runs = len(arrived)
			}
			return err
		}
	}
	if err := outbox.Flush(ctx, st, senders); err != nil {
		return nil, err
	}
	queues, err := outbox.Queues(st)
	for i, to := range t.Destinations {
		results[i].Destination = to.Name
		if at := slices.IndexFunc(queues, func(q outbox.Queue) bool { return q.Destination == to.Name }); at >= 0 {
			results[i].Left = &queues[at]
		}
	}
	return results, err
}

// Unsent returns the runs that wait for any destination, also one that is not set up here.
func Unsent(st *store.Store) (runs []string, err error) {
	deliveries, err := outbox.Pending(st)
	for _, d := range deliveries {
		var p parcel
		if takesRuns(d.Destination) && json.Unmarshal(d.Body, &p) == nil {
			runs = append(runs, p.Run)
		}
	}
	slices.Sort(runs)
	return slices.Compact(runs), err
}
