package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/demo"
)

func newDemoCommand() *cobra.Command {
	options := demo.Options{Stdout: os.Stdout, Stderr: os.Stderr}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See a recording, a replay, a fork and the dashboard, with no key",
		Long: `Record a small built-in agent as it mends a failing check the wrong way, replay
it, fork it with some advice, compare the two, and open the dashboard. The model
is a script on this machine, so the demo needs no key and no network. It works in
a temporary folder, which Ctrl-C removes. Where no sandbox can be had, it says so
and goes on.`,
		Example: `  playhead demo
  playhead demo --no-open    over SSH: only print the link`,
		Args: wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
			defer stop()
			outliveClosedPipes()
			return demo.Run(ctx, options)
		},
	}
	cmd.Flags().BoolVar(&options.NoOpen, "no-open", false, "print the dashboard's link without opening a browser")
	return cmd
}

func newDemoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demo.AgentCommand,
		Hidden: true,
		Args:   wantArgs(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Agent(cmd.Context(), os.Stdout)
		},
	}
}
