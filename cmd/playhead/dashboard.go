package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/server"
)

type dashboardOptions struct {
	port   uint16
	noOpen bool
}

func newDashboardCommand() *cobra.Command {
	var options dashboardOptions
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Watch, read and replay runs in the browser",
		Long: `Show this project's runs in the browser, as they happen, until Ctrl-C.

The first line of output is the link. Keep it to yourself: whoever has it can
read every recording and run its commands again.`,
		Args: wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := requirePerson(); err != nil {
				return err
			}
			here, err := os.Getwd()
			if err != nil {
				return fmt.Errorf("find the current folder: %w", err)
			}
			return serveDashboard(cmd.Context(), here, options)
		},
	}
	cmd.Flags().Uint16Var(&options.port, "port", 0, "listen on `PORT` of 127.0.0.1, and not on any free one")
	cmd.Flags().BoolVar(&options.noOpen, "no-open", false, "only print the link")
	return cmd
}

// serveDashboard shows the runs of the project at dir, until a signal stops it.
func serveDashboard(ctx context.Context, dir string, options dashboardOptions) error {
	var opening sync.WaitGroup
	defer opening.Wait() // it has a file to remove
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	dashboard, err := server.Listen(dir, int(options.port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return withHint(err, "choose another --port, or leave it out for any free one")
	} else if err != nil {
		return err
	}
	fmt.Println(dashboard.Link())
	say("the dashboard is at that link; Ctrl-C stops it")
	if !options.noOpen {
		opening.Go(func() {
			if err := dashboard.OpenBrowser(ctx); err != nil {
				say("open the link yourself, as no browser would start (%v)", err)
			}
		})
	}
	return dashboard.Serve(ctx)
}
