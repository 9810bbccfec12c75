package telemetry

import (
	"context"
	"os"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/store"
)

// At is [Load] for the project at root and this process's variables.
func At(root string) (*Team, error) {
	settings, err := config.Load(root)
	if err != nil {
		return nil, err
	}
	return Load(settings, environ.Parse(os.Environ())), nil
}

// Follow sends what couriers could not, as it falls due, until ctx ends.
// While the settings cannot be read nothing goes, since they hold the rules for masking.
func Follow(ctx context.Context, st *store.Store, root string, warn func(error)) {
	outbox.Serve(ctx, st, func() (outbox.Senders, error) {
		if queues, err := Queues(st); len(queues) == 0 && !st.HasTables(tablesName) {
			return nil, err // nothing has ever been set up
		}
		team, err := At(root)
		if err != nil {
			return nil, err
		}
		return team.Prepare(st)
	}, warn)
}
