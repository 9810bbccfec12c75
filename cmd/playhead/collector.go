package main

import (
	"errors"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/telemetry/usage"
)

func newCollectorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "collector",
		Short: "Receive the usage counts of other playheads",
		Long: `Receive the usage counts of each playhead whose PLAYHEAD_TELEMETRY_URL names this
address, and print each as a line of JSON. A report with any field or value that
docs/telemetry.md does not list is rejected.`,
		Example: `  playhead collector -o counts.jsonl`,
		Args:    wantArgs(0, 0, ""),
	}
	address := cmd.Flags().String("listen", "127.0.0.1:8766", "listen at `HOST:PORT`; port 0 takes a free one")
	file := cmd.Flags().StringP("output", "o", "", "add the lines to `FILE`")
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return withHint(err, "choose another address with --listen HOST:PORT")
		}
		defer listener.Close()
		out := os.Stdout
		if *file != "" {
			if out, err = os.OpenFile(*file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, out.Close()) }()
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		say("collecting. Where runs are made, set PLAYHEAD_TELEMETRY_URL=http://%s", listener.Addr())
		return usage.Collect(ctx, listener, out)
	}
	return cmd
}
