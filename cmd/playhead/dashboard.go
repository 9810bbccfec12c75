package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/server"
)

type dashboardOptions struct {
	port                 uint16
	noOpen, detach, stop bool
	asJSON               *bool
}

func newDashboardCommand() *cobra.Command {
	var options dashboardOptions
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Start, watch and read runs in the browser",
		Long: `Show this project's runs and terminals in the browser, until Ctrl-C. If its
dashboard is already running, print that one's link. Terminals, and the agents
in them, go on when the dashboard stops.

The first line of output is the link. Keep it to yourself: whoever has it can
read every recording and open a shell as you.`,
		Example: `  playhead dashboard
  playhead dashboard --detach --port 7070
  playhead dashboard --stop`,
		Args: wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := terminalFolder()
			switch {
			case err != nil:
				return err
			case options.stop:
				return stopDashboard(folder)
			case options.detach:
				return detachDashboard(folder, options)
			}
			return serveDashboard(cmd.Context(), folder, options)
		},
	}
	cmd.Flags().Uint16Var(&options.port, "port", 0, "listen on `PORT` of 127.0.0.1, and not on any free one")
	cmd.Flags().BoolVar(&options.noOpen, "no-open", false, "only print the link")
	cmd.Flags().BoolVar(&options.detach, "detach", false, "run in the background")
	cmd.Flags().BoolVar(&options.stop, "stop", false, "stop this project's dashboard")
	options.asJSON = jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("stop", "detach")
	return cmd
}

// serveDashboard serves until it is stopped, unless the project has a dashboard.
func serveDashboard(ctx context.Context, folder terminal.Folder, options dashboardOptions) error {
	here, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the current folder: %w", err)
	}
	var opening sync.WaitGroup
	defer opening.Wait() // it has a file to remove
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	var own *server.Server
	dashboard, err := folder.ClaimDashboard(terminal.Offer{
		Listen: func() (link string, err error) {
			if own, err = server.Listen(here, int(options.port)); err != nil {
				return "", err
			}
			return own.Link(), nil
		},
		Open: func() {
			opening.Go(func() {
				if err := own.OpenBrowser(ctx); err != nil {
					say("open the link yourself, as no browser would start (%v)", err)
				}
			})
		},
		Stop: stop,
	}, !options.noOpen)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return withHint(err, "choose another --port, or leave it out for any free one")
	case err != nil:
		return err
	case own == nil:
		return options.printRunning(dashboard)
	}
	if err := options.print(dashboard, "the dashboard is at that link; Ctrl-C stops it"); err != nil {
		return err
	}
	defer sayWhatGoesOn(folder)
	return own.Serve(ctx)
}

func detachDashboard(folder terminal.Folder, options dashboardOptions) error {
	dashboard, err := folder.FindDashboard(!options.noOpen)
	if err == nil {
		return options.printRunning(dashboard)
	}
	if errors.Is(err, terminal.ErrNoDashboard) {
		dashboard, err = folder.DetachDashboard("dashboard", fmt.Sprint("--port=", options.port), "--no-open="+strconv.FormatBool(options.noOpen))
	}
	if err != nil {
		return err
	}
	return options.print(dashboard, "the dashboard runs in the background; `playhead dashboard --stop` stops it")
}

func stopDashboard(folder terminal.Folder) error {
	switch err := folder.StopDashboard(); {
	case errors.Is(err, terminal.ErrNoDashboard):
		say("%v", err)
	case err != nil:
		return err
	default:
		say("the dashboard has stopped")
	}
	sayWhatGoesOn(folder)
	return nil
}

func sayWhatGoesOn(folder terminal.Folder) {
	if open := len(folder.List()); open > 0 {
		say("%s still open: see `playhead terminals`", view.Count(open, "terminal"))
	}
}

func (o dashboardOptions) printRunning(dashboard terminal.Dashboard) error {
	where := ""
	if o.port != 0 && !strings.Contains(dashboard.Link, fmt.Sprintf(":%d/", o.port)) {
		where = ", on another port"
	}
	return o.print(dashboard, "this project's dashboard is already running"+where+"; `playhead dashboard --stop` stops it")
}

func (o dashboardOptions) print(dashboard terminal.Dashboard, note string) error {
	defer say("%s", note)
	if *o.asJSON {
		return printJSON(dashboard)
	}
	_, err := fmt.Println(dashboard.Link)
	return err
}
