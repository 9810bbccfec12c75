package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newTelemetryPushCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push [RUN...]",
		Short: "Send earlier runs and all that waits, and see it arrive",
		Long: `Send the runs that a destination does not have yet, and all that waits for it.

Without a RUN that is every run made in this project, also from before the
destination was set up. Imported runs go only when they are named. It returns
when all has arrived, or exits with 1, so it suits the last step of a CI job.`,
		Example: `  playhead telemetry push
  playhead telemetry push --since 7d
  playhead telemetry push --again last`,
	}
	asJSON := jsonFlag(cmd)
	since := cmd.Flags().String("since", "", "of earlier runs, only those younger than `AGE`, such as 7d")
	waiting := cmd.Flags().Bool("waiting", false, "only what waits already, and no earlier run")
	again := cmd.Flags().Bool("again", false, "also runs that have been sent before")
	cmd.MarkFlagsMutuallyExclusive("waiting", "since")
	cmd.MarkFlagsMutuallyExclusive("waiting", "again")
	cmd.RunE = func(cmd *cobra.Command, refs []string) error {
		if len(refs) > 0 && (*waiting || *since != "") {
			return usageError(cmd, errors.New("a RUN goes with neither --waiting nor --since"))
		}
		team, root, err := teamHere()
		switch {
		case err != nil:
			return err
		case team.Unusable != nil && len(team.Destinations) == 0:
			return team.Unusable
		case team.IsIdle():
			return withHint(errors.New("no destination is set up, so nothing was sent"), howToSetUp())
		}
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		if !trust.HasStore(st) {
			return outbox.ErrUntrusted
		}
		if len(team.Destinations) == 0 {
			say("only usage counts are sent. For runs, %s", howToSetUp())
		} else if !*waiting {
			runs, err := runsToPush(st, refs, *since)
			if err == nil {
				err = team.Enrol(st, root, runs, *again)
			}
			if err != nil {
				return err
			}
		}
		results, err := team.Push(cmd.Context(), st)
		if err != nil {
			return err
		}
		return reportPush(results, *asJSON)
	}
	return cmd
}

func runsToPush(st *store.Store, refs []string, since string) (runs []trace.Run, err error) {
	for _, ref := range refs {
		run, err := findRun(st, ref)
		if err != nil {
			return nil, err
		} else if run.Status == trace.Running {
			say("run %s is still running, and goes once it has ended", run.ID)
		}
		runs = append(runs, run)
	}
	if runs != nil {
		return runs, nil
	}
	var oldest time.Time
	if since != "" {
		age, err := view.ParseAge(since)
		if err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
		oldest = time.Now().Add(-age)
	}
	runs, err = st.Runs(0)
	return slices.DeleteFunc(runs, func(run trace.Run) bool { return run.Imported || run.Started.Before(oldest) }), err
}

func reportPush(results []telemetry.Pushed, asJSON bool) (outcome error) {
	if asJSON {
		if err := printJSON(results); err != nil {
			return err
		}
	}
	for _, result := range results {
		if result.Runs > 0 {
			say("sent %s to %s", view.Count(result.Runs, "run"), result.Destination)
		} else if result.Left == nil {
			say("%s is up to date", result.Destination)
		}
		if result.Left != nil {
			say("%s", telemetry.Describe(*result.Left))
			outcome = exitError{code: exitDifference}
		}
	}
	return outcome
}
