package worker

import (
	"context"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/telemetry"
)

// A job runs until its context ends. One that returns before that is begun again.
type job struct {
	name string // leads its warnings
	run  func(context.Context, Site) error
}

func jobs() []job {
	return []job{
		// One line for each job.
		{"tasks", func(ctx context.Context, s Site) error {
			return task.Project{Store: s.Store, Root: s.Root}.Dispatch(ctx)
		}},
		{"scheduled notes", func(ctx context.Context, s Site) error { return schedule.Deliver(ctx, s.Store) }},
		{"integrations", func(ctx context.Context, s Site) error { announce.Follow(ctx, s.Store, s.Root, s.Warn); return nil }},
		{"telemetry", func(ctx context.Context, s Site) error { telemetry.Follow(ctx, s.Store, s.Root, s.Warn); return nil }},
	}
}
