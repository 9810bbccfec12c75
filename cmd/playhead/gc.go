package main

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/telemetry"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newGCCommand() *cobra.Command {
	var limits store.Limits
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Delete old runs, and give the space back",
		Long: `Delete runs by age, or the oldest until the store is small enough, and give the
space back. Named runs, live runs and the parents of other runs are spared. The
age of a pack or a capture counts from when you added it.

With no limit it deletes no run, and only tidies up, also the scratch copies of
runs that were killed.`,
		Example: `  playhead gc --older-than 30d
  playhead gc --max-size 500MB --dry-run`,
		Args: wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	ageFlag(cmd, &limits.Before, "older-than", "delete runs that started more than `AGE` ago")
	cmd.Flags().Func("max-size", "delete the oldest runs until the store fits in `SIZE`, such as 500MB or 2GiB", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
			return errors.New("write a size such as 500MB or 1.5GiB")
		}
		limits.MaxSize = new(int64(size))
		return nil
	})
	cmd.Flags().BoolVar(&limits.DryRun, "dry-run", false, "only say what would be deleted")
	cmd.RunE = func(*cobra.Command, []string) error {
		if !limits.DryRun {
			scratch.Sweep()
		}
		result, err := collect(limits)
		if err != nil {
			return err
		}
		return printCollection(result, limits, *asJSON)
	}
	return cmd
}

func collect(limits store.Limits) (store.Collection, error) {
	st, err := openStore()
	if errors.Is(err, errNoStore) {
		return store.Collection{}, nil
	} else if err != nil {
		return store.Collection{}, err
	}
	defer st.Close()
	if limits.Spare, err = telemetry.Unsent(st); err != nil {
		return store.Collection{}, err
	} else if len(limits.Spare) > 0 {
		say("sparing %s not yet sent; see `playhead telemetry status`", view.Count(len(limits.Spare), "run"))
	}
	needed, err := task.NeededRuns(st)
	if err != nil {
		return store.Collection{}, err
	} else if len(needed) > 0 {
		say("sparing %s of tasks that are not done", view.Count(len(needed), "run"))
	}
	limits.Spare = append(limits.Spare, needed...)
	defer termout.StartProgress("making room").Stop()
	return st.Collect(limits)
}

func printCollection(result store.Collection, limits store.Limits, asJSON bool) error {
	if asJSON {
		ids := []string{}
		for _, run := range result.Removed {
			ids = append(ids, run.ID)
		}
		return printJSON(map[string]any{"removed": ids, "dry_run": limits.DryRun, "bytes_before": result.Before, "bytes_after": result.After})
	}
	if len(result.Removed) > 0 {
		if err := printRuns(result.Removed); err != nil {
			return err
		}
	}
	summary := "deleted %s; the store went from %s to %s"
	if limits.DryRun {
		summary = "would delete %s; the store would go from %s to about %s"
	}
	say(summary, view.Count(len(result.Removed), "run"), view.Size(result.Before), view.Size(result.After))
	if limits.MaxSize != nil && result.After > *limits.MaxSize {
		say("that is still over %s, since gc spares named runs, live runs and parents; `playhead rm` deletes them", view.Size(*limits.MaxSize))
	}
	return nil
}
