package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// newDeliverCommand is the courier that [outbox.Dispatch] starts.
func newDeliverCommand() *cobra.Command {
	return &cobra.Command{
		Use: outbox.Command + " STORE ROOT", Hidden: true, Args: wantArgs(2, 2, "a store and a project"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !store.Exists(args[0]) {
				return errNoStore
			}
			st, err := trust.OpenStore(args[0])
			if err != nil {
				return err
			}
			defer st.Close()
			announced := make(chan error, 1) // side by side, so that neither waits for the other's destinations
			go func() { announced <- announce.At(st, args[1]).Deliver(cmd.Context()) }()
			return errors.Join(deliverTelemetry(cmd.Context(), st, args[1]), <-announced)
		},
	}
}

// tellIntegrations is for a command that has changed the board, perhaps with no worker there to see it.
func tellIntegrations(st *store.Store, root string) {
	if err := announce.At(st, root).Dispatch(); err != nil {
		warnOfIntegrations(err)
	}
}

// keepTeamPosted is for a workflow or a task, whose steps, questions and outcome
// come between its runs and after them.
func keepTeamPosted(st *store.Store, root string) (stop func()) {
	stopAttending := announce.At(st, root).Attend(warnOfIntegrations)
	return func() {
		stopAttending()
		var notices []string
		team, err := telemetry.At(root)
		if err == nil && len(team.Destinations) > 0 {
			notices, err = team.Dispatch(st, root)
		}
		if err != nil {
			say("warning: telemetry: %v", err)
		}
		for _, notice := range notices {
			say("%s", notice)
		}
	}
}

func deliverTelemetry(ctx context.Context, st *store.Store, root string) error {
	team, err := telemetry.At(root)
	if err != nil {
		return err
	}
	senders, err := team.Prepare(st)
	return errors.Join(err, outbox.Send(ctx, st, senders))
}
