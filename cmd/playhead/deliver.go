package main

import (
	"errors"

	"github.com/spf13/cobra"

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
			team, err := telemetry.At(args[1])
			if err != nil {
				return err
			}
			st, err := trust.OpenStore(args[0])
			if err != nil {
				return err
			}
			defer st.Close()
			senders, err := team.Prepare(st)
			return errors.Join(err, outbox.Send(cmd.Context(), st, senders))
		},
	}
}
