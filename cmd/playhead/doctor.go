package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/doctor"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/view"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try the sandbox's guarantees on this machine",
		Long: `Try the sandbox's guarantees on this machine, and list the agents, the keyring
and the store that are found. The trial uses dummy files and listeners of its own,
and neither your settings nor the network.

It exits 1 if there is no sandbox, a guarantee fails, or the store or the
settings cannot be read.

With --store, it instead checks all that the runs hold against its hashes, says
what can be saved, and exits 1 if anything is damaged.`,
		Example: `  playhead doctor
  playhead doctor --store`,
		Args: wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	ofStore := cmd.Flags().Bool("store", false, "check every hash in the store")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		if *ofStore {
			return verifyStore(ctx, *asJSON)
		}
		dir, err := os.Getwd()
		if err != nil {
			return fmt.Errorf("find the current folder: %w", err)
		}
		progress := termout.StartProgress("trying the sandbox")
		report, err := doctor.Examine(ctx, dir)
		if progress.Stop(); err == nil && *asJSON {
			err = printJSON(report)
		} else if err == nil {
			printReport(report)
		}
		if err == nil && !report.Healthy() {
			return exitError{code: exitDifference}
		}
		return err
	}
	return cmd
}

func newDoctorProbeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    doctor.ProbeCommand,
		Hidden: true,
		Args:   wantArgs(0, 0, ""),
		RunE:   func(*cobra.Command, []string) error { return doctor.Probe(os.Stdin, os.Stdout) },
	}
}

func printReport(report doctor.Report) {
	if report.Sandbox.Available {
		printText("", "Sandbox: "+report.Sandbox.Backend)
		for _, check := range report.Checks {
			result := string(check.Result)
			if check.Result == doctor.Fails {
				result = "FAILS"
			}
			printText("  ", fmt.Sprintf("%-9s %s", result, check.Guarantee))
		}
	} else {
		printText("", "Sandbox: none\n"+report.Sandbox.Problem) // not indented, so that the cure can be pasted
	}
	if len(report.Agents) == 0 {
		printText("", "Agents: none on PATH")
	} else {
		printText("", "Agents:")
	}
	for _, agent := range report.Agents {
		printText("  ", fmt.Sprintf("%-9s %-10s %s", agent.Name, cmp.Or(agent.Version, "?"), agent.Path))
	}
	printText("", "Keyring: "+*cmp.Or(report.Keyring, new("none found")))
	printText("", fmt.Sprintf("Store: %s (%s)", report.Store.Path, describeStore(report.Store)))
	printText("", "Settings: "+cmp.Or(report.Settings.Problem, "no mistake found"))
}

func describeStore(store doctor.Store) string {
	switch {
	case store.Problem != "":
		return store.Problem
	case !store.Exists:
		return "not made yet"
	case store.Imported:
		return view.Count(store.Runs, "run") + ", imported: see `playhead trust`"
	}
	return view.Count(store.Runs, "run")
}
